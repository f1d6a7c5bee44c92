-- uses: steps runs index versions
-- Removes an ended run. Returns the name of its idempotency key, if it had one.

local function remove_run(run, at_once)
  local state, skills, owner, submit_key, versions =
    unpack(redis.call('HMGET', key.run(run), 'state', 'skills', 'owner', 'key', 'versions'))
  if versions then count_holder(versions, -1) end
  for _, step in ipairs(redis.call('HKEYS', key.steps(run))) do
    redis.call('UNLINK', key.checkpoints(run, step))
  end
  unlink(run, at_once)
  redis.call('UNLINK', key.run(run), key.steps(run), key.items(run), key.log(run), key.signals(run),
    key.history(run), key.text(run), key.stopping(run))
  if state then unindex(run, state, (skills or '') .. ' ' .. (owner or '')) end
  if submit_key then redis.call('DEL', key.submitted(submit_key)) end
  return submit_key
end
