-- uses: steps
-- Begins or ends a checkpoint.
-- In: lease, name; `begin`, or the result (with neither, the checkpoint counts as not begun).
-- Out: {result} for one that is remembered, {} to go ahead, false to stop.

local step = check_fence(args.lease)
if not step or (args.begin and is_told_to_stop(step)) then return answer(false) end
local checkpoints, name = key.checkpoints(args.lease.run, step.id), args.name

if args.begin then
  local result = redis.call('HGET', checkpoints, name)
  if result and result ~= '' then return answer({result = result}) end
  redis.call('HSET', checkpoints, name, '')
  step.has_checkpoints = true
  save_quietly(args.lease.run, step)
elseif args.result then
  redis.call('HSET', checkpoints, name, args.result)
  step.checkpointed = true
  save(args.lease.run, step)
else
  redis.call('HDEL', checkpoints, name)
end
return answer({})
