-- uses: steps runs sweeps
-- Sends lost messages again, and never one that still waits in its queue.
--
-- A queue is first in, first out, and its messages are numbered. The number of its oldest message
-- is its low watermark: every message below that has left. A step has lost its message if that was
-- below the watermark `grace_ms` ago, and the step is still not claimed.
-- In: grace_ms, batch. Out: how many were sent.

local function watermark_of(queue, newest)
  local oldest = redis.call('LINDEX', key.broker(queue), -1)
  if not oldest then return newest + 1 end
  local readable, number = pcall(function() return cjson.decode(oldest).headers.number end)
  return readable and tonumber(number) or 0
end

local count, watermarks = 0, hash(key.watermarks)
for queue, newest in pairs(hash(key.sent)) do
  local watermark, since = string.match(watermarks[queue] or '0 0', '(%d+) (%d+)')
  if now - tonumber(since) >= args.grace_ms then
    local next_watermark = watermark_of(queue, tonumber(newest))
    local lost = redis.call('ZRANGEBYSCORE', key.queued(queue), 0, '(' .. watermark, 'LIMIT', 0, args.batch)
    sweep(key.queued(queue), lost, {queued = true}, send)
    if #lost < args.batch then
      redis.call('HSET', key.watermarks, queue, string.format('%.0f %.0f', next_watermark, now))
    end
    count = count + #lost
  end
end
return answer(count)
