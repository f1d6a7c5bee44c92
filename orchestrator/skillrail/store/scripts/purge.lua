-- uses: steps runs
-- Deletes the runs that ended more than a retention period ago.
-- In: retention_ms, batch. Out: how many.

local function due(finished)
  return redis.call('ZRANGEBYSCORE', finished, 0, now - args.retention_ms, 'LIMIT', 0, args.batch)
end

local finished = own(key.finished)
local old = due(finished)
if #old == 0 and project ~= '' then finished, old = key.finished, due(key.finished) end
for _, run in ipairs(old) do
  local state, skills, submit_key = unpack(redis.call('HMGET', key.run(run), 'state', 'skills', 'key'))
  for _, step in ipairs(redis.call('HKEYS', key.steps(run))) do
    redis.call('UNLINK', key.checkpoints(run, step))
  end
  redis.call('UNLINK', key.run(run), key.steps(run), key.items(run), key.log(run), key.signals(run))
  redis.call('ZREM', finished, run)
  if state then unindex(run, state, skills) end
  if submit_key then redis.call('DEL', key.submitted(submit_key)) end
end
return answer(#old)
