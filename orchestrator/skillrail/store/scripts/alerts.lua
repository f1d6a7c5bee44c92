-- The alert outbox. In: sent, an entry to remove. Out: the oldest entries that are left.

if args.sent then
  redis.call('ZREM', own(key.alerts), args.sent)
  redis.call('ZREM', key.alerts, args.sent)
end
local waiting = redis.call('ZRANGE', own(key.alerts), 0, 99)
return answer(#waiting > 0 and waiting or redis.call('ZRANGE', key.alerts, 0, 99))
