-- uses: steps runs fan_out
-- Starts a run again, as runs/retry/retry.py decided.
-- In: change, request, resets [{id, edits, needs_force}], drop_outputs [step], unconfirm; and a
--   transition, or the `parent` whose items go again while their siblings still run.
-- Out: "done" or "changed".

local run = args.change.run
-- A sibling may end at this very moment, which changes the run's state but not these items.
if args.parent and run_state(run) ~= 'cancelled' then args.change.state = run_state(run) end
local refusal = check_revision(args.change)
if refusal then return answer(refusal) end

for _, reset in ipairs(args.resets) do
  local step = load_step(run, reset.id) or {id = reset.id, attempts = 0}
  release(run, step)
  if step.state == 'succeeded' then
    step.generation, step.approved, step.total = (step.generation or 0) + 1, nil, nil
  end
  step.state, step.token, step.error, step.meta = 'pending', nil, nil, nil
  step.edits, step.needs_force = reset.edits, reset.needs_force
  save(run, step)
  redis.call('HDEL', key.items(run), 'output:' .. step.id, 'values:' .. step.id)
end
for _, id in ipairs(args.drop_outputs) do
  redis.call('HDEL', key.run(run), 'output:' .. id, 'values:' .. id)
end

if args.unconfirm then redis.call('HDEL', key.run(run), 'confirmed') end
redis.call('HSET', key.run(run), 'ask', args.request)
if args.parent then
  restart_items(run, load_step(run, args.parent))
else
  apply_transition(run, args.transition)
end
return answer('done')
