-- uses: steps
-- Records, before an attempt calls its skill, how safe the worker's config makes it to repeat.
-- In: lease, idempotent. Out: whether the attempt still holds the step.

local step = check_fence(args.lease, 'running')
if not step then return answer(false) end
step.idempotent = args.idempotent
save(args.lease.run, step)
return answer(true)
