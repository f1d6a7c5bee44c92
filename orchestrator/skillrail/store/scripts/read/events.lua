-- Out: [channel, the number of events that it has yet to take] for each channel that has any.

local pending = {}
for _, channel in ipairs(redis.call('SMEMBERS', key.outboxes)) do
  local name, count = string.match(channel, '^[^@]*'), redis.call('ZCARD', key.outbox(channel))
  if count > 0 and own(name) == channel then table.insert(pending, {name, count}) end
end
return answer(pending)
