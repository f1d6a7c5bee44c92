-- The versions of skills that runs hold; see store/versions.py. A version is "SKILL VERSION".
--
-- Runs are counted by their whole list of versions, so that a run costs one command. A version
-- counts the lists that it is in, and its copy goes with the last of them.

local function stored_version(tag, version)
  return cjson.decode(redis.call('HGET', key.versions(tag), version) or '{"lists": 0}')
end

local function note_versions_changed(tag)
  redis.call('SET', key.versions_changed(tag), clock[1] .. '.' .. clock[2])
end

-- `held` is a project's tag, and then a list as JSON. `by` is 1 or -1.
local function count_holder(held, by)
  local tag, list = string.match(held, '^([^%[]*)(.*)$')
  local runs = redis.call('HINCRBY', key.version_lists(tag), list, by)
  if runs > math.max(by, 0) then return end
  if by < 0 then redis.call('HDEL', key.version_lists(tag), list) end
  for _, version in ipairs(cjson.decode(list)) do
    local stored = stored_version(tag, version)
    stored.lists = stored.lists + by
    if stored.lists > 0 then
      redis.call('HSET', key.versions(tag), version, cjson.encode(stored))
    else
      redis.call('HDEL', key.versions(tag), version)
      if stored.copy then redis.call('ZADD', key.files, 0, stored.copy.file) end
    end
  end
  note_versions_changed(tag)
  if redis.call('EXISTS', key.versions(tag)) == 0 then redis.call('DEL', key.versions_changed(tag)) end
end

-- Has the run hold this list in place of its last.
local function hold_versions(run, list)
  local held, before = tag_of(owner_of(run)) .. list, run_field(run, 'versions')
  if held == before then return end
  set_run_field(run, 'versions', held)
  count_holder(held, 1)
  if before then count_holder(before, -1) end
end
