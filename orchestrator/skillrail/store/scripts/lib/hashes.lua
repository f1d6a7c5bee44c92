-- A script reads each field of a run's hash, or of its steps', at most once, and writes all that it
-- has changed in one command at its end. A script that writes them goes through these functions.

-- The most fields in one command. Lua's stack is small.
local CHUNK = 500

-- By key: `known` fields (false for absent), the `changed` ones, and whether it `is_whole`.
local copies = {}

local function copy_of(name)
  copies[name] = copies[name] or {known = {}, changed = {}}
  return copies[name]
end

-- Reads in one command those of the fields that are not known yet.
local function prefetch(name, fields)
  local copy, wanted = copy_of(name), {}
  for _, field in ipairs(copy.is_whole and {} or fields) do
    if copy.known[field] == nil and #wanted < CHUNK then table.insert(wanted, field) end
  end
  for place, value in ipairs(wanted[1] and redis.call('HMGET', name, unpack(wanted)) or {}) do
    copy.known[wanted[place]] = value
  end
end

-- If it has to be read, so are the fields in `with`.
local function get_field(name, field, with)
  local copy = copy_of(name)
  if copy.known[field] == nil then prefetch(name, {field, unpack(with or {})}) end
  return copy.known[field] or nil
end

-- With no value, it deletes the field.
local function set_field(name, field, value)
  local copy = copy_of(name)
  value = value and tostring(value) or false
  if copy.known[field] ~= value then copy.known[field], copy.changed[field] = value, true end
end

-- For a hash that is known not to exist.
local function start_hash(name) copy_of(name).is_whole = true end

-- A table of its own.
local function all_fields(name)
  local copy, fields = copy_of(name), {}
  for field, value in pairs(copy.is_whole and {} or hash(name)) do
    if copy.known[field] == nil then copy.known[field] = value end
  end
  copy.is_whole = true
  for field, value in pairs(copy.known) do fields[field] = value or nil end
  return fields
end

local function write_changes(name, copy)
  local batch = {}
  for field in pairs(copy.changed) do
    if copy.known[field] then
      batch[#batch + 1], batch[#batch + 2] = field, copy.known[field]
    else
      redis.call('HDEL', name, field)
    end
    if #batch >= CHUNK then
      redis.call('HSET', name, unpack(batch))
      batch = {}
    end
  end
  if batch[1] then redis.call('HSET', name, unpack(batch)) end
end

local function answer(value)
  for name, copy in pairs(copies) do write_changes(name, copy) end
  return cjson.encode(value)
end

-- A script that needs one of these will soon need the others.
local HEAD = {
  'state', 'revision', 'ending', 'priority', 'messages', 'project', 'created', 'skills', 'owner', 'notify',
  'versions', 'told',
}

local function run_field(run, field) return get_field(key.run(run), field, HEAD) end
local function set_run_field(run, field, value) set_field(key.run(run), field, value) end

local function count_up(run, field)
  local number = (tonumber(run_field(run, field)) or 0) + 1
  set_run_field(run, field, number)
  return number
end
