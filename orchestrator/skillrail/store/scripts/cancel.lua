-- uses: flow
-- Ends a run, after its undo steps if `undo` is set.
-- In: change (with no state for a plain cancel), error, undo, alert, lease_ms.
-- Out: "done" or "changed".

local run, change = args.change.run, args.change
local state = run_state(run)
change.state = change.state or (not ENDED[state] and state or nil)
local refusal = check_revision(change)
if refusal then return answer(refusal) end

cancel_run(run, args.error, args.undo, args.lease_ms)
return answer('done')
