-- Finds runs, newest first. It walks the smallest index that the query names, and checks the rest.
-- In: states, skill ("*" for any), tags (of each list, one), words, phrases, owner, priority,
--   since, below (bounds on the time of creation), limit.
-- Out: ids; and `below`, to go on from, unless all have been seen.

-- The most runs that one call looks at, and the most words that a part of a word may stand for.
local MAX_CHECKED, MAX_WORDS = 2000, 500

local since, below = args.since or '-inf', args.below and '(' .. args.below or '+inf'

local function keys_for(names, key_of, argument)
  local keys = {}
  for i, name in ipairs(names) do keys[i] = key_of(name, argument) end
  return keys
end

-- Each is a list of sorted sets, one of which holds any run that matches.
local required = {keys_for(args.states, key.index, args.skill)}
if args.owner then table.insert(required, keys_for(args.states, key.index, args.owner)) end
for _, tags in ipairs(args.tags) do table.insert(required, keys_for(tags, key.tag)) end

local walked, smallest
local function consider(keys)
  local size = 0
  for _, name in ipairs(keys) do size = size + redis.call('ZCOUNT', name, since, below) end
  if not walked or size < smallest then walked, smallest = keys, size end
end
for _, keys in ipairs(required) do consider(keys) end
for _, part in ipairs(args.words) do
  local suffixes = redis.call('ZRANGEBYLEX', key.suffixes, '[' .. part, '(' .. part .. '\255', 'LIMIT', 0, MAX_WORDS)
  if #suffixes < MAX_WORDS then
    consider(keys_for(suffixes, function(suffix) return key.word(string.match(suffix, '%S+$')) end))
  end
end

local function is_in(keys, run)
  for _, name in ipairs(keys) do
    if redis.call('ZSCORE', name, run) then return true end
  end
end

local function matches(run)
  local text = #args.phrases > 0 and redis.call('GET', key.text(run)) or ''
  for _, phrase in ipairs(args.phrases) do
    if not string.find(text, phrase, 1, true) then return false end
  end
  for _, keys in ipairs(required) do
    if keys ~= walked and not is_in(keys, run) then return false end
  end
  if args.priority and args.priority ~= (redis.call('HGET', key.run(run), 'priority') or 'normal') then
    return false
  end
  return is_listed(run)
end

-- The newest `count` of the walked sets together.
local function next_runs(count)
  local runs, seen = {}, {}
  for _, name in ipairs(walked) do
    local page = redis.call('ZREVRANGEBYSCORE', name, below, since, 'WITHSCORES', 'LIMIT', 0, count)
    for i = 1, #page, 2 do
      if not seen[page[i]] then table.insert(runs, {id = page[i], score = page[i + 1], at = tonumber(page[i + 1])}) end
      seen[page[i]] = true
    end
  end
  table.sort(runs, function(a, b) return a.at > b.at end)
  return runs
end

local ids, checked, count = {}, 0, args.limit
while true do
  local runs = next_runs(count)
  for i = 1, math.min(#runs, count) do
    if matches(runs[i].id) then table.insert(ids, runs[i].id) end
    below, checked = '(' .. runs[i].score, checked + 1
    if #ids == args.limit or checked == MAX_CHECKED then return answer({ids = ids, below = runs[i].score}) end
  end
  if #runs < count then return answer({ids = ids}) end
  count = math.min(2 * count, MAX_CHECKED)
end
