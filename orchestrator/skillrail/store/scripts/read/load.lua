-- uses: clock steps
-- In: of_all_projects, for the counts.
-- Out: how much there is to do: each queue's depth and oldest wait, and other counts.

local queues = {}
local function add(queue, count, waiting)
  local name, tag = string.match(queue, '^([^@]*)(.*)$')
  if tag ~= '' and tag ~= tag_of(project) then return end
  local load = queues[name] or {depth = 0, blocked = 0, oldest_ms = 0}
  queues[name], load[count] = load, load[count] + redis.call('ZCARD', waiting)
  local ref = redis.call('ZRANGE', waiting, 0, 0)[1]
  if ref then
    local _, step = follow_ref(ref)
    load.oldest_ms = math.max(load.oldest_ms, now - (step and step.queued_at or now))
  end
end
for _, lane in ipairs(redis.call('HKEYS', key.lanes)) do
  add(string.match(lane, '^[^!]*'), 'depth', key.queued(lane))
end
for _, need in ipairs(redis.call('SMEMBERS', key.needs)) do
  add(string.match(need, '^%S+'), 'blocked', key.blocked(need))
end

local held = {}
for _, hold in ipairs(redis.call('SMEMBERS', key.holds)) do
  local reason, skill, tag = string.match(hold, '^(%S+) ([^@]*)(.*)$')
  if tag == tag_of(project) or args.of_all_projects then
    local since = redis.call('ZRANGE', key.held(hold), 0, 0, 'WITHSCORES')[2] or now
    held[hold] = {skill = skill, reason = reason, steps = redis.call('ZCARD', key.held(hold)), oldest_ms = now - since}
  end
end

local function count(refs)
  if project == '' or args.of_all_projects then return redis.call('ZCARD', refs) end
  local listed = 0
  for _, ref in ipairs(redis.call('ZRANGE', refs, 0, -1)) do
    if is_listed(string.match(ref, '^%S+')) then listed = listed + 1 end
  end
  return listed
end

local first_due = tonumber(redis.call('ZRANGE', own(key.sleepers), 0, 0, 'WITHSCORES')[2]) or now

local replication = redis.pcall('INFO', 'replication')

return answer({
  queues = queues,
  holds = held,
  paused = cjson.decode(paused or '{}'),
  running = count(key.leases),
  retrying = count(key.timers),
  sleeping = redis.call('ZCARD', key.sleepers) + (project ~= '' and redis.call('ZCARD', own(key.sleepers)) or 0),
  overdue_ms = math.max(0, now - first_due),
  replicas = select(2, string.gsub(type(replication) == 'string' and replication or '', 'state=online', '')),
  dead_letters = count(key.dead),
})
