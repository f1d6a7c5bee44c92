-- Taking steps back.
--
-- When a step that has an undo succeeds, its undo step is stored as `pending`, with its input and
-- a sequence number. A cancel or a failure then gives the run, or an item, an `ending`: the state
-- and error to end with, and the `scopes` that the ids of the steps to undo start with. From then
-- on no transition is applied, and `wind_down` decides what happens.

local function undo_id(step, number) return step.id .. ':undo' .. (number > 1 and number or '') end

local function store_undo(run, step, undo)
  local last = step.undos and load_step(run, undo_id(step, step.undos))
  -- A step that was done twice is undone twice, unless doing it again changed nothing.
  local is_same = last and last.state == 'pending' and step.idempotent == true and last.input == undo.input
  if not is_same then step.undos = (step.undos or 0) + 1 end
  local record = {id = undo_id(step, step.undos), state = 'pending', attempts = 0, undoes = step.id}
  record.input, record.sequence = undo.input, count_up(run, 'sequence')
  assign_skill(record, undo.target)
  save(run, record)
end

local function mark_undone(run, id)
  for _, around in ipairs({id, unpack(groups_around(id))}) do
    local step = load_step(run, around)
    if step.state == 'succeeded' then
      step.state, step.applied, step.needs_force = 'undone', nil, nil
      save(run, step)
    end
  end
end

local function ending_of(run, item)
  local stored = own_field(run, item, 'ending')
  return stored and cjson.decode(stored)
end

-- The outermost ending that covers a step or a scope, and the item that has it.
local function ending_over(run, id)
  local ending = ending_of(run, nil)
  if ending then return ending end
  for _, around in ipairs(groups_around(id)) do
    local item = around:sub(-1) == ']' and load_step(run, around)
    if item and item.ending then return ending_of(run, item), item end
  end
end

