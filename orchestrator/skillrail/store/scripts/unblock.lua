-- uses: steps runs sweeps
-- Queues again the blocked steps whose need, "QUEUE SKILL VERSION", the caller meets.
-- In: needs, batch. Out: all the needs that have steps waiting.

for _, need in ipairs(args.needs) do
  local blocked = redis.call('ZRANGE', key.blocked(need), 0, args.batch - 1)
  sweep(key.blocked(need), blocked, {queued = true}, send_again)
  if redis.call('EXISTS', key.blocked(need)) == 0 then redis.call('SREM', key.needs, need) end
end
return answer(redis.call('SMEMBERS', key.needs))
