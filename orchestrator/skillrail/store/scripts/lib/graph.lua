-- The steps of a run, or of an item that goes through a workflow. Both have `members`, outputs
-- with a revision, and a state that follows from their steps. `item` is nil for the run itself.

-- With no step live, they have the first of these that a step is in. An item's failure waits for
-- its sleeping steps, as a `for_each` step's does. A run's stops them.
local STATE_OF_RUN = {'dead_lettered', 'waiting', 'failed', 'cancelled', 'sleeping'}
local STATE_OF_ITEM = {'dead_lettered', 'waiting', 'sleeping', 'failed', 'cancelled'}

local function item_around(run, id)
  local item_id = string.match(id, '^(.*%])/')
  return item_id and load_step(run, item_id) or nil
end

local function own_field(run, item, name)
  if item then return item[name] end
  return run_field(run, name)
end

local function set_own_field(run, item, name, value)
  if item then
    item[name] = value
    return save(run, item)
  end
  set_run_field(run, name, value)
end

-- The results of items, of their steps and of undo steps are kept apart. With no value, it drops one.
local function set_result(run, is_apart, field, value)
  if not is_apart then return set_run_field(run, field, value) end
  if value then redis.call('HSET', key.items(run), field, value) else redis.call('HDEL', key.items(run), field) end
end

local function members_of(run, item)
  local ids = {}
  local listed = own_field(run, item, 'members')
  for id in string.gmatch(listed or '', '%S+') do table.insert(ids, id) end
  if listed or item then return ids end
  for id in pairs(all_fields(key.steps(run))) do -- with no plan, or in format 1
    if id:sub(-1) ~= ']' then table.insert(ids, id) end
  end
  return ids
end

-- It rises when the plan or the outputs change, which a transition is decided from.
local function revision_of(run, item)
  return tonumber(own_field(run, item, item and 'outputs_revision' or 'revision')) or 0
end

-- For a change to the request, the plan or the outputs. A time, since a failover may take a count back.
local function change_basis(run) set_run_field(run, 'basis', clock[1] .. string.format('%06d', clock[2])) end

local function raise_revision(run, item)
  if not item then change_basis(run) end
  set_own_field(run, item, item and 'outputs_revision' or 'revision', revision_of(run, item) + 1)
end

local function is_stale(run, item, transition)
  local seen = transition and transition.revision
  return seen and seen ~= revision_of(run, item)
end

local function set_own_state(run, item, state, problem)
  if not item then return set_state(run, state, problem) end
  local was = item.state
  item.state, item.error = state, problem
  save(run, item)
  moved(run, item, was)
end

-- For when `step` is live.
local function set_under_way(run, item, step)
  if item then return item.state == 'running' or set_own_state(run, item, 'running') end
  local state = run_state(run)
  if step.id == PLANNING then
    if state ~= 'planning' then set_state(run, 'planning') end
  elseif state ~= 'running' and state ~= 'queued' then
    set_state(run, step.state == 'queued' and 'queued' or 'running')
  end
end

-- `step` has just moved, if one has. A damaged record is left to the sweeps.
local function derive_state(run, item, step)
  if item and not item.open then return end -- a retry is about to open it again
  if step and LIVE[step.state] then return set_under_way(run, item, step) end
  local found = step and {[step.state] = step} or {}
  for _, id in ipairs(members_of(run, item)) do
    local member = load_step(run, id)
    if member and member.skill ~= '' then
      if LIVE[member.state] then return set_under_way(run, item, member) end
      found[member.state] = found[member.state] or member
    end
  end
  local fault = own_field(run, item, 'fault')
  found.failed = found.failed or fault and {error = fault}

  local state = first_of(item and STATE_OF_ITEM or STATE_OF_RUN, function(state) return found[state] end)
  if not state then return end
  local problem = STOPPED[state] and found[state].error or nil
  if state == 'cancelled' then
    problem = problem_of('STOPPED', 'Step ' .. found[state].id .. ' was stopped by a failure.')
    state = 'failed'
  end
  for _, other in ipairs(state == 'failed' and found.sleeping and all_steps(run) or {}) do
    if other.state == 'sleeping' then stop(run, other) end
  end
  set_own_state(run, item, state, problem)
end

-- All that a worker needs for one step: the run's fields, the records around the step, and the
-- outputs of the items that it lies in or gathers. Other items are left out.
local function snapshot(run, step)
  local steps, outputs = {step}, {}
  local function add_output(id)
    local output, values = unpack(redis.call('HMGET', key.items(run), 'output:' .. id, 'values:' .. id))
    outputs['output:' .. id], outputs['values:' .. id] = output or nil, values or nil
  end
  for _, id in ipairs(groups_around(step.id)) do table.insert(steps, load_step(run, id)) end
  for _, group in ipairs(steps) do
    for id in string.gmatch(group.members or '', '%S+') do add_output(id) end
  end
  if step.undoes then add_output(step.undoes) end
  for index = 0, step.gathering and step.total - 1 or -1 do
    local id = step.id .. '[' .. index .. ']'
    table.insert(steps, load_step(run, id))
    add_output(id)
  end
  return {id = run, fields = all_fields(key.run(run)), steps = steps, items = outputs}
end
