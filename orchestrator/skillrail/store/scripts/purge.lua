-- uses: removal
-- Deletes the runs that ended more than a retention period ago.
-- In: retention_ms, batch. Out: how many.

local function due(finished)
  return redis.call('ZRANGEBYSCORE', finished, 0, now - args.retention_ms, 'LIMIT', 0, args.batch)
end

local finished = own(key.finished)
local old = due(finished)
if #old == 0 and project ~= '' then finished, old = key.finished, due(key.finished) end
for _, run in ipairs(old) do
  redis.call('ZREM', finished, run)
  remove_run(run, false)
end
return answer(#old)
