-- uses: flow sweeps
-- Queues the steps whose time has come, and rejects the approvals whose time is up.
-- In: batch, lease_ms, alert. Out: the most that one index had due.

local function on_time(run, step)
  local was = step.state
  if was == 'waiting' then
    local problem = problem_of('REJECTED', 'Step ' .. step.id .. ' was not approved in time.')
    return cancel_run(run, problem, true, args.lease_ms)
  elseif step.reconciling and step.seen_alive then -- the attempt is not over: its worker is frozen
    release(run, step)
    dead_letter(run, step, 'outcome_unknown')
    if args.alert then queue_alert(run, step) end
  else
    wake(run, step)
  end
  if not (LIVE[was] and LIVE[step.state]) then moved(run, step, was) end
end

local most = 0
for index in pairs({[key.timers] = true, [key.sleepers] = true, [own(key.sleepers)] = true}) do
  local due = redis.call('ZRANGEBYSCORE', index, 0, now, 'LIMIT', 0, args.batch)
  sweep(index, due, {retrying = true, sleeping = true, waiting = true}, on_time)
  most = math.max(most, #due)
end
return answer(most)
