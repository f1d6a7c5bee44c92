-- uses: flow
-- Lets a waiting step run, with exactly the input whose digest is `approved`.
-- In: change, step, approved, edits; `confirmed` if that also settles the run's later effects, and
--   `others`, the steps that waited for nothing else.
-- Out: "done" or "changed".

local refusal = check_revision(args.change)
if refusal then return answer(refusal) end

local run = args.change.run
if args.confirmed then set_run_field(run, 'confirmed', args.confirmed) end
for _, id in ipairs({args.step, unpack(args.others)}) do
  local step = load_step(run, id)
  if id == args.step then step.approved, step.edits = args.approved, args.edits end
  wake(run, step)
  moved(run, step, 'waiting')
end
return answer('done')
