-- uses: flow sweeps
-- `concurrency`, `rate_limit` and a pause are all limits: so many slots, and a line for them.
--
-- A slot that comes free goes to one step in the line, which is queued with it. So nobody is woken
-- in vain. Under `concurrency` a step has its slot until its attempt ends, and under a `rate_limit`
-- until a period after it starts. A pause has no slots.

-- The size of a limit that has been lifted.
local UNLIMITED = 2 ^ 40
-- The most steps that one review lets in, and how many this script has.
local MAX_LET_IN, let_in_count = 200, 0
-- How often a limit looks for slots whose steps are gone or damaged.
local AUDIT_MS = 30000
-- As in engine/priorities.py: a priority goes first once it has been passed over this often.
local PRIORITIES, MAX_PASSED_OVER = {'high', 'normal', 'low'}, 10

local function pause_of(skill) return 'paused ' .. own(skill) .. ' -' end

local function has_line(name)
  return redis.call('EXISTS', key.line(name, 'high'), key.line(name), key.line(name, 'low')) > 0
end

-- `limit` counts how often each priority was passed over.
local function next_in_line(name, limit)
  local chosen, ref
  for _, priority in ipairs(PRIORITIES) do
    local first = redis.call('ZRANGE', key.line(name, priority), 0, 0)[1]
    local passed = first and tonumber(limit[priority]) or 0
    if first and (not chosen or passed >= MAX_PASSED_OVER) then chosen, ref = priority, first end
    limit[priority] = first and passed + 1 or 0
  end
  if chosen then limit[chosen] = 0 end
  return ref, chosen
end

local function take_slot(run, step, name)
  redis.call('ZADD', key.slots(name), '+inf', ref_of(run, step))
  step.slots = step.slots or {}
  step.slots[name] = true
end

local function let_in(name, priority, ref)
  local run, step = follow_ref(ref)
  if step and step.line == name then
    if step.waits_for ~= 'paused' then take_slot(run, step, name) end
    wake(run, step)
    return moved(run, step, 'sleeping')
  end
  leave_line(name, priority, ref)
  report_if_damaged(run, step, ref)
end

local function audit(name)
  for _, ref in ipairs(redis.call('ZRANGEBYSCORE', key.slots(name), '+inf', '+inf', 'LIMIT', 0, MAX_LET_IN)) do
    local _, step = follow_ref(ref)
    if not (step and step.slots and step.slots[name]) then redis.call('ZREM', key.slots(name), ref) end
  end
end

-- When the first or last of its slots lapses. One whose step has yet to start lasts at least a period.
local function lapse_of(name, place, per_ms)
  local time = tonumber(redis.call('ZRANGE', key.slots(name), place, place, 'WITHSCORES')[2])
  return time == math.huge and now + math.min(tonumber(per_ms) or AUDIT_MS, AUDIT_MS) or time
end

-- Gives the free slots to the line, and notes when to look again. Returns how many are left over.
local function review(name, size)
  local limit = hash(key.limit(name))
  limit.size = size or tonumber(limit.size) or 0
  if now >= (tonumber(limit.audit_at) or math.huge) then audit(name) end
  redis.call('ZREMRANGEBYSCORE', key.slots(name), 0, now)
  local room, is_waited_for = limit.size - redis.call('ZCARD', key.slots(name)), has_line(name)
  for _ = 1, is_waited_for and math.min(room, MAX_LET_IN) or 0 do
    local ref, priority = next_in_line(name, limit)
    if not ref then break end
    let_in(name, priority, ref)
    let_in_count = let_in_count + 1
    room = limit.size - redis.call('ZCARD', key.slots(name))
  end

  is_waited_for = is_waited_for and has_line(name)
  local due = is_waited_for and room > 0 and now or lapse_of(name, is_waited_for and 0 or -1, limit.per_ms)
  if due then redis.call('ZADD', key.limits, due, name) else redis.call('ZREM', key.limits, name) end
  if not is_waited_for then
    redis.call('DEL', key.limit(name))
    return room
  end
  local audit_at = tonumber(limit.audit_at) or 0
  redis.call(
    'HSET', key.limit(name), 'size', limit.size, 'normal', limit.normal or 0, 'low', limit.low or 0,
    'audit_at', audit_at > now and audit_at or now + AUDIT_MS)
  return 0
end

-- For the end of a script. The sweep finds whatever this leaves.
local function hand_on_slots()
  local names = freed
  freed = {}
  for name in pairs(names) do review(name) end
end
