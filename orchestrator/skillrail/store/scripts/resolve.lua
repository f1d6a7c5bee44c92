-- uses: steps runs fan_out succeed
-- Records, because a person says so, that a dead-lettered step took effect.
-- In: change, step, result {output, meta}, transition. Out: "done" or "changed".

local refusal = check_revision(args.change, args.transition)
if refusal then return answer(refusal) end
succeed(args.change.run, load_step(args.change.run, args.step), args.result, args.transition)
return answer('done')
