-- uses: steps
-- In: run. Out: the run's fields, steps, items and history, or false.

local fields = hash(key.run(args.run))
if not fields.state then return answer(false) end
return answer({
  id = args.run, fields = fields, steps = all_steps(args.run), items = hash(key.items(args.run)),
  history = redis.call('LRANGE', key.history(args.run), 0, -1),
})
