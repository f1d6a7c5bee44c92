-- In: states, skill ("*" for any), owner.
-- Out: the number of runs in each state.

local counts = {}
for _, state in ipairs(args.states) do
  local index, also = key.index(state, args.owner or args.skill), nil
  if args.owner and args.skill ~= '*' then also = key.index(state, args.skill) end
  local is_whole = project == '' and not also
  counts[state] = is_whole and redis.call('ZCARD', index) or 0
  for _, run in ipairs(is_whole and {} or redis.call('ZRANGE', index, 0, -1)) do
    if is_listed(run) and (not also or redis.call('ZSCORE', also, run)) then counts[state] = counts[state] + 1 end
  end
end
return answer(counts)
