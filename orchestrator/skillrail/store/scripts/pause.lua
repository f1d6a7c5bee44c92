-- uses: limits
-- Pauses a skill, or resumes it. The sweep lets in the held steps that this leaves.
-- In: skill; `by`, who pauses it, or none to resume.

local pauses, name = cjson.decode(paused or '{}'), pause_of(args.skill)
pauses[args.skill] = args.by and (pauses[args.skill] or {at = now, by = args.by})
raise_format()
if next(pauses) then redis.call('SET', key.paused, cjson.encode(pauses)) else redis.call('DEL', key.paused) end
review(name, args.by and 0 or UNLIMITED)
return answer(true)
