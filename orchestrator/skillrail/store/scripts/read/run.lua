-- uses: records
-- In: run. Out: the run's fields, steps, items and history, or false.

local run = {id = args.run, fields = hash(key.run(args.run))}
if not run.fields.state then return answer(false) end
run.steps, run.history = all_steps(args.run), redis.call('LRANGE', key.history(args.run), 0, -1)
for _, step in ipairs(run.steps) do
  if step.parent or step.undoes or step.skill == '' then run.items = run.items or hash(key.items(args.run)) end
end
return answer(run)
