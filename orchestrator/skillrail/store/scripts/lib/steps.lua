-- Reading, writing and sending steps. `StepRecord` in records.py describes a step's fields.

local PLANNING = '(plan)'
-- The states in which a step will move without a person.
local LIVE = {queued = true, running = true, retrying = true}
-- Started, and not ended.
local UNDER_WAY = {
  queued = true, running = true, retrying = true, sleeping = true, waiting = true, dead_lettered = true,
}
local STOPPED = {failed = true, dead_lettered = true}
-- In place of a process, where no worker will look: for a second lost attempt, or a cancelled one.
local UNPROVABLE = 'unprovable'

-- Called when a step has begun or ceased to be live, with the state that it had. See flow.lua.
local moved

local function phase_of(state) return LIVE[state] and 'running' or state end

local function first_of(list, is_wanted)
  for _, one in ipairs(list) do
    if is_wanted(one) then return one end
  end
end

-- The `for_each` steps and items that an id lies in, outermost first. See engine/ids.py.
local function groups_around(id)
  local ids = {}
  for opens, after in string.gmatch(id, '()%[%d+%]()') do
    table.insert(ids, id:sub(1, opens - 1))
    if id:sub(after, after) == '/' then table.insert(ids, id:sub(1, after - 1)) end
  end
  return ids
end

-- Stands in for a record that cannot be read. Nobody knows what that step did.
local function damaged_step(id)
  local parent, index = string.match(id, '^(.*)%[(%d+)%]$')
  return {
    id = id, parent = parent, index = tonumber(index), skill = '', revision = 0, attempts = 0,
    state = 'dead_lettered', reason = 'outcome_unknown', applied = true, needs_force = true,
  }
end

local function decode_step(id, stored)
  local is_json, step = pcall(cjson.decode, stored)
  if not (is_json and type(step) == 'table' and step.state) then return damaged_step(id) end
  if step.live then -- format 1 counted a `for_each` step's live items, and had no `open`
    local has_items_state = STOPPED[step.state] or step.state == 'running'
    step.live, step.open = nil, has_items_state and not (step.token or step.gathering) or nil
  end
  return step
end

local function load_step(run, id)
  local stored = redis.call('HGET', key.steps(run), id)
  return stored and decode_step(id, stored) or nil
end

local function all_steps(run)
  local flat, steps = redis.call('HGETALL', key.steps(run)), {}
  for i = 1, #flat, 2 do table.insert(steps, decode_step(flat[i], flat[i + 1])) end
  return steps
end

local function save(run, step)
  step.revision = (step.revision or 0) + 1
  redis.call('HSET', key.steps(run), step.id, cjson.encode(step))
end

local function ref_of(run, step) return run .. ' ' .. step.id end

local function follow_ref(ref)
  local run, id = string.match(ref, '^(%S+) (.*)$')
  return run, load_step(run, id)
end

local function need_of(step) return step.queue .. ' ' .. step.skill .. ' ' .. step.version end

-- The step, if the lease's token is still its own (and it is in `state`, if that is given).
-- A step keeps its token after a cancel or while it is a dead letter of unknown outcome, so that
-- a late result is still recorded. Any new start replaces the token.
local function check_fence(lease, state)
  local step = load_step(lease.run, lease.step)
  if step and step.token == lease.token and step.state == (state or step.state) then return step end
end

local function is_told_to_stop(step) return step.state == 'cancelled' or step.stopping == true end

-- Whether this call is a replay of the one that ended the attempt.
local function was_closed_by(lease, id)
  return (load_step(lease.run, lease.step) or {}).closed_by == id
end

