-- uses: steps
-- Sets a queued step aside until a worker has its skill; see unblock.lua.
-- In: run, step, skill, version.

local run = args.run
local step = load_step(run, args.step)
if step and step.state == 'queued' and step.skill == args.skill and step.version == args.version then
  release(run, step)
  step.passed = true
  -- Not `save`: a new revision would refuse a person who upgrades the step at this moment.
  redis.call('HSET', key.steps(run), step.id, cjson.encode(step))
  redis.call('ZADD', key.blocked(need_of(step)), now, ref_of(run, step))
  redis.call('SADD', key.needs, need_of(step))
end
return answer(true)
