-- What a step has of a limit: slots, or a place in its line. See limits.lua.
--
-- A limit's name is "REASON SKILL DIGEST", where the digest stands for the value of its key.

-- The limits in which this script has made room. Other steps are let in only at its end, since it
-- may hold copies of their records.
local freed = {}

local function review_soon(name)
  redis.call('ZADD', key.limits, 0, name)
  freed[name] = true
end

local function free_slot(run, step, name)
  redis.call('ZREM', key.slots(name), ref_of(run, step))
  step.slots[name] = nil
  if not next(step.slots) then step.slots = nil end
  review_soon(name)
end

local function free_slots(run, step)
  for name in pairs(step.slots or {}) do free_slot(run, step, name) end
end

-- A cancelled attempt has no lease, so its slots lapse by themselves unless it confirms its stop.
local function keep_slots_until(run, step, time)
  for name in pairs(step.slots or {}) do
    redis.call('ZADD', key.slots(name), 'XX', time, ref_of(run, step))
    redis.call('ZADD', key.limits, 0, name)
  end
end

local function hold_of(name) return string.match(name, '^%S+ %S+') end

-- Only one of a run's items stands in a line. The others wait behind it, in this, and each joins the
-- end of the line as the one before leaves. Nil for a step that is in no item.
local function items_line(name, ref)
  return string.find(ref, '[', 1, true) and key.held_items(string.match(ref, '^%S+'), name)
end

local function join_line(run, step)
  -- Items that were queued in one millisecond keep the order of their list.
  local ref, place = ref_of(run, step), step.held_since + (step.index or 0) / 4096
  local items = items_line(step.line, ref)
  if items then redis.call('ZADD', items, place, ref) end
  if not items or redis.call('ZCARD', items) == 1 then
    redis.call('ZADD', key.line(step.line, step.priority), place, ref)
  end
  redis.call('ZADD', key.held(hold_of(step.line)), step.held_since, ref)
  redis.call('SADD', key.holds, hold_of(step.line))
end

local function leave_line(name, priority, ref)
  local line, items = key.line(name, priority), items_line(name, ref)
  if items then redis.call('ZREM', items, ref) end
  local behind = redis.call('ZREM', line, ref) == 1 and items and redis.call('ZRANGE', items, 0, 0)[1]
  if behind then redis.call('ZADD', line, now, behind) end
  local held = key.held(hold_of(name))
  redis.call('ZREM', held, ref)
  if redis.call('EXISTS', held) == 0 then redis.call('SREM', key.holds, hold_of(name)) end
end
