-- A rate limit that holds across workers: at most `limit` turns in any `window_ms`.
-- In: name, id, limit, window_ms. Out: 0 with the turn taken, or the milliseconds to wait.

local turns = key.turns(args.name)
if redis.call('ZSCORE', turns, args.id) then return answer(0) end
redis.call('ZREMRANGEBYSCORE', turns, 0, now - args.window_ms)
if redis.call('ZCARD', turns) >= args.limit then
  return answer(redis.call('ZRANGE', turns, 0, 0, 'WITHSCORES')[2] + args.window_ms - now)
end
redis.call('ZADD', turns, now, args.id)
redis.call('PEXPIRE', turns, args.window_ms)
return answer(0)
