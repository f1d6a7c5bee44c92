-- uses: steps runs
-- Takes a queued step under a lease, and counts the attempt.
-- In: run, step, skill, version, token, task, worker, lease_ms.
-- Out: the run's fields and the step (with its parent, for an item), or false.

local run = args.run
local step = load_step(run, args.step)
if not step then return answer(false) end

local is_replay = step.state == 'running' and step.token == args.token
if not is_replay then
  if step.state ~= 'queued' or step.skill ~= args.skill or step.version ~= args.version then
    return answer(false)
  end
  release(run, step)
  step.state, step.token, step.task, step.worker = 'running', args.token, args.task, args.worker
  step.started_at, step.progress, step.tries = now, nil, step.tries + 1
  if not step.gathering then step.attempts = step.attempts + 1 end
  save(run, step)
  if run_state(run) == 'queued' then set_state(run, 'running') end
end
redis.call('ZADD', key.leases, now + args.lease_ms, ref_of(run, step))

local steps = {step, step.parent and load_step(run, step.parent)}
return answer({id = run, fields = hash(key.run(run)), steps = steps})
