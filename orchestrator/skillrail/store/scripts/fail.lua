-- uses: steps runs fan_out
-- Ends a failed attempt, and does what failures.py decided.
-- In: lease, id, error, meta, applied, report, alert; only_if_expired, from the reconciler; and one
--   of: retry_in_ms, fall_back_to, dead_letter (the reason), replan (a transition), or none.
-- Out: whether the failure stands.

local run, step = args.lease.run, check_fence(args.lease, 'running')
confirm_stop(args.lease)
if not step then return answer(was_closed_by(args.lease, args.id)) end
if args.only_if_expired then
  local ends = tonumber(redis.call('ZSCORE', key.leases, ref_of(run, step))) or 0
  if ends > now then return answer(false) end
end

release(run, step)
if args.applied then note_effect(step) end
step.error, step.meta, step.progress, step.closed_by = args.error, args.meta, nil, args.id
-- A worker whose lease expired may be alive, and its late result settles the dead letter.
if not (args.only_if_expired and args.dead_letter == 'outcome_unknown') then step.token = nil end
report(run, args.report)

if args.fall_back_to then
  assign_skill(step, args.fall_back_to, step.skill)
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
    if args.alert then queue_alert(run, step) end
  end
  if step.parent then
    item_ended(run, step, true)
  elseif args.replan then
    redis.call('HSET', key.run(run), 'replanned', step.id)
    apply_transition(run, args.replan, step)
  else
    derive_state(run, step)
  end
end
return answer(true)
