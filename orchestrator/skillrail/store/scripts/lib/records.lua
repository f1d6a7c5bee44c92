-- Reading and writing records. `StepRecord` in step_record.py describes a step's fields.

-- Nil for "normal".
local function priority_of(run)
  local priority = run_field(run, 'priority')
  return (priority == 'high' or priority == 'low') and priority or nil
end

-- A run that needs a person comes to rest again after each held or sleeping step that goes on
-- meanwhile. Its channels are told again only after this.
local function has_news(run)
  if run_field(run, 'told') then set_run_field(run, 'told', nil) end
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
  local stored = get_field(key.steps(run), id)
  return stored and decode_step(id, stored) or nil
end

local function all_steps(run)
  local steps = {}
  for id, stored in pairs(all_fields(key.steps(run))) do table.insert(steps, decode_step(id, stored)) end
  return steps
end

local function save(run, step)
  step.revision = (step.revision or 0) + 1
  set_field(key.steps(run), step.id, cjson.encode(step))
end

-- Without a new revision, for a change that must not refuse a person who acts at this moment.
local function save_quietly(run, step) set_field(key.steps(run), step.id, cjson.encode(step)) end

local function ref_of(run, step) return run .. ' ' .. step.id end

local function follow_ref(ref)
  local run, id = string.match(ref, '^(%S+) (.*)$')
  return run, load_step(run, id)
end
