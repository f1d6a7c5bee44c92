-- uses: steps runs sweeps
-- Sends lost messages again, and never one that still waits in its queue.
--
-- A lane is first in, first out, and a message's `number` is the time at which it was sent. That of
-- the oldest is the lane's low watermark: every message below it has left. A step has lost its message
-- if that was below the watermark `grace_ms` ago, and the step is still not claimed.
-- In: grace_ms, batch. Out: how many were sent.

local function watermark_of(lane)
  local oldest = redis.call('LINDEX', key.broker(lane), -1)
  if not oldest then return now end
  local readable, number = pcall(function() return cjson.decode(oldest).headers.number end)
  return readable and tonumber(number) or 0
end

local count, watermarks = 0, hash(key.watermarks)
for _, lane in ipairs(redis.call('HKEYS', key.lanes)) do
  local watermark, since = string.match(watermarks[lane] or '0 0', '(%d+) (%d+)')
  if now - tonumber(since) >= args.grace_ms then
    local next_watermark = watermark_of(lane)
    local lost = redis.call('ZRANGEBYSCORE', key.queued(lane), 0, '(' .. watermark, 'LIMIT', 0, args.batch)
    sweep(key.queued(lane), lost, {queued = true}, push)
    if #lost < args.batch then
      redis.call('HSET', key.watermarks, lane, string.format('%.0f %.0f', next_watermark, now))
    end
    count = count + #lost
  end
end
return answer(count)
