-- uses: limits
-- Lets held steps in where a slot has lapsed or been freed.
-- In: batch. Out: the milliseconds until that is next due, or false.

local due = redis.call('ZRANGEBYSCORE', key.limits, 0, now, 'LIMIT', 0, args.batch)
for _, name in ipairs(due) do
  review(name)
  if let_in_count >= MAX_LET_IN then break end
end
local next_due = tonumber(redis.call('ZRANGE', key.limits, 0, 0, 'WITHSCORES')[2])
return answer(next_due and math.max(0, next_due - now) or false)
