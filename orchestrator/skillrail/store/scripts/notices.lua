-- In: told, the notices that now have an alert. Out: the oldest of those that have none.

for _, notice in ipairs(args.told) do
  redis.call('ZREM', own(key.notices), notice)
  redis.call('ZREM', key.notices, notice)
end
local waiting = redis.call('ZRANGE', own(key.notices), 0, 99)
return answer(#waiting > 0 and waiting or redis.call('ZRANGE', key.notices, 0, 99))
