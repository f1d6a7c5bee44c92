-- uses: steps runs fan_out succeed
-- Stores an attempt's result and makes the next step ready.
-- In: run, step, token, result {output, values, reads, meta, move}, report, cache {key, entry, ms}.
-- Out: whether the result stands.

stopped(args.run, args.token)
local step = holder(args.run, args.step, args.token)
if not step then
  return answer((load_step(args.run, args.step) or {}).closed_by == args.token)
end

step.closed_by = args.token
succeed(args.run, step, args.result)
report(args.run, args.report)
if args.cache then redis.call('SET', key.cache(args.cache.key), args.cache.entry, 'PX', args.cache.ms) end
return answer(true)
