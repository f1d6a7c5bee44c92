-- uses: blocking
-- Sets a queued step aside until a worker has its skill; see unblock.lua.
-- In: run, step, skill, version.

local run = args.run
local step = load_step(run, args.step)
if step and step.state == 'queued' and step.skill == args.skill and step.version == args.version then
  block(run, step)
end
return answer(true)