-- Removes the step from the index of its state, before that state changes.
local function release(run, step)
  local ref = ref_of(run, step)
  if step.state == 'running' then
    redis.call('ZREM', key.leases, ref)
  elseif step.state == 'queued' then
    redis.call('ZREM', step.passed and key.blocked(need_of(step)) or key.queued(step.queue), ref)
    step.passed = nil
  elseif step.state == 'retrying' then
    redis.call('ZREM', key.timers, ref)
  elseif step.state == 'sleeping' or step.state == 'waiting' then
    redis.call('ZREM', key.sleepers_of(run), ref)
    if step.signal_name then redis.call('ZREM', key.listeners(run, step.signal_name), step.id) end
  elseif step.state == 'dead_lettered' then
    redis.call('ZREM', key.dead, ref)
    step.reason = nil
  end
  step.waits_for, step.due_at, step.signal_name = nil, nil, nil
end

local function stop(run, step, state)
  release(run, step)
  step.state, step.progress, step.reconciling, step.stopping = state or 'cancelled', nil, nil, nil
  save(run, step)
end

local function dead_letter(run, step, reason)
  step.state, step.reason, step.reconciling = 'dead_lettered', reason, nil
  step.token = reason == 'outcome_unknown' and step.lost_token or nil
  redis.call('ZADD', key.dead, now, ref_of(run, step))
  save(run, step)
end

-- Forgets how far the step had got, when it succeeds or starts over.
local function clear_attempt(step)
  step.token, step.error, step.progress, step.stopping, step.reconciling = nil, nil, nil, nil, nil
  step.is_due, step.open, step.tally, step.first, step.fault = nil, nil, nil, nil, nil
  step.lost_token = nil
end

-- Notes that a running attempt has been told to stop, until `confirm_stop`.
local function expect_stop(run, step, lease_ms)
  local ends = redis.call('ZSCORE', key.leases, ref_of(run, step)) or now
  redis.call('ZADD', key.stopping(run), ends, step.token, ends, step.token .. ' subprocesses')
  redis.call('PEXPIRE', key.stopping(run), lease_ms)
end

-- Records that an attempt has ended, for a retry that waits for a cancelled one to stop.
local function confirm_stop(lease)
  redis.call('ZREM', key.stopping(lease.run), lease.token, lease.token .. ' subprocesses')
end

local function note_effect(step)
  step.applied = true
  step.needs_force = step.needs_force or step.idempotent == false
end

local function note_doubt(step)
  if not step.in_doubt then step.in_doubt, step.was_clean = true, not step.applied or nil end
  note_effect(step)
end

local function clear_doubt(step)
  step.in_doubt, step.was_clean, step.unproven, step.seen_alive, step.lost_token = nil, nil, nil, nil, nil
end

-- Queues the step and pushes its Celery message (protocol 2, in kombu's envelope), so that
-- no crash can fall between a commit and the next step's message.
local function send(run, step)
  if project ~= '' then step.queue = string.match(step.queue, '^[^@]*') .. tag_of(owner_of(run)) end
  local number = redis.call('HINCRBY', key.sent, step.queue, 1)
  local task = run .. '-' .. redis.call('HINCRBY', key.run(run), 'messages', 1)
  local ids = cjson.encode({run, step.id, step.skill, step.version})
  redis.call('LPUSH', key.broker(step.queue), cjson.encode({
    body = '[' .. ids .. ',{},null]',
    ['content-type'] = 'application/json',
    ['content-encoding'] = 'utf-8',
    headers = {
      task = 'skillrail.step', shadow = step.skill, id = task, number = number,
      root_id = run .. '-1', parent_id = step.task or step.after,
      argsrepr = "('" .. run .. "', '" .. step.id .. "')", kwargsrepr = '{}',
    },
    properties = {delivery_tag = task, delivery_info = {exchange = '', routing_key = step.queue}},
  }))
  redis.call('ZADD', key.queued(step.queue), number, ref_of(run, step))
  step.state, step.token, step.queued_at = 'queued', nil, now
  save(run, step)
end

-- Points the step at a skill, with a fresh allowance of retries.
local function assign_skill(step, target, fallback_for)
  step.skill, step.version, step.queue = target.skill, target.version, target.queue
  step.idempotent, step.fallback_for, step.tries = target.idempotent, fallback_for, 0
  if not fallback_for then step.has_undo = target.has_undo end
end
