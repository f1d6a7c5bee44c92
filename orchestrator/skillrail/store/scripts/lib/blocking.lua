-- uses: steps
-- Sets a queued step aside until a worker can take it; see unblock.lua.

local function block(run, step)
  release(run, step)
  step.passed = true
  save_quietly(run, step) -- a person may be upgrading it
  redis.call('ZADD', key.blocked(need_of(step)), now, ref_of(run, step))
  redis.call('SADD', key.needs, need_of(step))
end
