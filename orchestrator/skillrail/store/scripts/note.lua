-- uses: steps
-- Stores an attempt's progress or a line of its log.
-- In: lease, and progress or line. Out: whether the attempt should go on.

local step = check_fence(args.lease)
if not step then return answer(false) end
if args.line then redis.call('RPUSH', key.log(args.lease.run), args.line) end
if args.progress and step.state == 'running' then
  step.progress = args.progress
  save(args.lease.run, step)
end
return answer(not is_told_to_stop(step))
