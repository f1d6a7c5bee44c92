-- What a schedule remembers of the files in its folder. It outlives their runs.
-- In: name, marks, remember_ms; `add`, to record the marks. Known ones are remembered afresh.
-- Out: the marks that were known.

local memory, known = key.watched(own(args.name)), {}
for _, mark in ipairs(args.marks) do
  local is_known = redis.call('ZSCORE', memory, mark)
  if is_known then known[#known + 1] = mark end
  if is_known or args.add then redis.call('ZADD', memory, now, mark) end
end
redis.call('ZREMRANGEBYSCORE', memory, '-inf', now - args.remember_ms)
redis.call('PEXPIRE', memory, args.remember_ms)
return answer(known)
