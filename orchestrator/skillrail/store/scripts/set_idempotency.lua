-- uses: steps
-- Records, before an attempt calls its skill, how safe the worker's config makes it to repeat.
-- In: run, step, token, idempotent. Out: whether the attempt still holds the step.

local step = holder(args.run, args.step, args.token)
if not step or step.state ~= 'running' then return answer(false) end
step.idempotent = args.idempotent
save(args.run, step)
return answer(true)
