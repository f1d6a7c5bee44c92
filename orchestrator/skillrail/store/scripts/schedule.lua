-- Keeps the last time for which a schedule fired. A new schedule starts from now.
-- In: name; `fired`, to move it on. Out: [that time, now].

local stored = tonumber(redis.call('HGET', key.schedules, own(args.name)))
local earlier = stored or tonumber(redis.call('HGET', key.schedules, args.name))
local fired = math.max(earlier or now, args.fired or 0)
if fired ~= stored then redis.call('HSET', key.schedules, own(args.name), fired) end
return answer({fired, now})
