-- In: states, skill ("*" for any).
-- Out: the number of runs in each state.

local counts = {}
for _, state in ipairs(args.states) do
  local index = key.index(state, args.skill)
  counts[state] = project == '' and redis.call('ZCARD', index) or 0
  for _, run in ipairs(project == '' and {} or redis.call('ZRANGE', index, 0, -1)) do
    if is_listed(run) then counts[state] = counts[state] + 1 end
  end
end
return answer(counts)
