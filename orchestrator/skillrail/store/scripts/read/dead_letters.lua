-- In: run, for its dead letters even if it is another project's; or else owner, batch, and
--   `after`, the last of the answer before.
-- Out: letters, each [run, step, time], newest first; and `after`, unless all have been seen.

local letters = {}
if args.run then
  for _, step in ipairs(redis.call('HKEYS', key.steps(args.run))) do
    local since = redis.call('ZSCORE', key.dead, args.run .. ' ' .. step)
    if since then table.insert(letters, {args.run, step, since}) end
  end
  table.sort(letters, function(a, b) return a[3] .. a[2] > b[3] .. b[2] end)
  return answer({letters = letters})
end

-- By rank, since many can share a time. If that one has been settled, those of its time come again.
local first = 0
if args.after then
  local rank = redis.call('ZSCORE', key.dead, args.after[1]) == args.after[2]
    and redis.call('ZREVRANK', key.dead, args.after[1])
  first = rank and rank + 1 or redis.call('ZCOUNT', key.dead, '(' .. args.after[2], '+inf')
end
local page = redis.call('ZREVRANGE', key.dead, first, first + args.batch - 1, 'WITHSCORES')
for i = 1, #page, 2 do
  local run, step = string.match(page[i], '^(%S+) (.*)$')
  if is_listed(run) and (not args.owner or redis.call('HGET', key.run(run), 'owner') == args.owner) then
    table.insert(letters, {run, step, page[i + 1]})
  end
end
return answer({letters = letters, after = #page == 2 * args.batch and {page[#page - 1], page[#page]} or nil})
