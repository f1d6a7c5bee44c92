-- In: states, owner, bounds (times, in order).
-- Out: for each state, how many of its runs were made between each bound and the next.

local counts = {}
for _, state in ipairs(args.states) do
  local index = key.index(state, args.owner or '*')
  counts[state] = {}
  for i = 2, #args.bounds do
    local from, to = args.bounds[i - 1], '(' .. args.bounds[i]
    local count = project == '' and redis.call('ZCOUNT', index, from, to) or 0
    for _, run in ipairs(project == '' and {} or redis.call('ZRANGEBYSCORE', index, from, to)) do
      if is_listed(run) then count = count + 1 end
    end
    counts[state][i - 1] = count
  end
end
return answer(counts)
