-- A `for_each` step is claimed twice: to fan out into items, and to gather their outputs.

local function item_id(parent, index) return parent.id .. '[' .. index .. ']' end

-- With no item left to run, the step gathers, or takes the state of its worst item.
local function conclude(run, parent)
  local worst
  for index = parent.total - 1, 0, -1 do
    local item = load_step(run, item_id(parent, index))
    local outranked = worst and worst.state == 'dead_lettered' and item.state == 'failed'
    if item.state ~= 'succeeded' and not outranked then worst = item end
  end
  if not worst then
    parent.gathering, parent.error, parent.idempotent, parent.tries = true, nil, true, 0
    return send(run, parent)
  end
  parent.state, parent.error = worst.state, worst.error
  save(run, parent)
  derive_state(run, parent)
end

-- Starts pending items, up to `max_parallel` at a time.
local function start_items(run, parent)
  while parent.live < parent.max_parallel and parent.cursor < parent.total do
    local id = item_id(parent, parent.cursor)
    local item = load_step(run, id) or {id = id, attempts = 0, state = 'pending'}
    if item.state == 'pending' then
      item.parent, item.index, item.after, item.error = parent.id, parent.cursor, parent.task, nil
      assign_skill(item, parent.target)
      send(run, item)
      parent.live = parent.live + 1
    end
    parent.cursor = parent.cursor + 1
  end
  if parent.live == 0 then return conclude(run, parent) end
  save(run, parent)
end

-- Goes through the items from the first: at the start, or after a person has changed one.
local function restart_items(run, parent)
  parent.state, parent.error, parent.cursor, parent.live = 'running', nil, 0, 0
  for _, step in ipairs(all_steps(run)) do
    if step.parent == parent.id and LIVE[step.state] then parent.live = parent.live + 1 end
  end
  if run_state(run) ~= 'running' then set_state(run, 'running') end
  start_items(run, parent)
end

local function item_ended(run, item, was_live)
  local parent = load_step(run, item.parent)
  if not was_live then return restart_items(run, parent) end
  parent.live = parent.live - 1
  start_items(run, parent)
end
