-- uses: steps runs fan_out
-- Starts a run again, as retrying.py worked out.
-- In: run, change, ask, resets [{id, edits, needs_force}], forget [step], asks_again; and a move,
--   or the `parent` whose items go again while their siblings still run.
-- Out: "done" or "changed".

local run = args.run
-- A sibling may end at this very moment, which changes the run's state but not these items.
if args.parent and run_state(run) ~= 'cancelled' then args.change.state = run_state(run) end
local refusal = overtaken(run, args.change)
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
for _, id in ipairs(args.forget) do
  redis.call('HDEL', key.run(run), 'output:' .. id, 'values:' .. id)
end

if args.asks_again then redis.call('HDEL', key.run(run), 'confirmed') end
redis.call('HSET', key.run(run), 'ask', args.ask)
if args.parent then
  fan_out(run, load_step(run, args.parent))
else
  move_on(run, args.move)
end
return answer('done')
