-- uses: steps runs sweeps
-- Sends lost messages again, and never one that still waits in its queue.
--
-- A queue is first in, first out, and its messages are numbered. So every message below the
-- number of the oldest one in it, its horizon, has left. A step whose message was below the
-- horizon a grace period ago, and that is still not claimed, has lost its message.
-- In: grace_ms, batch. Out: how many were sent.

local function horizon_of(queue, newest)
  local oldest = redis.call('LINDEX', key.broker(queue), -1)
  if not oldest then return newest + 1 end
  local readable, number = pcall(function() return cjson.decode(oldest).headers.number end)
  return readable and tonumber(number) or 0
end

local count, horizons = 0, hash(key.horizons)
for queue, newest in pairs(hash(key.sent)) do
  local horizon, since = string.match(horizons[queue] or '0 0', '(%d+) (%d+)')
  if now - tonumber(since) >= args.grace_ms then
    local next_horizon = horizon_of(queue, tonumber(newest))
    local lost = redis.call('ZRANGEBYSCORE', key.queued(queue), 0, '(' .. horizon, 'LIMIT', 0, args.batch)
    sweep(key.queued(queue), lost, 'queued', send)
    if #lost < args.batch then
      redis.call('HSET', key.horizons, queue, string.format('%.0f %.0f', next_horizon, now))
    end
    count = count + #lost
  end
end
return answer(count)
