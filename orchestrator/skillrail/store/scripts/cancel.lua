-- uses: steps runs
-- Ends a run. A running step keeps its token, so that a result on its way is still recorded.
-- In: change (with no state for a plain cancel), error, lease_ms.
-- Out: "done" or "changed".

local run, change = args.change.run, args.change
local state = run_state(run)
change.state = change.state or (not ENDED[state] and state or nil)
local refusal = check_revision(change)
if refusal then return answer(refusal) end

for _, step in ipairs(all_steps(run)) do
  if LIVE[step.state] or RESTING[step.state] then
    if step.state == 'running' and step.token then
      note_effect(step)
      local ends = redis.call('ZSCORE', key.leases, ref_of(run, step)) or now
      redis.call('ZADD', key.stopping(run), ends, step.token, ends, step.token .. ' subprocesses')
      redis.call('PEXPIRE', key.stopping(run), args.lease_ms)
    end
    release(run, step)
    step.state, step.progress = 'cancelled', nil
    save(run, step)
  end
end
set_state(run, 'cancelled', args.error)
return answer('done')
