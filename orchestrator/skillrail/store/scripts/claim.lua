-- uses: steps runs graph blocking
-- Takes a queued step under a lease, and counts the attempt.
-- In: run, step, skill, version, token, task, worker, presence, lease_ms;
--   process, if the skill can reconcile; basis, from an earlier claim in this run that the worker has kept.
-- Out: the step's `snapshot` with the skills that are `paused`, or false.

local run = args.run
local step = load_step(run, args.step)
if not step then return answer(false) end

all_fields(key.run(run)) -- the answer needs them all
local is_replay = step.state == 'running' and step.token == args.token
if not is_replay then
  if step.state ~= 'queued' or step.skill ~= args.skill or step.version ~= args.version then
    return answer(false)
  end
  if withdrawn and cjson.decode(withdrawn)[step.skill .. ' ' .. step.version] then
    block(run, step)
    return answer(false)
  end
  raise_format()
  release(run, step, KEEPING_SLOTS)
  step.state, step.token, step.task, step.worker = 'running', args.token, args.task, args.worker
  step.started_at, step.progress, step.presence = now, nil, args.presence
  if not step.reconciling then
    step.tries, step.process, step.asks = step.tries + 1, args.process, nil
    if not step.gathering then step.attempts = step.attempts + 1 end
  end
  save(run, step)
  if run_state(run) == 'queued' then set_state(run, 'running') end
end
redis.call('ZADD', key.leases, now + args.lease_ms, ref_of(run, step))
local claimed = snapshot(run, step)

-- The request, the plan and the outputs may hold a long list, which each of its items would be sent.
claimed.basis = run_field(run, 'basis') or ''
for name in pairs(claimed.basis == args.basis and claimed.fields or {}) do
  if name == 'ask' or name == 'plan' or name:sub(1, 7) == 'output:' then claimed.fields[name] = nil end
end
claimed.paused = paused and cjson.decode(paused) or nil
return answer(claimed)
