-- Brings what formats 1 and 2 stored into the indexes, a batch of keys at a time.
-- In: batch; cursor, once the caller has indexed the runs of the answer before.
-- Out: false when nothing is left, or else the next cursor and the runs to index.

if args.cursor then redis.call('SET', key.migrated, args.cursor == '0' and 'all' or args.cursor) end
local cursor = redis.call('GET', key.migrated)
if cursor == 'all' or not stored_format then return answer(false) end
raise_format()

local found = redis.call('SCAN', cursor or 0, 'MATCH', prefix .. '*', 'COUNT', args.batch)
local runs = {}
for _, name in ipairs(found[2]) do
  local kind, id = string.match(name:sub(#prefix + 1), '^(%l+):(%w+)$')
  if kind == 'run' then
    table.insert(runs, id)
  elseif kind == 'cache' then -- nothing says which run it came from
    redis.call('UNLINK', name)
  elseif kind == 'file' then
    for _, run in ipairs(redis.call('SMEMBERS', name)) do
      if redis.call('EXISTS', key.run(run)) == 1 then
        redis.call('SADD', key.links(run), 'file ' .. id)
      elseif redis.call('EXISTS', key.links(run)) == 0 then -- else it is being submitted
        redis.call('SREM', name, run)
      end
    end
  end
end
return answer({cursor = found[1], runs = runs})
