-- uses: steps runs fan_out
-- Ends a failed attempt, and does what failures.py decided.
-- In: run, step, token, id, error, meta, applied, report, notify; only_if_expired, from the reconciler;
--   and one of: retry_in_ms, fall_back_to, dead_letter (the reason), replan (a move), or none.
-- Out: whether the failure stands.

local run = args.run
stopped(run, args.token)
local step = holder(run, args.step, args.token)
if not step or step.state ~= 'running' then
  return answer((load_step(run, args.step) or {}).closed_by == args.id)
end
if args.only_if_expired then
  local ends = tonumber(redis.call('ZSCORE', key.leases, ref_of(run, step))) or 0
  if ends > now then return answer(false) end
end

release(run, step)
if args.applied then note_effect(step) end
step.error, step.meta, step.progress, step.closed_by = args.error, args.meta, nil, args.id
-- A worker that only fell silent may yet bring the result that settles the dead letter.
if not (args.only_if_expired and args.dead_letter == 'outcome_unknown') then step.token = nil end
report(run, args.report)

if args.fall_back_to then
  aim(step, args.fall_back_to)
  send(run, step)
elseif args.retry_in_ms == 0 then
  send(run, step)
elseif args.retry_in_ms then
  step.state, step.due_at = 'retrying', now + args.retry_in_ms
  redis.call('ZADD', key.timers, step.due_at, ref_of(run, step))
  save(run, step)
else
  step.state, step.reason = args.dead_letter and 'dead_lettered' or 'failed', args.dead_letter
  save(run, step)
  if args.dead_letter then
    redis.call('ZADD', key.dead, now, ref_of(run, step))
    if args.notify then notify(run, step) end
  end
  if step.parent then
    item_ended(run, step, true)
  elseif args.replan then
    redis.call('HSET', key.run(run), 'replanned', step.id)
    move_on(run, args.replan, step.task)
  else
    set_state(run, step.state, args.error)
  end
end
return answer(true)
