-- uses: steps runs fan_out
-- Turns a claimed `for_each` step into its items.
-- In: run, step, token, total, max_parallel, target.

stopped(args.run, args.token)
local step = holder(args.run, args.step, args.token)
if step and step.state == 'running' then
  release(args.run, step)
  step.token, step.target = nil, args.target
  step.total, step.max_parallel = args.total, args.max_parallel
  fan_out(args.run, step)
end
return answer(true)
