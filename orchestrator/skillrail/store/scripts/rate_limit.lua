-- A rate limit that holds across workers: at most `limit` calls in any `window_ms`.
-- In: name, id, limit, window_ms. Out: 0 if the call may go ahead, or the milliseconds to wait.

local calls = key.rate_limit(args.name)
if redis.call('ZSCORE', calls, args.id) then return answer(0) end
redis.call('ZREMRANGEBYSCORE', calls, 0, now - args.window_ms)
if redis.call('ZCARD', calls) >= args.limit then
  return answer(redis.call('ZRANGE', calls, 0, 0, 'WITHSCORES')[2] + args.window_ms - now)
end
redis.call('ZADD', calls, now, args.id)
redis.call('PEXPIRE', calls, args.window_ms)
return answer(0)
