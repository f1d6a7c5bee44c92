-- uses: flow
-- A lease that ran out does not prove that its attempt is over. A worker on the same machine looks
-- for the attempt's processes, and says here what it saw.
-- In: host, seen {process: whether it is alive}. Out: the processes to look for.

local index, wanted = key.unproven(args.host), {}
for _, ref in ipairs(redis.call('SMEMBERS', index)) do
  local run, step = follow_ref(ref)
  local process = step and UNDER_WAY[step.state] and step.unproven
  local is_alive = process and args.seen[process]
  if not process or process == UNPROVABLE then
    redis.call('SREM', index, ref)
  elseif is_alive == false and step.state ~= 'queued' and step.state ~= 'running' then
    local was = step.state
    step.unproven, step.seen_alive = nil, nil
    redis.call('SREM', index, ref)
    if step.reconciling or step.reason == 'outcome_unknown' then -- its last request has time from now
      release(run, step)
      step.asks = nil
      settle_doubt(run, step)
      moved(run, step, was)
    else
      save(run, step)
    end
  else
    if is_alive and not step.seen_alive then
      step.seen_alive = true
      save(run, step)
    end
    table.insert(wanted, process)
  end
end
return answer(wanted)
