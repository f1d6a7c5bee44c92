-- uses: steps runs
-- Lets a waiting step run, with exactly the input whose digest is `approved`.
-- In: run, change, step, approved, edits; `confirmed` if that also settles the run's later effects.
-- Out: "done" or "changed".

local refusal = overtaken(args.run, args.change)
if refusal then return answer(refusal) end

local step = load_step(args.run, args.step)
step.approved, step.edits = args.approved, args.edits
if args.confirmed then redis.call('HSET', key.run(args.run), 'confirmed', args.confirmed) end
set_state(args.run, 'queued')
send(args.run, step)
return answer('done')
