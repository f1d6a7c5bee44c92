-- Hands out the first event that is due for each of these channels, and puts it off while it is being sent.
-- In: channels, lease_ms. Out: [channel, event] for each.

local taken = {}
for _, channel in ipairs(args.channels) do
  local outbox = key.outbox(own(channel))
  for _, event in ipairs(redis.call('ZRANGEBYSCORE', outbox, 0, now, 'LIMIT', 0, 1)) do
    redis.call('ZADD', outbox, now + args.lease_ms, event)
    table.insert(taken, {channel, event})
  end
end
return answer(taken)
