-- uses: removal
-- Deletes an ended run, with its cached results, and makes the files that only it holds due.
-- In: run, remember_ms (how long its idempotency key stays barred).
-- Out: false if the run has not ended.

local run = args.run
local state = run_state(run)
if state and not ENDED[state] then return answer(false) end
redis.call('ZREM', key.finished_of(run), run)
local submit_key = remove_run(run, true)
if submit_key then redis.call('SET', key.batched(submit_key), 'deleted', 'PX', args.remember_ms) end
return answer(true)
