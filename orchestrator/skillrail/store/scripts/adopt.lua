-- uses: flow
-- Makes a run the caller's project's, with its queued, held and sleeping steps.
-- In: run.

local run = args.run
local finished = redis.call('ZSCORE', key.finished_of(run), run)
redis.call('ZREM', key.finished_of(run), run)
local sleepers = key.sleepers_of(run)
set_run_field(run, 'project', project)
local versions = run_field(run, 'versions')
if versions then hold_versions(run, string.match(versions, '%[.*')) end
if finished then redis.call('ZADD', key.finished_of(run), finished, run) end
for _, step in ipairs(all_steps(run)) do
  if step.state == 'queued' or step.line then
    local was = step.state
    release(run, step)
    send(run, step)
    if was == 'sleeping' then moved(run, step, was) end
  elseif redis.call('ZREM', sleepers, ref_of(run, step)) == 1 then
    redis.call('ZADD', key.sleepers_of(run), step.due_at or '+inf', ref_of(run, step))
  end
end
return answer(true)
