-- uses: steps runs fan_out succeed
-- Stores an attempt's result and queues the steps that it makes ready.
-- In: lease, result {output, values, reads, meta, cache_key, cache_ms}, report, transition.
-- Out: "committed"; "stale" if the transition must be decided again; or "lost".

local lease, result = args.lease, args.result
local step = check_fence(lease)
if step and is_stale(lease.run, args.transition) then return answer('stale') end
confirm_stop(lease)
if not step then return answer(was_closed_by(lease, lease.token) and 'committed' or 'lost') end

step.closed_by = lease.token
succeed(lease.run, step, result, args.transition)
report(lease.run, args.report)
if result.cache_key then
  local entry = cjson.encode({output = result.output, values = result.values})
  redis.call('SET', key.cache(result.cache_key), entry, 'PX', result.cache_ms)
end
return answer('committed')
