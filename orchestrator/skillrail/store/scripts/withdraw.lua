-- Withdraws a version of a skill, so that claim.lua sets its steps aside; or restores it.
-- In: version; `by`, who withdraws it, or none to restore it.

local all = cjson.decode(withdrawn or '{}')
all[args.version] = args.by and (all[args.version] or {at = now, by = args.by})
raise_format()
local name = key.withdrawn(own(''))
if next(all) then redis.call('SET', name, cjson.encode(all)) else redis.call('DEL', name) end
return answer(true)
