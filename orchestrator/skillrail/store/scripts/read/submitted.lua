-- In: key, the digest of one of Skillrail's own idempotency keys.
-- Out: its run's id; "deleted"; or false.

local name = own(args.key)
return answer(redis.call('GET', key.submitted(name)) or redis.call('GET', key.batched(name)))
