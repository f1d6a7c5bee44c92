-- uses: limits
-- Stores an attempt's result and queues the steps that it makes ready.
-- In: lease, result {output, values, reads, meta, undo, cache_key, cache_ms}, report, transition,
--   alert.
-- Out: whether the result stands; or, if the transition must be decided again, what a claim gives.

local lease, result = args.lease, args.result
local ids = {lease.step}
for _, target in ipairs(args.transition and args.transition.start or {}) do table.insert(ids, target.id) end
prefetch(key.steps(lease.run), ids)

local step = check_fence(lease)
if step and is_stale(lease.run, item_around(lease.run, step.id), args.transition) then
  return answer(snapshot(lease.run, step))
end
confirm_stop(lease, step)
if not step then return answer(was_closed_by(lease, lease.token)) end

step.closed_by = lease.token
succeed(lease.run, step, result, args.transition)
report(lease.run, args.report)
if result.cache_key then
  local entry = cjson.encode({output = result.output, values = result.values})
  redis.call('SET', key.cache(result.cache_key), entry, 'PX', result.cache_ms)
  redis.call('SADD', key.links(lease.run), 'cache ' .. result.cache_key)
end
hand_on_slots()
return answer(true)
