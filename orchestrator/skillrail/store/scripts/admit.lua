-- uses: limits
-- Lets a claimed step call its skill, or holds it in the line of a limit at no cost of an attempt.
-- A step takes its limits in the order given, and keeps those that it has while it waits.
-- In: lease, skills (those whose pause would hold it), limits [{reason, skill, digest, size, per_ms,
--   words}].
-- Out: whether it may go on.

local run, step = args.lease.run, check_fence(args.lease, 'running')
if not step then
  confirm_stop(args.lease)
  hand_on_slots()
  return answer(false)
end

local wanted = {}
for _, limit in ipairs(args.limits) do
  limit.name = limit.reason .. ' ' .. own(limit.skill) .. ' ' .. limit.digest
  wanted[limit.name] = true
end
for name in pairs(step.slots or {}) do
  if not wanted[name] then -- it is no longer in the manifest or the settings
    redis.call('HSET', key.limit(name), 'size', UNLIMITED)
    free_slot(run, step, name)
  end
end

local function gets_slot(limit)
  local slots = key.slots(limit.name)
  if redis.call('ZSCORE', slots, args.lease.token) then return true end -- a replay
  local room = review(limit.name, limit.size)
  if room <= 0 and not redis.call('ZSCORE', slots, ref_of(run, step)) then return false end
  take_slot(run, step, limit.name)
  review_soon(limit.name)
  return true
end

-- An urgent step must not wait for one that has the slot and is behind a backlog.
local function hurry_holders(name)
  for _, ref in ipairs(redis.call('ZRANGEBYSCORE', key.slots(name), '+inf', '+inf', 'LIMIT', 0, MAX_LET_IN)) do
    local holders_run, holder = follow_ref(ref)
    if holder and holder.state == 'queued' and holder.priority ~= 'high' then
      release(holders_run, holder, KEEPING_SLOTS)
      send(holders_run, holder, 'high')
    end
  end
end

local function hold(limit)
  confirm_stop(args.lease, step)
  local is_stopped = step.stopping
  release(run, step, limit.size > 0 and KEEPING_SLOTS)
  refund_attempt(step)
  if is_stopped then
    stop(run, step)
  else
    step.line, step.held_by, step.held_since = limit.name, limit.words, step.held_since or step.queued_at
    step.priority = priority_of(run)
    if step.priority == 'high' and redis.call('EXISTS', key.line(limit.name, 'high')) == 0 then
      hurry_holders(limit.name)
    end
    redis.call('HSET', key.limit(limit.name), 'size', limit.size, 'per_ms', limit.per_ms or '')
    review_soon(limit.name)
    suspend(run, step, limit.reason)
  end
  moved(run, step, 'running')
  hand_on_slots()
  return answer(false)
end

local pauses = cjson.decode(paused or '{}')
local skill = first_of(args.skills, function(skill) return pauses[skill] end)
if skill then return hold({name = pause_of(skill), reason = 'paused', size = 0, words = skill}) end
for _, limit in ipairs(args.limits) do
  if not gets_slot(limit) then return hold(limit) end
end

for _, limit in ipairs(args.limits) do
  if limit.per_ms and step.slots and step.slots[limit.name] then
    redis.call('ZADD', key.slots(limit.name), now + limit.per_ms, args.lease.token)
    free_slot(run, step, limit.name)
  end
end
step.held_since = nil
save(run, step)
hand_on_slots()
return answer(true)
