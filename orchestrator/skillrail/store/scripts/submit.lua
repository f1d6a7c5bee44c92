-- uses: flow
-- Creates a run, unless its id or its idempotency key has one.
-- In: run, request, transition, key (see `StoredKey`), index, fields (priority, owner, notify),
--   and until_ms or for_ms to start later.
--   With no transition, it only looks the key up.
-- Out: the run's id; "key_reused"; "deleted"; or "purged" for a batch's key whose run has been purged.

local run, given = args.run, args.key or {}
if redis.call('EXISTS', key.run(run)) == 1 then return answer(run) end

local function run_under(name) return redis.call('GET', key.submitted(name)) end

local submit_key = given.callers or given.shared
local first = submit_key and (run_under(own(submit_key)) or run_under(submit_key))
if given.callers and not first then
  -- A key that was stored before keys had owners is everyone's until its run is purged.
  first = run_under(given.shared)
  if first and redis.call('HEXISTS', key.run(first), 'owns_key') == 1 then first = nil end
end
if first and redis.call('HGET', key.run(first), 'fingerprint') ~= given.fingerprint then
  return answer('key_reused')
end
if submit_key and not first and redis.call('GET', key.batched(own(submit_key))) == 'deleted' then
  return answer('deleted')
end
local memory = given.remember_ms and key.batched(own(submit_key))
if memory and not first and redis.call('GET', memory) == given.fingerprint then first = 'purged' end
if not (first or args.transition) then return answer(false) end
if memory then redis.call('SET', memory, given.fingerprint, 'PX', given.remember_ms) end
if first then return answer(first) end

-- With microseconds, so that runs list in the order in which they came.
local created = string.format('%s%03d.%03d', clock[1], math.floor(clock[2] / 1000), clock[2] % 1000)
start_hash(key.run(run))
start_hash(key.steps(run))
set_run_field(run, 'ask', args.request)
set_run_field(run, 'created', created)
if project ~= '' then set_run_field(run, 'project', project) end
local start_at = args.until_ms or args.for_ms and now + args.for_ms
if start_at then set_run_field(run, 'start_at', string.format('%.0f', start_at)) end
for name, value in pairs(args.fields) do set_run_field(run, name, value) end
add_to_index(run, args.index, created)
if not stored_format then redis.call('SET', key.migrated, 'all') end
raise_format()
if submit_key then
  submit_key = own(submit_key)
  redis.call('SET', key.submitted(submit_key), run)
  set_run_field(run, 'key', submit_key)
  set_run_field(run, 'owns_key', 1)
  set_run_field(run, 'fingerprint', given.fingerprint)
end
local origin = given.origin
if origin and run_state(origin.run) then
  redis.call('SADD', key.links(origin.run), 'run ' .. run)
  if origin.history then add_to_history(origin.run, origin.history) end
end
apply_transition(run, nil, args.transition)
return answer(run)
