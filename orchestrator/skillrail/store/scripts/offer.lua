-- uses: steps runs sweeps
-- Queues again the steps that were passed on for needs that the caller can meet.
-- In: needs, batch. Out: all the needs that have steps waiting.

for _, need in ipairs(args.needs) do
  local passed = redis.call('ZRANGE', key.passed(need), 0, args.batch - 1)
  sweep(key.passed(need), passed, 'queued', send_again)
  if redis.call('EXISTS', key.passed(need)) == 0 then redis.call('SREM', key.needs, need) end
end
return answer(redis.call('SMEMBERS', key.needs))
