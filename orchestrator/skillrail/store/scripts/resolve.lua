-- uses: steps runs fan_out succeed
-- Records, on a person's word, that a dead-lettered step took effect.
-- In: run, change, step, result {output, meta, move}. Out: "done" or "changed".

local refusal = overtaken(args.run, args.change)
if refusal then return answer(refusal) end
succeed(args.run, load_step(args.run, args.step), args.result)
return answer('done')
