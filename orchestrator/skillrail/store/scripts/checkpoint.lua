-- uses: steps
-- Begins or ends a checkpoint.
-- In: run, step, token, name; `begin`, or the result (none takes the mark back).
-- Out: {result} for one that is remembered, {} to go ahead, false to stop.

local step = holder(args.run, args.step, args.token)
if not step or (args.begin and step.state == 'cancelled') then return answer(false) end
local checkpoints, name = key.checkpoints(args.run, step.id), args.name

if args.begin then
  local result = redis.call('HGET', checkpoints, name)
  if result and result ~= '' then return answer({result = result}) end
  redis.call('HSET', checkpoints, name, '')
elseif args.result then
  redis.call('HSET', checkpoints, name, args.result)
  step.checkpointed = true
  save(args.run, step)
else
  redis.call('HDEL', checkpoints, name)
end
return answer({})
