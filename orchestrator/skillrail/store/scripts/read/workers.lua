-- Out: the adverts of the live workers.

local adverts = redis.call('ZRANGEBYSCORE', key.alive, now, '+inf')
for i, worker in ipairs(adverts) do adverts[i] = redis.call('HGET', key.workers, worker) end
return answer(adverts)
