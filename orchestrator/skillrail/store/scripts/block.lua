-- uses: steps
-- Sets a queued step aside until a worker has its skill; see unblock.lua.
-- In: run, step, skill, version.

local run = args.run
local step = load_step(run, args.step)
if step and step.state == 'queued' and step.skill == args.skill and step.version == args.version then
  release(run, step)
  step.passed = true
  save_quietly(run, step) -- a person may be upgrading it
  redis.call('ZADD', key.blocked(need_of(step)), now, ref_of(run, step))
  redis.call('SADD', key.needs, need_of(step))
end
return answer(true)
