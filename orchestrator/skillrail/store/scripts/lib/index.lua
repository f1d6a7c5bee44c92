-- The indexes by which runs are found, and the removal of a run. See store/index.py.

local MAX_TEXT_BYTES = 32000

-- Runs `command` with each suffix of the word, so that a search finds any part of it.
local function for_suffixes(word, command)
  for first in string.gmatch(word, '()[^\128-\191]') do command(word:sub(first) .. ' ' .. word) end
end

-- Adds an `IndexEntry`. Text only accumulates, so a replay or a repeat changes nothing.
local function add_to_index(run, entry, created)
  if not entry then return end
  created = created or run_field(run, 'created')
  if not created then return end
  for _, tag in ipairs(entry.tags) do
    redis.call('ZADD', key.tag(tag), created, run)
    redis.call('SADD', key.links(run), 'tag ' .. tag)
  end
  if entry.title then set_run_field(run, 'title', entry.title) end
  if entry.text == '' then return end
  local known = redis.call('GET', key.text(run)) or ''
  if #known > MAX_TEXT_BYTES or string.find(known, entry.text, 1, true) then return end
  redis.call('APPEND', key.text(run), entry.text .. '\n')
  for _, word in ipairs(entry.words) do
    if redis.call('EXISTS', key.word(word)) == 0 then
      for_suffixes(word, function(suffix) redis.call('ZADD', key.suffixes, 0, suffix) end)
    end
    redis.call('ZADD', key.word(word), created, run)
    redis.call('SADD', key.links(run), 'word ' .. word)
  end
end

-- Takes the run out of all that `key.links` names. Its files and cached results stay for their
-- usual time, unless `at_once`.
local function unlink(run, at_once)
  for _, link in ipairs(redis.call('SMEMBERS', key.links(run))) do
    local kind, name = string.match(link, '^(%S+) (.*)$')
    if kind == 'tag' then
      redis.call('ZREM', key.tag(name), run)
    elseif kind == 'word' then
      redis.call('ZREM', key.word(name), run)
      if redis.call('EXISTS', key.word(name)) == 0 then
        for_suffixes(name, function(suffix) redis.call('ZREM', key.suffixes, suffix) end)
      end
    elseif kind == 'event' then
      local channel, event = string.match(name, '^(%S+) (.*)$')
      redis.call('ZREM', key.outbox(channel), event)
    elseif kind == 'alert' then
      redis.call('ZREM', key.alerts_of(run), name)
    elseif kind == 'file' then
      local was_held = redis.call('SREM', key.holders(name), run) == 1
      if at_once and was_held and redis.call('EXISTS', key.holders(name)) == 0 then
        redis.call('ZADD', key.files, 0, name)
      end
    elseif kind == 'cache' and at_once then
      redis.call('UNLINK', key.cache(name))
    end
  end
  redis.call('UNLINK', key.links(run))
end
