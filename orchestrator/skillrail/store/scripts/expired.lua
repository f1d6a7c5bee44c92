-- uses: steps runs sweeps presence
-- Finds the leases that have run out. A gap between sweeps means that Redis was down, stalled or
-- full, so a grace period of one lease follows, in which live workers can renew theirs.
--
-- It also ends a lease early if its worker has lost its subscription, and has stayed away. A live
-- worker can be cut off like that too, so this is only for steps that are safe to repeat.
-- In: lease_ms, batch. Out: [{run, step, token}].

-- A worker renews twice a second, and subscribes again within a second.
local SILENT_MS, ABSENT_MS = 750, 1500

local last, grace_ends, steady_since = unpack(redis.call('HMGET', key.sweeps, 'last', 'truce', 'steady'))
local gap = now - (tonumber(last) or 0)
if gap > args.lease_ms / 2 then grace_ends = now + args.lease_ms end
if gap > ABSENT_MS or not steady_since then steady_since = now end
redis.call('HSET', key.sweeps, 'last', now, 'truce', grace_ends, 'steady', steady_since)

local function is_gone(presence)
  local server, absent_since = string.match(redis.call('GET', key.presence(presence)) or '', '^(%x+) ?(%d*)$')
  if not server or subscribers_of(presence) ~= 0 or server ~= server_id() then return false end
  if (tonumber(absent_since) or 0) >= tonumber(steady_since) then return now - absent_since >= ABSENT_MS end
  redis.call('SET', key.presence(presence), string.format('%s %.0f', server, now), 'KEEPTTL')
end

local expired = {}
local silent = redis.call(
  'ZRANGEBYSCORE', key.leases, 0, math.max(now, now + args.lease_ms - SILENT_MS), 'LIMIT', 0, args.batch)
sweep(key.leases, silent, {running = true}, function(run, step)
  local has_run_out = now >= tonumber(grace_ends) and tonumber(lease_end(run, step)) <= now
  local is_repeatable = step.idempotent and not step.reconciling
  if has_run_out or is_repeatable and step.presence and is_gone(step.presence) then
    if not has_run_out then redis.call('ZADD', key.leases, now, ref_of(run, step)) end
    table.insert(expired, {run = run, step = step.id, token = step.token})
  end
end)
return answer(expired)