local function is_in_scope(ending, id)
  for scope in pairs(ending.scopes) do
    if id:sub(1, #scope) == scope then return true end
  end
end

local function is_in_doubt(step)
  return (step.in_doubt or step.checkpointed) and step.state ~= 'succeeded' and step.state ~= 'undone'
end

local function doubt_about(step)
  return problem_of(
    'OUTCOME_UNKNOWN',
    'Step ' .. step.id .. ' may or may not have taken effect, so nothing is undone yet.',
    'Check, then resolve it as done or as not applied. '
      .. (step.has_undo and 'Or cancel the run with no undo.' or 'Or discard it, to undo the others.'),
    {resolve = {step = step.id}}
  )
end

local function steps_inside(run, item)
  if not item then return all_steps(run) end
  local steps = {}
  local function add(id)
    local step = load_step(run, id)
    if not step then return end
    table.insert(steps, step)
    for number = 1, step.undos or 0 do add(undo_id(step, number)) end
    for index = 0, (step.total or 0) - 1 do add(id .. '[' .. index .. ']') end
    for member in string.gmatch(step.members or '', '%S+') do add(member) end
  end
  for _, id in ipairs(members_of(run, item)) do add(id) end
  return steps
end

-- Stops a step that would only wait. One that is in doubt must be settled instead.
local function retire(run, step, ending)
  local state = step.state
  if step.open then
    if not UNDER_WAY[state] then return end
    stop(run, step, ending.failed[step.id] and 'failed')
  elseif step.undoes and state == 'cancelled' and is_in_scope(ending, step.id) then
    step.state, step.next = 'pending', nil -- a cancel with no undo had called it off
    if is_in_doubt(step) then settle_doubt(run, step) else save(run, step) end
  elseif step.undoes or state == 'queued' or state == 'running' or state == 'dead_lettered' then
    return
  elseif state == 'retrying' or step.line then
    if not is_in_doubt(step) then stop(run, step) end
  elseif step.has_undo and is_in_doubt(step) and is_in_scope(ending, step.id) then
    release(run, step)
    step.error = doubt_about(step)
    settle_doubt(run, step)
    if step.state == 'dead_lettered' and args.alert then queue_alert(run, step) end
  elseif UNDER_WAY[state] then
    stop(run, step)
  end
end

-- Links the undo steps, newest first, and starts the first.
local function start_undos(run, steps, ending)
  local undos = {}
  for _, step in ipairs(steps) do
    if step.undoes and step.state == 'pending' and is_in_scope(ending, step.id) then
      table.insert(undos, step)
    end
  end
  table.sort(undos, function(a, b) return a.sequence > b.sequence end)
  for place, undo in ipairs(undos) do
    undo.next, undo.is_wanted = undos[place + 1] and undos[place + 1].id, true
    save(run, undo)
  end
  if undos[1] then send(run, undos[1]) end
  return undos[1]
end

-- Waits for the live steps, then for those in doubt to be settled, then undoes, and then ends.
local function wind_down(run, item, ending)
  local steps, found = steps_inside(run, item), {}
  for _, step in ipairs(steps) do
    if step.ending then -- an item that was being undone by itself
      for scope in pairs(ending_of(run, step).scopes) do ending.scopes[scope] = true end
      set_own_field(run, step, 'ending', nil)
    end
  end
  set_own_field(run, item, 'ending', cjson.encode(ending))
  if item and not item.open then return end -- a retry is about to open it again
  for _, step in ipairs(steps) do
    retire(run, step, ending)
    -- Even if it is safe to repeat, a retry might do now what it had not done, only to undo it.
    if step.state == 'dead_lettered' and step.has_undo and is_in_doubt(step) and not step.needs_force then
      step.needs_force = true
      save(run, step)
    end
    found[phase_of(step.state)] = found[phase_of(step.state)] or step
  end

  local dead = found.dead_lettered
  local live = found.running or not (dead or found.sleeping) and start_undos(run, steps, ending)
  if live then return set_under_way(run, item, {state = 'running'}) end
  if dead then
    return set_own_state(run, item, 'dead_lettered', dead.undoes and dead.error or doubt_about(dead))
  end
  if found.sleeping then return set_own_state(run, item, 'sleeping') end
  set_own_field(run, item, 'ending', nil)
  set_own_state(run, item, ending.state, ending.error)
end

-- For a failure under `on_failure: undo`, at the step or in the item `id`.
local function undo_after_failure(run, scope, problem, id)
  local ending, item = ending_over(run, scope)
  if not ending then
    ending, item = {state = 'failed', error = problem, scopes = {}, failed = {}}, item_around(run, scope)
  end
  ending.scopes[scope] = true
  for _, around in ipairs(groups_around(id)) do ending.failed[around] = true end
  wind_down(run, item, ending)
end

local function has_work_to_undo(steps)
  for _, step in ipairs(steps) do
    if step.undoes and step.state ~= 'succeeded' then return true end
    if step.has_undo and (step.state == 'running' or is_in_doubt(step)) then return true end
  end
end

-- Ends the run, once it has been undone if `undo` says so. A running step is told to stop, and
-- keeps its token, so that a result on its way is still recorded.
local function cancel_run(run, problem, undo, lease_ms)
  local steps = all_steps(run)
  undo = undo and has_work_to_undo(steps)
  for _, step in ipairs(steps) do
    local is_dead_in_doubt = step.state == 'dead_lettered' and is_in_doubt(step)
    local is_settling = step.has_undo and (step.reconciling or is_dead_in_doubt)
    local is_executing = step.state == 'running' and step.token
    if UNDER_WAY[step.state] and not (undo and (step.undoes or is_settling)) then
      if is_executing then expect_stop(run, step, lease_ms) end
      if is_executing and undo then -- how it ends decides whether it is undone
        step.stopping = true
        save(run, step)
      else
        if is_executing then
          note_doubt(step)
          step.unproven = step.process and UNPROVABLE
        end
        if not undo then step.ending, step.is_wanted = nil, nil end
        stop(run, step)
      end
    elseif step.is_wanted and step.state == 'pending' and not undo then
      step.is_wanted = nil
      save(run, step)
    end
  end
  if undo then
    local ending = ending_of(run, nil) or {state = 'cancelled', error = problem, failed = {}}
    ending.scopes = {[''] = true}
    return wind_down(run, nil, ending)
  end
  set_own_field(run, nil, 'ending', nil)
  set_state(run, 'cancelled', problem)
end
