-- uses: steps runs
-- Gives a claimed step back to wait for approval. That was no attempt.
-- In: run, step, token, notify.

stopped(args.run, args.token)
local step = holder(args.run, args.step, args.token)
if step and step.state == 'running' then
  release(args.run, step)
  step.state, step.token = 'waiting', nil
  step.attempts, step.tries = step.attempts - 1, step.tries - 1
  save(args.run, step)
  set_state(args.run, 'waiting')
  if args.notify then notify(args.run, step) end
end
return answer(true)
