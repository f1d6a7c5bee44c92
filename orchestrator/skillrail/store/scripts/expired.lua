-- uses: steps runs sweeps
-- Finds the leases that have run out. A gap between sweeps means that Redis was down, stalled or
-- full, so a grace period of one lease follows, in which live workers can renew theirs.
-- In: lease_ms, batch. Out: [{run, step, token}].

local last, grace_ends = unpack(redis.call('HMGET', key.sweeps, 'last', 'truce'))
if now - (tonumber(last) or 0) > args.lease_ms / 2 then grace_ends = now + args.lease_ms end
redis.call('HSET', key.sweeps, 'last', now, 'truce', grace_ends)

local expired = {}
if now >= tonumber(grace_ends) then
  local due = redis.call('ZRANGEBYSCORE', key.leases, 0, now, 'LIMIT', 0, args.batch)
  sweep(key.leases, due, {running = true}, function(run, step)
    table.insert(expired, {run = run, step = step.id, token = step.token})
  end)
end
return answer(expired)
