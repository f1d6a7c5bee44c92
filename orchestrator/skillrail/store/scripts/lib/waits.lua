-- The one way to wait: a step holds no slot, and is queued again by a time or an event.

local STATE_WHILE = {approval = 'waiting', retry = 'retrying', reconcile = 'retrying'}
-- A worker may be lost while it asks `reconcile`.
local MAX_ASKS = 3
-- Time for a worker on the same machine to look for a lost attempt's process.
local WITNESS_MS = 1000

-- Queues a step whose time has come.
local function wake(run, step)
  local is_wait_step = step.waits_for == 'time' or step.waits_for == 'signal'
  if step.waits_for == 'start' then set_run_field(run, 'start_at', nil) end
  release(run, step, KEEPING_SLOTS)
  step.is_due = is_wait_step and not step.signal or step.is_due
  send(run, step)
end

-- For a claim that ends before it has tried anything.
local function refund_attempt(step)
  step.token, step.progress, step.stopping = nil, nil, nil
  step.attempts, step.tries = step.attempts - 1, step.tries - 1
end

-- `due` is nil for no deadline. A step with a `line` waits for a slot of that limit.
local function suspend(run, step, reason, due, signal)
  local ref = ref_of(run, step)
  step.state, step.waits_for, step.due_at = STATE_WHILE[reason] or 'sleeping', reason, due
  if due and due <= now and reason ~= 'approval' then return wake(run, step) end
  if step.state == 'waiting' then has_news(run) end
  if step.line then
    join_line(run, step)
  elseif step.state == 'retrying' then
    redis.call('ZADD', key.timers, due, ref)
  elseif due or step.state == 'sleeping' then
    redis.call('ZADD', key.sleepers_of(run), due or '+inf', ref)
  end
  if signal then
    step.signal_name = signal
    redis.call('ZADD', key.listeners(run, signal), now, step.id)
  end
  save(run, step)
end

-- The mailbox has a queue for each name, whose entries are "TIME DATA".
local function keep_signal(run, name, data)
  local number = redis.call('HINCRBY', key.signals(run), 'kept ' .. name, 1)
  redis.call('HSET', key.signals(run), number .. ' ' .. name, string.format('%.0f ', now) .. data)
end

-- The data of the oldest signal of that name, if it came by `due`.
local function take_signal(run, name, due)
  local mailbox = key.signals(run)
  local number = (tonumber(redis.call('HGET', mailbox, 'taken ' .. name)) or 0) + 1
  local at, data = string.match(redis.call('HGET', mailbox, number .. ' ' .. name) or '', '^(%d+) (.*)$')
  if not at or (due and tonumber(at) > due) then return end
  redis.call('HSET', mailbox, 'taken ' .. name, number)
  redis.call('HDEL', mailbox, number .. ' ' .. name)
  return data
end

-- For a step whose outcome is unknown. Its skill is asked if it can be, once a request that the
-- attempt left in flight has had time to land. Otherwise a person is.
local function settle_doubt(run, step)
  if step.reconcile_ms and step.in_doubt and (step.asks or 0) < MAX_ASKS then
    step.reconciling, step.asks, step.token = true, (step.asks or 0) + 1, step.lost_token
    return suspend(run, step, 'reconcile', now + step.reconcile_ms + (step.unproven and WITNESS_MS or 0))
  end
  dead_letter(run, step, 'outcome_unknown')
end
