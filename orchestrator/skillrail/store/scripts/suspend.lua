-- uses: limits
-- Frees a claimed step's lease until a time, a signal or an approval. It costs no attempt.
-- In: lease, reason, alert, applied; until_ms or for_ms, or neither; signal;
--   unless_confirmed, the digest of the effects whose confirmation is all that it waits for.

local run, step = args.lease.run, check_fence(args.lease, 'running')
confirm_stop(args.lease, step)
if not step then return answer(true) end

release(run, step)
if args.applied then note_doubt(step) end
refund_attempt(step)
-- A step that only waits began to when it was queued, however long it took to be claimed.
local since = (args.reason == 'time' or args.reason == 'signal') and step.queued_at or now
local due = args.until_ms or args.for_ms and since + args.for_ms

if ending_over(run, step.id) and not step.undoes then
  stop(run, step)
else
  if args.signal then step.signal = take_signal(run, args.signal, due) end
  local is_confirmed = args.unless_confirmed and args.unless_confirmed == own_field(run, nil, 'confirmed')
  if args.signal and step.signal or is_confirmed then
    send(run, step)
  else
    suspend(run, step, args.reason, due, args.signal)
  end
  if step.state == 'waiting' and args.alert then queue_alert(run, step) end
end
if not LIVE[step.state] then moved(run, step, 'running') end
hand_on_slots()
return answer(true)
