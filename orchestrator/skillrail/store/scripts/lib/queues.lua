-- Celery's queues. Each has a lane for each priority; supervisor/transport.py chooses among them.

-- The most messages that the items of one run have in a queue. Its other items wait behind those,
-- in its window, so that a step of another run never has more than these ahead of it.
local WINDOW = 2

local function lane_of(step) return step.priority and step.queue .. '!' .. step.priority or step.queue end

local function next_message_number(run) return count_up(run, 'messages') end

-- Pushes the step's Celery message (protocol 2, in kombu's envelope).
local function push(run, step, number)
  raise_format()
  local lane, task = lane_of(step), run .. '-' .. (number or next_message_number(run))
  local ids = cjson.encode({run, step.id, step.skill, step.version})
  local length = redis.call('LPUSH', key.broker(lane), cjson.encode({
    body = '[' .. ids .. ',{},null]',
    ['content-type'] = 'application/json',
    ['content-encoding'] = 'utf-8',
    headers = {
      task = 'skillrail.step', shadow = step.skill, id = task, number = now, lane = step.priority,
      root_id = run .. '-1', parent_id = step.task or step.after,
      argsrepr = "('" .. run .. "', '" .. step.id .. "')", kwargsrepr = '{}',
    },
    properties = {delivery_tag = task, delivery_info = {exchange = '', routing_key = step.queue}},
  }))
  if length == 1 then redis.call('HSET', key.lanes, lane, now) end
  redis.call('ZADD', key.queued(lane), now, ref_of(run, step))
end

local function is_in_item(step) return string.find(step.id, '[', 1, true) ~= nil end

local function enqueue(run, step)
  if not is_in_item(step) then return push(run, step) end
  local window, number = key.window(run, lane_of(step)), next_message_number(run)
  if redis.call('ZADD', window, 'NX', number, step.id) == 0 then -- a damaged record had left it there
    return push(run, step, number)
  end
  if redis.call('ZCARD', window) <= WINDOW then push(run, step, number) end
end

local function dequeue(run, step)
  redis.call('ZREM', key.queued(lane_of(step)), ref_of(run, step))
  local window = key.window(run, lane_of(step))
  local place = is_in_item(step) and redis.call('ZRANK', window, step.id)
  if not place then return end
  redis.call('ZREM', window, step.id)
  while place < WINDOW do
    local id, number = unpack(redis.call('ZRANGE', window, WINDOW - 1, WINDOW - 1, 'WITHSCORES'))
    if not id then return end
    local behind = load_step(run, id)
    if behind and behind.state == 'queued' then return push(run, behind, number) end
    redis.call('ZREM', window, id) -- its record is damaged, which the sweep of its lane will report
    redis.call('ZADD', key.queued(lane_of(step)), 0, ref_of(run, {id = id}))
  end
end
