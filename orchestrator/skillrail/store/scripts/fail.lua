-- uses: limits
-- Ends a failed attempt, and does what failures.py decided.
-- In: lease, id, error, meta, applied, report, alert, reconcile_ms; only_if_expired, from the
--   reconciler; verdict, from `reconcile`: "not_applied" or "unknown"; and one of: retry_in_ms,
--   fall_back_to, dead_letter (the reason), replan (a transition), undo (a scope), or none.
-- Out: whether the failure stands.

-- A machine that has had no worker for this long may never have one again.
local UNPROVEN_MS = 7 * 86400000

local run, step = args.lease.run, check_fence(args.lease, 'running')
confirm_stop(args.lease, step)
if not step then return answer(was_closed_by(args.lease, args.id)) end
if args.only_if_expired then
  local ends = tonumber(redis.call('ZSCORE', key.leases, ref_of(run, step))) or 0
  if ends > now then return answer(false) end
end

release(run, step)
if args.verdict == 'not_applied' then
  if step.was_clean then step.applied, step.needs_force = nil, nil end
  clear_doubt(step)
elseif args.verdict then
  step.asks = MAX_ASKS
elseif args.applied and not step.reconciling then
  note_doubt(step)
  step.reconcile_ms = step.process and args.reconcile_ms
  -- A worker whose lease expired may be alive. Its late result settles the doubt.
  step.lost_token = args.only_if_expired and step.token or nil
  if args.only_if_expired and step.process then
    step.unproven = step.unproven and UNPROVABLE or step.process
    local index = key.unproven(string.match(step.process, '^%S+'))
    redis.call('SADD', index, ref_of(run, step))
    redis.call('PEXPIRE', index, UNPROVEN_MS)
  end
end
local is_given_up = step.stopping or ending_over(run, step.id) and not (step.undoes or is_in_doubt(step))
step.error, step.meta, step.closed_by = args.error, args.meta, args.id
step.token, step.progress, step.stopping, step.reconciling = nil, nil, nil, nil
report(run, args.report)

if is_given_up and (step.in_doubt or args.dead_letter or args.retry_in_ms or args.fall_back_to) then
  stop(run, step)
elseif args.fall_back_to then
  assign_skill(step, args.fall_back_to, step.skill)
  send(run, step)
elseif args.retry_in_ms then
  suspend(run, step, 'retry', now + args.retry_in_ms)
elseif args.dead_letter then
  local settle = args.dead_letter == 'outcome_unknown' and settle_doubt or dead_letter
  settle(run, step, args.dead_letter)
  if step.state == 'dead_lettered' and args.alert then queue_alert(run, step) end
else
  step.state = 'failed'
  save(run, step)
  if args.undo then
    undo_after_failure(run, args.undo, step.error, step.id)
    return answer(true)
  elseif args.replan then
    set_run_field(run, 'replanned', step.id)
    apply_transition(run, nil, args.replan, step)
    return answer(true)
  end
end
if not LIVE[step.state] then moved(run, step, 'running') end
hand_on_slots()
return answer(true)
