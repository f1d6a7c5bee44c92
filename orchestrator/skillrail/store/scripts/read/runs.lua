-- In: states, skill ("*" for any), limit; `before`, a run's id, for the page after that run.
-- Out: ids, newest first.

local before = args.before and redis.call('HGET', key.run(args.before), 'created')
if args.before and not before then return answer({}) end

local found = {}
for _, state in ipairs(args.states) do
  local below, wanted = before and '(' .. before or '+inf', #found + args.limit
  while #found < wanted do
    local page = redis.call(
      'ZREVRANGEBYSCORE', key.index(state, args.skill), below, 0, 'WITHSCORES', 'LIMIT', 0, args.limit)
    for i = 1, #page, 2 do
      if is_listed(page[i]) then table.insert(found, {id = page[i], created = tonumber(page[i + 1])}) end
    end
    if #page < 2 * args.limit then break end
    below = '(' .. page[#page]
  end
end
table.sort(found, function(a, b) return a.created > b.created end)

local ids = {}
for i = 1, math.min(#found, args.limit) do ids[i] = found[i].id end
return answer(ids)
