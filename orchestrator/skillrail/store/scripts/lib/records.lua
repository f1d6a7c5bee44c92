-- Reading and writing records. `StepRecord` in step_record.py describes a step's fields.

-- Every commit asks for these fields of its run, so a script reads them once, together.
local IN_HEAD, heads = {state = true, revision = true, ending = true}, {}

local function head_of(run)
  if not heads[run] then
    local state, revision, ending, priority =
      unpack(redis.call('HMGET', key.run(run), 'state', 'revision', 'ending', 'priority'))
    heads[run] = {state = state, revision = revision, ending = ending, priority = priority}
  end
  return heads[run]
end

-- Nil for "normal".
local function priority_of(run)
  local priority = head_of(run).priority
  return (priority == 'high' or priority == 'low') and priority or nil
end

local STOPPED = {failed = true, dead_lettered = true}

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

-- Without a new revision, for a change that must not refuse a person who acts at this moment.
local function save_quietly(run, step) redis.call('HSET', key.steps(run), step.id, cjson.encode(step)) end

local function ref_of(run, step) return run .. ' ' .. step.id end

local function follow_ref(ref)
  local run, id = string.match(ref, '^(%S+) (.*)$')
  return run, load_step(run, id)
end
