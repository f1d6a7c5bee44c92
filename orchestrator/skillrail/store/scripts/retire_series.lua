-- Forgets the counters of skills, and the queues, that have not been used for `unused_ms`.
-- In: unused_ms.

local counters, totals = hash(key.metrics), {}
for name, amount in pairs(counters) do
  local skill = string.match(name, '^%S+')
  totals[skill] = (totals[skill] or 0) + tonumber(amount)
end

local seen, retired = hash(key.metrics_seen), {}
for skill, total in pairs(totals) do
  local last_total, since = string.match(seen[skill] or '', '^(%d+) (%d+)$')
  if tonumber(last_total) ~= total then
    redis.call('HSET', key.metrics_seen, skill, string.format('%.0f %.0f', total, now))
  elseif now - tonumber(since) >= args.unused_ms then
    retired[skill] = true
    redis.call('HDEL', key.metrics_seen, skill)
    redis.call('HDEL', key.error_codes, skill)
  end
end
for name in pairs(counters) do
  if retired[string.match(name, '^%S+')] then redis.call('HDEL', key.metrics, name) end
end

for lane, used in pairs(hash(key.lanes)) do
  if now - tonumber(used) >= args.unused_ms and redis.call('EXISTS', key.broker(lane), key.queued(lane)) == 0 then
    redis.call('HDEL', key.lanes, lane)
    redis.call('HDEL', key.watermarks, lane)
  end
end
return answer(true)
