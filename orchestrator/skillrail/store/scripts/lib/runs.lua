-- uses: index records
-- A run's state, its log, and the check before a person's change.

local ENDED = {succeeded = true, failed = true, cancelled = true}
local RESTING = {waiting = true, dead_lettered = true}

local function run_state(run) return run_field(run, 'state') or false end

local function unindex(run, state, skills)
  for skill in string.gmatch('* ' .. skills, '%S+') do
    redis.call('ZREM', key.index(state, skill), run)
  end
end

-- For each channel in the spaced list. See store/outbox.py.
local function queue_events(run, state, channels)
  if RESTING[state] and run_field(run, 'told') == state then return end
  set_run_field(run, 'told', state)
  local event = string.format('%s %d %s %.0f', run, count_up(run, 'events'), state, now)
  for channel in string.gmatch(channels, '%S+') do
    local outbox = channel .. tag_of(owner_of(run))
    redis.call('SADD', key.outboxes, outbox)
    redis.call('ZADD', key.outbox(outbox), now, event)
    redis.call('SADD', key.links(run), 'event ' .. outbox .. ' ' .. event)
  end
end

-- `skills`, a spaced list, is given when the plan is new.
local function set_state(run, state, problem, skills)
  local was, created, notify = run_state(run), run_field(run, 'created') or now, run_field(run, 'notify')
  local indexed, owner = run_field(run, 'skills') or '', ' ' .. (run_field(run, 'owner') or '')
  if was then unindex(run, was, indexed .. owner) end
  for skill in string.gmatch('* ' .. (skills or indexed) .. owner, '%S+') do
    redis.call('ZADD', key.index(state, skill), created, run)
  end
  set_run_field(run, 'state', state)
  set_run_field(run, 'error', problem or '')
  set_run_field(run, 'skills', skills or indexed)
  if ENDED[state] then
    set_run_field(run, 'finished', now)
    redis.call('ZADD', key.finished_of(run), now, run)
  elseif ENDED[was] then
    set_run_field(run, 'finished', nil)
    set_run_field(run, 'output', nil)
    redis.call('ZREM', key.finished_of(run), run)
  end
  if ENDED[state] or RESTING[state] then
    redis.pcall('PUBLISH', key.rested(run), state) -- a user may have no right to channels
    if notify and state ~= was then queue_events(run, state, notify) end
  end
end

-- An error as sdk/errors.py stores it. By default, a retry is the way on.
local function problem_of(code, message, suggestion, hints)
  suggestion, hints = suggestion or 'A retry takes it up again.', hints or {retry = {}}
  return cjson.encode({code = code, message = message, suggestion = suggestion, hints = hints})
end

-- Adds to the alert outbox that a step needs a person.
local function queue_alert(run, step)
  local alert = {run = run, step = step.id, revision = step.revision, reason = step.reason}
  redis.call('ZADD', key.alerts_of(run), now, cjson.encode(alert))
  redis.call('SADD', key.links(run), 'alert ' .. cjson.encode(alert))
end

-- A skill may make its codes up, and each is a series in Prometheus.
local MAX_ERROR_CODES = 50

local function bounded(counter)
  local skill = string.match(counter, '^(%S+) error ')
  if not skill or redis.call('HEXISTS', key.metrics, counter) == 1 then return counter end
  return redis.call('HINCRBY', key.error_codes, skill, 1) <= MAX_ERROR_CODES and counter or skill .. ' error OTHER'
end

local function report(run, attempt)
  redis.call('RPUSH', key.log(run), attempt.line)
  for counter, amount in pairs(attempt.counts or {}) do
    redis.call('HINCRBY', key.metrics, bounded(counter), amount)
  end
end

local function add_to_history(run, entry)
  set_run_field(run, 'has_history', 1)
  redis.call('RPUSH', key.history(run), entry)
end

-- A person's change applies only if the run is still as they saw it. Returns nil to go ahead,
-- or else the script's answer: "done" for a replay, or "changed".
local function check_revision(change, is_outdated)
  local run = change.run
  if run_field(run, 'change:' .. change.id) then return 'done' end
  if run_state(run) ~= change.state or is_outdated then return 'changed' end
  for id, revision in pairs(change.revisions) do
    if (load_step(run, id) or {revision = 0}).revision ~= revision then return 'changed' end
  end
  raise_format()
  set_run_field(run, 'change:' .. change.id, now)
  add_to_history(run, change.history)
  has_news(run)
  add_to_index(run, change.index)
  report(run, change)
end
