-- uses: steps runs fan_out
-- Turns a claimed `for_each` step into its items.
-- In: lease, total, max_parallel, target.

local step = check_fence(args.lease, 'running')
confirm_stop(args.lease)
if step then
  release(args.lease.run, step)
  step.token, step.target = nil, args.target
  step.total, step.max_parallel = args.total, args.max_parallel
  restart_items(args.lease.run, step)
end
return answer(true)
