-- Records that a worker is alive and what it can take; with no info, that it is leaving.
-- In: worker, info, for_ms.

if args.info then
  redis.call('HSET', key.workers, args.worker, args.info)
  redis.call('ZADD', key.alive, now + args.for_ms, args.worker)
else
  redis.call('ZADD', key.alive, 'XX', 0, args.worker)
end
for _, lapsed in ipairs(redis.call('ZRANGEBYSCORE', key.alive, 0, now)) do
  redis.call('HDEL', key.workers, lapsed)
  redis.call('ZREM', key.alive, lapsed)
end
return answer(true)
