-- A run's state, and the transitions that change it.

local ENDED = {succeeded = true, failed = true, cancelled = true}
local RESTING = {waiting = true, dead_lettered = true}

local function run_state(run) return redis.call('HGET', key.run(run), 'state') end

local function unindex(run, state, skills)
  for skill in string.gmatch('* ' .. skills, '%S+') do
    redis.call('ZREM', key.index(state, skill), run)
  end
end

-- `skills`, a spaced list, is given when the plan is new.
local function set_state(run, state, problem, skills)
  local name = key.run(run)
  local was, created, indexed = unpack(redis.call('HMGET', name, 'state', 'created', 'skills'))
  created, indexed = created or now, indexed or ''
  if was then unindex(run, was, indexed) end
  for skill in string.gmatch('* ' .. (skills or indexed), '%S+') do
    redis.call('ZADD', key.index(state, skill), created, run)
  end
  redis.call('HSET', name, 'state', state, 'error', problem or '', 'skills', skills or indexed)
  if ENDED[state] then
    redis.call('HSET', name, 'finished', now)
    redis.call('ZADD', key.finished_of(run), now, run)
  elseif ENDED[was] then
    redis.call('HDEL', name, 'finished', 'output')
    redis.call('ZREM', key.finished_of(run), run)
  end
  -- pcall: a user may have no right to channels.
  if ENDED[state] or RESTING[state] then redis.pcall('PUBLISH', key.rested(run), state) end
end

-- A run takes the highest of these that one of its steps is in, unless a step is still live.
local RANK = {failed = 1, waiting = 2, dead_lettered = 3}

-- Sets the run's state from its steps, once `step` has stopped and started no other.
-- Items count only through their `for_each` step. A damaged record is left to the sweeps.
local function derive_state(run, step)
  for _, id in ipairs(redis.call('HKEYS', key.steps(run))) do
    local other = id:sub(-1) ~= ']' and load_step(run, id)
    if other and other.skill ~= '' then
      if LIVE[other.state] then return end
      if (RANK[other.state] or 0) > (RANK[step.state] or 0) then step = other end
    end
  end
  if RANK[step.state] then set_state(run, step.state, step.error) end
end

-- A run's revision rises when its plan or its outputs change, which a transition is decided from.
local function raise_revision(run) redis.call('HINCRBY', key.run(run), 'revision', 1) end

local function is_stale(run, transition)
  local seen = transition and transition.revision
  return seen and seen ~= (tonumber(redis.call('HGET', key.run(run), 'revision')) or 0)
end

-- Applies a `Transition` from engine/transition.py. `step` is the one that has just ended, if any.
local function apply_transition(run, transition, step)
  if transition.plan then
    redis.call('HSET', key.run(run), 'plan', transition.plan)
    raise_revision(run)
    set_state(run, 'queued', nil, transition.skills)
  end
  for _, id in ipairs(transition.skip) do redis.call('HSET', key.run(run), 'output:' .. id, '') end
  for _, target in ipairs(transition.start) do
    if target.id == PLANNING then set_state(run, 'planning') end
    start(run, target, step and step.task)
  end
  if transition.error then
    set_state(run, 'failed', transition.error)
  elseif transition.output then
    redis.call('HSET', key.run(run), 'output', transition.output)
    set_state(run, 'succeeded')
  elseif #transition.start == 0 then
    derive_state(run, step)
  end
end

-- Adds to the alert outbox that a step needs a person.
local function queue_alert(run, step)
  local alert = {run = run, step = step.id, revision = step.revision, reason = step.reason}
  redis.call('ZADD', key.alerts .. tag_of(owner_of(run)), now, cjson.encode(alert))
end

local function report(run, attempt)
  redis.call('RPUSH', key.log(run), attempt.line)
  for counter, amount in pairs(attempt.counts or {}) do
    redis.call('HINCRBY', key.metrics, counter, amount)
  end
end

-- A person's change applies only if the run is still as they saw it. Returns nil to go ahead,
-- or else the script's answer: "done" for a replay, or "changed".
local function check_revision(change, transition)
  local run = change.run
  if redis.call('HEXISTS', key.run(run), 'change:' .. change.id) == 1 then return 'done' end
  if run_state(run) ~= change.state or is_stale(run, transition) then return 'changed' end
  for id, revision in pairs(change.revisions) do
    if (load_step(run, id) or {revision = 0}).revision ~= revision then return 'changed' end
  end
  redis.call('HSET', key.run(run), 'change:' .. change.id, now)
  report(run, change)
end
