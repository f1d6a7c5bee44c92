-- uses: steps runs sweeps
-- Finds the leases that have run out. After a gap in sweeps none has, for one lease: Redis was
-- down, stalled or full, so workers could not renew.
-- In: lease_ms, batch. Out: [{run, step, token}].

local last, truce = unpack(redis.call('HMGET', key.sweeps, 'last', 'truce'))
if now - (tonumber(last) or 0) > args.lease_ms / 2 then truce = now + args.lease_ms end
redis.call('HSET', key.sweeps, 'last', now, 'truce', truce)

local expired = {}
if now >= tonumber(truce) then
  local due = redis.call('ZRANGEBYSCORE', key.leases, 0, now, 'LIMIT', 0, args.batch)
  sweep(key.leases, due, 'running', function(run, step)
    table.insert(expired, {run = run, step = step.id, token = step.token})
  end)
end
return answer(expired)
