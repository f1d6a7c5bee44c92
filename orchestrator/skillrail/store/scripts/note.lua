-- uses: steps
-- Stores an attempt's progress or a line of its log.
-- In: run, step, token, and progress or line. Out: whether the attempt should go on.

local step = holder(args.run, args.step, args.token)
if not step then return answer(false) end
if args.line then redis.call('RPUSH', key.log(args.run), args.line) end
if args.progress and step.state == 'running' then
  step.progress = args.progress
  save(args.run, step)
end
return answer(step.state ~= 'cancelled')
