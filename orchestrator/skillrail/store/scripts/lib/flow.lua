-- uses: steps runs waits graph items undo versions
-- What follows from a step's move: for its siblings, for the steps around it and for the run.

function moved(run, step, was)
  local ending, item = ending_over(run, step.id)
  if ending then
    if step.undoes and LIVE[step.state] then return set_under_way(run, item, {state = 'running'}) end
    return wind_down(run, item, ending)
  end
  if step.parent then return item_moved(run, step, was) end
  derive_state(run, item_around(run, step.id), step)
end

-- Whoever comes second finds the step started, so a join starts once.
local function start(run, target, after, not_before)
  local step = load_step(run, target.id) or {id = target.id, attempts = 0, state = 'pending'}
  if step.state ~= 'pending' and (step.id ~= PLANNING or UNDER_WAY[step.state]) then return end
  assign_skill(step, target)
  step.after, step.error, step.gathering = after, nil, nil
  if not_before then suspend(run, step, 'start', not_before) else send(run, step) end
  return step
end

local function store_plan(run, transition)
  set_run_field(run, 'plan', transition.plan)
  set_run_field(run, 'members', transition.members)
  hold_versions(run, transition.versions)
  raise_revision(run, nil)
  set_state(run, 'queued', nil, transition.skills)
end

local succeed

-- Applies a `Transition` from engine/transition.py. `step` is the one that has just ended, if any.
local function apply_transition(run, item, transition, step)
  if transition.plan then store_plan(run, transition) end
  local ending, ending_item = ending_over(run, item and item.id .. '/' or '')
  if ending then return wind_down(run, ending_item, ending) end

  for _, id in ipairs(transition.skip) do set_result(run, item, 'output:' .. id, '') end
  if transition.undo then
    return undo_after_failure(run, transition.undo, transition.error, item and item.id .. '/' or '')
  end
  local not_before = not (step or item) and tonumber(run_field(run, 'start_at'))
  local after, started = (step or item or {}).task, nil
  for _, target in ipairs(transition.start) do started = start(run, target, after, not_before) or started end

  if transition.error then set_own_field(run, item, 'fault', transition.error) end
  if not transition.output then return derive_state(run, item, started or step) end
  if not item then
    set_run_field(run, 'output', transition.output)
    set_state(run, 'succeeded')
  elseif item.open then
    succeed(run, item, {output = transition.output})
  end
end

-- Stores a step's result and applies the transition that follows from it.
function succeed(run, step, result, transition)
  local was, item = step.state, item_around(run, step.id)
  release(run, step)
  note_effect(step)
  clear_attempt(step)
  clear_doubt(step)
  step.state, step.meta, step.reads = 'succeeded', result.meta, result.reads
  if step.has_checkpoints or step.checkpointed then redis.call('DEL', key.checkpoints(run, step.id)) end
  step.has_checkpoints, step.checkpointed, step.signal, step.queued_at, step.after = nil, nil, nil, nil, nil
  if result.undo then store_undo(run, step, result.undo) end
  save(run, step)
  local is_apart = item or step.parent or step.undoes
  if result.output then set_result(run, is_apart, 'output:' .. step.id, result.output) end
  if result.values then set_result(run, is_apart, 'values:' .. step.id, result.values) end
  if step.undoes then mark_undone(run, step.undoes) elseif not step.parent then raise_revision(run, item) end

  if was == 'cancelled' then return end
  if step.next then
    step = load_step(run, step.next)
    send(run, step)
  end
  if transition then apply_transition(run, item, transition, step) else moved(run, step, was) end
end
