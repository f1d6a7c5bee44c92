-- uses: steps runs
-- Lets a waiting step run, with exactly the input whose digest is `approved`.
-- In: change, step, approved, edits; `confirmed` if that also settles the run's later effects.
-- Out: "done" or "changed".

local refusal = check_revision(args.change)
if refusal then return answer(refusal) end

local run = args.change.run
local step = load_step(run, args.step)
step.approved, step.edits = args.approved, args.edits
if args.confirmed then redis.call('HSET', key.run(run), 'confirmed', args.confirmed) end
set_state(run, 'queued')
send(run, step)
return answer('done')
