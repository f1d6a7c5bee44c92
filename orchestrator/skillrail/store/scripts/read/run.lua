-- uses: records
-- In: run; `states`, if it is wanted only in one of those.
-- Out: the run's fields, steps, items and history; true if it is in another state; or false.

local run = {id = args.run, fields = hash(key.run(args.run))}
if not run.fields.state then return answer(false) end
if args.states and not args.states[run.fields.state] then return answer(true) end
run.steps = all_steps(args.run)
run.history = run.fields.has_history and redis.call('LRANGE', key.history(args.run), 0, -1)
for _, step in ipairs(run.steps) do
  if step.parent or step.undoes or step.skill == '' then run.items = run.items or hash(key.items(args.run)) end
end
return answer(run)
