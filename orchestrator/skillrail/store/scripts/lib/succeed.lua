-- Stores a step's result and applies the transition that follows from it.

local function succeed(run, step, result, transition)
  local was = step.state
  release(run, step)
  note_effect(step)
  step.state, step.error, step.progress, step.token = 'succeeded', nil, nil, nil
  step.meta, step.reads, step.checkpointed = result.meta, result.reads, nil
  save(run, step)
  local context = step.parent and key.items(run) or key.run(run)
  if result.output then redis.call('HSET', context, 'output:' .. step.id, result.output) end
  if result.values then redis.call('HSET', context, 'values:' .. step.id, result.values) end
  redis.call('DEL', key.checkpoints(run, step.id))
  if not step.parent then raise_revision(run) end

  if was == 'cancelled' then return end
  if step.parent then return item_ended(run, step, LIVE[was]) end
  if was == 'dead_lettered' then set_state(run, 'running') end
  apply_transition(run, transition, step)
end
