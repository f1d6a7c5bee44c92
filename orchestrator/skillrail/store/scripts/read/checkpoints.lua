-- In: run, step. Out: "IDEMPOTENCY_KEY NAME" -> whether it has a result.

local checkpoints = hash(key.checkpoints(args.run, args.step))
for name, result in pairs(checkpoints) do checkpoints[name] = result ~= '' end
return answer(checkpoints)
