-- uses: steps runs sweeps
-- Queues the retries that are due.
-- In: batch. Out: how many.

local due = redis.call('ZRANGEBYSCORE', key.timers, 0, now, 'LIMIT', 0, args.batch)
sweep(key.timers, due, 'retrying', send_again)
return answer(#due)
