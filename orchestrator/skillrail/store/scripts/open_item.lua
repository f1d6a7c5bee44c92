-- uses: flow
-- Starts the workflow that a claimed item goes through.
-- In: lease, members, transition.
-- Out: true; or, if the transition must be decided again, what a claim gives.

local run, item = args.lease.run, check_fence(args.lease, 'running')
if item and is_stale(run, item, args.transition) then return answer(snapshot(run, item)) end
confirm_stop(args.lease, item)
if item then
  release(run, item)
  item.token, item.stopping, item.open, item.members = nil, nil, true, args.members
  save(run, item)
  apply_transition(run, item, args.transition)
end
return answer(true)
