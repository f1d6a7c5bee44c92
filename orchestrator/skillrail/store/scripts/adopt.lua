-- uses: steps
-- Makes a run the caller's project's, with the steps that it has queued.
-- In: run.

local run = args.run
local finished = redis.call('ZSCORE', key.finished_of(run), run)
redis.call('ZREM', key.finished_of(run), run)
redis.call('HSET', key.run(run), 'project', project)
if finished then redis.call('ZADD', key.finished_of(run), finished, run) end
for _, step in ipairs(all_steps(run)) do
  if step.state == 'queued' then
    release(run, step)
    send(run, step)
  end
end
return answer(true)
