-- uses: records queues slots
-- Moving a step from state to state.

local PLANNING = '(plan)'
-- The states in which a step will move without a person.
local LIVE = {queued = true, running = true, retrying = true}
-- Started, and not ended.
local UNDER_WAY = {
  queued = true, running = true, retrying = true, sleeping = true, waiting = true, dead_lettered = true,
}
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

local KEEPING_SLOTS = true

-- Removes the step from the index of its state, before that state changes.
local function release(run, step, keeps_slots)
  local ref = ref_of(run, step)
  if not keeps_slots then free_slots(run, step) end
  if step.state == 'running' then
    redis.call('ZREM', key.leases, ref)
  elseif step.state == 'queued' then
    if step.passed then redis.call('ZREM', key.blocked(need_of(step)), ref) else dequeue(run, step) end
  elseif step.line then
    leave_line(step.line, step.priority, ref)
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
  step.passed, step.priority, step.line, step.held_by, step.presence = nil, nil, nil, nil, nil
end

local function lease_end(run, step) return redis.call('ZSCORE', key.leases, ref_of(run, step)) or now end

local function stop(run, step, state)
  local is_executing = step.state == 'running' and step.token
  if is_executing and step.slots then keep_slots_until(run, step, lease_end(run, step)) end
  release(run, step, is_executing and KEEPING_SLOTS)
  step.state, step.progress, step.reconciling, step.stopping = state or 'cancelled', nil, nil, nil
  save(run, step)
end

local function dead_letter(run, step, reason)
  step.state, step.reason, step.reconciling = 'dead_lettered', reason, nil
  step.token = reason == 'outcome_unknown' and step.lost_token or nil
  redis.call('ZADD', key.dead, now, ref_of(run, step))
  has_news(run)
  save(run, step)
end

-- Forgets how far the step had got, when it succeeds or starts over.
local function clear_attempt(step)
  step.token, step.error, step.progress, step.stopping, step.reconciling = nil, nil, nil, nil, nil
  step.is_due, step.open, step.tally, step.first, step.fault = nil, nil, nil, nil, nil
  step.lost_token, step.held_since = nil, nil
end

-- Notes that a running attempt has been told to stop, until `confirm_stop`.
local function expect_stop(run, step, lease_ms)
  local ends = lease_end(run, step)
  redis.call('ZADD', key.stopping(run), ends, step.token, ends, step.token .. ' subprocesses')
  redis.call('PEXPIRE', key.stopping(run), lease_ms)
end

-- Records that an attempt has ended, for a retry that waits for a cancelled one to stop.
-- `step` is what the fence gave.
local function confirm_stop(lease, step)
  if step and not is_told_to_stop(step) then return end
  redis.call('ZREM', key.stopping(lease.run), lease.token, lease.token .. ' subprocesses')
  local cancelled = not step and check_fence(lease, 'cancelled')
  if cancelled and cancelled.slots then
    free_slots(lease.run, cancelled)
    save_quietly(lease.run, cancelled)
  end
end

local function note_effect(step)
  step.applied = true
  step.needs_force = step.needs_force or step.idempotent == false or nil
end

local function note_doubt(step)
  if not step.in_doubt then step.in_doubt, step.was_clean = true, not step.applied or nil end
  note_effect(step)
end

local function clear_doubt(step)
  step.in_doubt, step.was_clean, step.unproven, step.seen_alive, step.lost_token = nil, nil, nil, nil, nil
end

-- Queues the step with its message, so that no crash can fall between a commit and the next step.
local function send(run, step, priority)
  if project ~= '' then step.queue = string.match(step.queue, '^[^@]*') .. tag_of(owner_of(run)) end
  step.state, step.token, step.queued_at = 'queued', nil, now
  step.priority = priority or priority_of(run)
  enqueue(run, step)
  save(run, step)
end

-- Points the step at a skill, with a fresh allowance of retries.
local function assign_skill(step, target, fallback_for)
  step.skill, step.version, step.queue = target.skill, target.version, target.queue
  step.idempotent, step.fallback_for, step.tries = target.idempotent, fallback_for, 0
  if not fallback_for then step.has_undo = target.has_undo end
end
