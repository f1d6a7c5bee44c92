-- uses: steps
-- Sets a queued step aside for a worker that has its skill; see offer.lua.
-- In: run, step, skill, version.

local run = args.run
local step = load_step(run, args.step)
if step and step.state == 'queued' and step.skill == args.skill and step.version == args.version then
  release(run, step)
  step.passed = true
  -- With the same revision, or it would turn away a person who upgrades the step at this moment.
  redis.call('HSET', key.steps(run), step.id, cjson.encode(step))
  redis.call('ZADD', key.passed(need_of(step)), now, ref_of(run, step))
  redis.call('SADD', key.needs, need_of(step))
end
return answer(true)
