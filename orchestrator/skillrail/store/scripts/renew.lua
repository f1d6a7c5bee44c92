-- uses: steps
-- Extends the leases that a worker holds.
-- In: leases, lease_ms, no_subprocesses {token: bool}.
-- Out: token -> "held", "cancelled" or "lost".

local standing = {}
for _, lease in ipairs(args.leases) do
  local step = check_fence(lease)
  if step and step.state == 'running' then
    redis.call('ZADD', key.leases, now + args.lease_ms, ref_of(lease.run, step))
  end
  if step and is_told_to_stop(step) then
    local stopping, ends, others = key.stopping(lease.run), now + args.lease_ms, lease.token .. ' subprocesses'
    if args.no_subprocesses[lease.token] then redis.call('ZREM', stopping, others) end
    redis.call('ZADD', stopping, 'XX', ends, lease.token, ends, others)
    redis.call('PEXPIRE', stopping, args.lease_ms)
    if step.state == 'cancelled' then keep_slots_until(lease.run, step, ends) end
  end
  standing[lease.token] = not step and 'lost' or is_told_to_stop(step) and 'cancelled' or 'held'
end
return answer(standing)
