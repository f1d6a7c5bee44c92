-- uses: clock
-- Out: each live worker's `WorkerInfo`.

local workers = redis.call('ZRANGEBYSCORE', key.alive, now, '+inf')
for i, worker in ipairs(workers) do workers[i] = redis.call('HGET', key.workers, worker) end
return answer(workers)
