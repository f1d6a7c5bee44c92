-- uses: versions
-- Notes the copy of a version, if a run holds that and it has no copy of a higher rank.
-- In: version, copy (see `Copy`).

local tag, copy = own(''), args.copy
local stored = stored_version(tag, args.version)
local loser = copy
if stored.lists > 0 and (not stored.copy or copy.rank >= stored.copy.rank) then
  loser, stored.copy = stored.copy, copy
  redis.call('HSET', key.versions(tag), args.version, cjson.encode(stored))
  note_versions_changed(tag)
end
if loser then redis.call('ZADD', key.files, 0, loser.file) end
if stored.copy then redis.call('ZREM', key.files, stored.copy.file) end
return answer(true)
