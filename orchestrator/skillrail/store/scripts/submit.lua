-- uses: steps runs
-- Creates a run, unless its id or its idempotency key has one.
-- In: run, ask, move; key and fingerprint if it has a key, and callers_key unless that is a
--   schedule's or an alert's; remember_ms for a batch's. Out: the run's id, "key_reused", or "done"
--   for a batch's key whose run has been forgotten.
-- With no move, it only looks the key up.

local run = args.run
if redis.call('EXISTS', key.run(run)) == 1 then return answer(run) end

local function run_under(name) return redis.call('GET', key.submitted(name)) end

local submit_key = args.callers_key or args.key
local first = submit_key and (run_under(own(submit_key)) or run_under(submit_key))
if args.callers_key and not first then
  -- A key that was stored before keys had owners is everyone's until its run is forgotten.
  first = run_under(args.key)
  if first and redis.call('HEXISTS', key.run(first), 'owns_key') == 1 then first = nil end
end
if first and redis.call('HGET', key.run(first), 'fingerprint') ~= args.fingerprint then
  return answer('key_reused')
end
local memory = args.remember_ms and key.batched(own(submit_key))
if memory and not first and redis.call('GET', memory) == args.fingerprint then first = 'done' end
if not (first or args.move) then return answer(false) end
if memory then redis.call('SET', memory, args.fingerprint, 'PX', args.remember_ms) end
if first then return answer(first) end

-- With microseconds, so that runs list in the order in which they came.
local created = string.format('%s%03d.%03d', clock[1], math.floor(clock[2] / 1000), clock[2] % 1000)
redis.call('HSET', key.run(run), 'ask', args.ask, 'created', created)
if project ~= '' then redis.call('HSET', key.run(run), 'project', project) end
if not stored_format then redis.call('SET', key.format, FORMAT) end
if submit_key then
  submit_key = own(submit_key)
  redis.call('SET', key.submitted(submit_key), run)
  redis.call('HSET', key.run(run), 'key', submit_key, 'owns_key', 1, 'fingerprint', args.fingerprint)
end
move_on(run, args.move)
return answer(run)
