-- uses: flow
-- Turns a claimed `for_each` step into its items.
-- In: lease, total, max_parallel, target.

local run, step = args.lease.run, check_fence(args.lease, 'running')
confirm_stop(args.lease, step)
if step then
  release(run, step)
  step.token, step.stopping, step.open, step.target = nil, nil, true, args.target
  step.total, step.max_parallel = args.total, args.max_parallel
  recount(run, step)
  save(run, step)
  if ending_over(run, step.id) then moved(run, step, 'running') else start_items(run, step) end
end
return answer(true)
