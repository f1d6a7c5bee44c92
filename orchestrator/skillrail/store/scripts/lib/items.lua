-- A `for_each` step is claimed twice: to fan out into items, and to gather their outputs. Between
-- the two it is `open`, and has the state of its items. It keeps a tally of them, so that one
-- item's move costs the same however many there are.

-- The step has the first of these that an item is in.
local STATE_BY_ITEMS = {'running', 'dead_lettered', 'waiting', 'sleeping', 'failed'}

local function item_id(parent, index) return parent.id .. '[' .. index .. ']' end

local function count_item(parent, state, index, change)
  state = (state == 'cancelled' or state == 'undone') and 'failed' or phase_of(state)
  parent.tally[state] = (parent.tally[state] or 0) + change
  -- The first item in a state lends its error.
  if change > 0 then parent.first[state] = math.min(parent.first[state] or index, index) end
end

-- Goes through the items from the first: at the start, or after a person has changed one.
local function recount(run, parent)
  parent.tally, parent.first, parent.cursor = {running = 0, sleeping = 0}, {}, 0
  for index = 0, parent.total - 1 do
    local item = load_step(run, item_id(parent, index))
    if item then count_item(parent, item.state, index, 1) end
  end
end

-- Starts pending items, up to `max_parallel` at a time. With none left, the step gathers.
local function start_items(run, parent)
  local tally, was = parent.tally, parent.state
  while tally.running + tally.sleeping < parent.max_parallel and parent.cursor < parent.total do
    local id = item_id(parent, parent.cursor)
    local item = load_step(run, id) or {id = id, attempts = 0, state = 'pending'}
    if item.state == 'pending' then
      item.parent, item.index, item.after, item.error = parent.id, parent.cursor, parent.task, nil
      assign_skill(item, parent.target)
      send(run, item)
      tally.running = tally.running + 1
    end
    parent.cursor = parent.cursor + 1
  end

  local state = first_of(STATE_BY_ITEMS, function(state) return (tally[state] or 0) > 0 end)
  if state then
    local blamed = STOPPED[state] and load_step(run, item_id(parent, parent.first[state]))
    parent.state, parent.error = state, blamed and blamed.error or nil
    save(run, parent)
  else
    parent.open, parent.gathering, parent.error, parent.idempotent, parent.tries = nil, true, nil, true, 0
    send(run, parent)
  end
  if not (LIVE[was] and LIVE[parent.state]) then moved(run, parent, was) end
end

local function item_moved(run, item, was)
  local parent = load_step(run, item.parent)
  if not parent.open then return end -- a retry is about to fan it out again
  if STOPPED[was] or not parent.tally then
    recount(run, parent)
  else
    count_item(parent, was, item.index, -1)
    count_item(parent, item.state, item.index, 1)
  end
  start_items(run, parent)
end
