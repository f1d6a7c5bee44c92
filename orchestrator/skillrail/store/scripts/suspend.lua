-- uses: steps runs
-- Frees a claimed step's lease, to wait for approval. The claim does not count as an attempt.
-- In: lease, alert.

local run, step = args.lease.run, check_fence(args.lease, 'running')
confirm_stop(args.lease)
if step then
  release(run, step)
  step.state, step.token = 'waiting', nil
  step.attempts, step.tries = step.attempts - 1, step.tries - 1
  save(run, step)
  derive_state(run, step)
  if args.alert then queue_alert(run, step) end
end
return answer(true)
