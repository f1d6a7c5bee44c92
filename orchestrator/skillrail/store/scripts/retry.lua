-- uses: flow
-- Starts steps again, as runs/retry/retry.py decided.
-- In: change, request, transition, resets [{id, edits, needs_force, target, starts_now,
--   is_dropped}], drop_outputs [step], unconfirm, force; in_place, if other steps may be moving meanwhile.
-- Out: "done" or "changed".

local run = args.change.run
-- A sibling may end at this very moment, which changes the run's state but not these steps.
if args.in_place and run_state(run) ~= 'cancelled' then args.change.state = run_state(run) end
local refusal = check_revision(args.change, is_stale(run, nil, args.transition))
if refusal then return answer(refusal) end

local started = {}
for _, reset in ipairs(args.resets) do
  local step = load_step(run, reset.id) or {id = reset.id, attempts = 0}
  local was = step.state
  release(run, step)
  if was == 'succeeded' or was == 'undone' then
    step.generation, step.approved, step.total = (step.generation or 0) + 1, nil, nil
  end
  clear_attempt(step)
  if args.force and step.idempotent == false then clear_doubt(step) end
  step.state, step.meta, step.edits, step.needs_force = 'pending', nil, reset.edits, reset.needs_force
  if step.members then step.outputs_revision = (step.outputs_revision or 0) + 1 end
  if reset.target then assign_skill(step, reset.target) end
  if reset.starts_now then
    send(run, step)
    table.insert(started, {step, was})
  elseif reset.is_dropped then
    set_field(key.steps(run), step.id, nil)
  else
    save(run, step)
  end
  redis.call('HDEL', key.items(run), 'output:' .. step.id, 'values:' .. step.id)
end
for _, id in ipairs(args.drop_outputs) do
  for _, kind in ipairs({'output:', 'values:'}) do set_result(run, string.find(id, ']/', 1, true), kind .. id, nil) end
end

if args.unconfirm then set_run_field(run, 'confirmed', nil) end
set_run_field(run, 'fault', nil)
set_run_field(run, 'ask', args.request)
change_basis(run)
for _, one in ipairs(started) do moved(run, unpack(one)) end
apply_transition(run, nil, args.transition)
return answer('done')
