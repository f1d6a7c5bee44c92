-- Every key. Each script starts with this file, hashes.lua and projects.lua; one that writes, with
-- clock.lua too. ARGV is the key prefix, the newest format
-- that the caller knows, the script's arguments as JSON, and the caller's project. The answer is JSON.
--
-- Payloads (plans, outputs, errors, log lines) are strings here and are never decoded:
-- cjson would turn [] into {} and round long numbers.
--
-- A "ref" is "RUN STEP". Times are milliseconds on Redis's clock.

local prefix, FORMAT, args = ARGV[1] .. ':', tonumber(ARGV[2]), cjson.decode(ARGV[3])

-- Projects share the private Redis (see sdk/projects.py); in any other, `project` is empty. A
-- project's queues, and the keys that go through `own`, end in its tag. What has no tag is from
-- before projects were kept apart, and is everyone's.
local project = ARGV[4] or ''
local function tag_of(owner) return owner == '' and '' or '@' .. redis.sha1hex(owner):sub(1, 12) end
local function own(name) return name .. tag_of(project) end

local key = {
  format = prefix .. 'format',      -- string: the version of this layout
  leases = prefix .. 'leases',      -- zset: ref of each running step, by when its lease ends
  timers = prefix .. 'timers',      -- zset: ref of each retrying step, by when it is due
  sleepers = prefix .. 'sleepers',  -- zset: ref of each sleeping step or timed approval, likewise
  dead = prefix .. 'dead',          -- zset: ref of each dead letter, by when it became one
  finished = prefix .. 'finished',  -- zset: each run that retention may take, by when it ended
  lanes = prefix .. 'sent',         -- hash: each lane, "QUEUE" or "QUEUE!PRIORITY" -> when it last began to fill
  watermarks = prefix .. 'horizons', -- hash: lane -> its low watermark, as "NUMBER TIME"
  limits = prefix .. 'limits',      -- zset: the name of each limit that is in use, by when to review it
  holds = prefix .. 'holds',        -- set: each "REASON SKILL" that holds steps
  paused = own(prefix .. 'paused'), -- string: skill -> {at, by}, as JSON
  needs = prefix .. 'needs',        -- set: each "QUEUE SKILL VERSION" that has blocked steps
  sweeps = prefix .. 'sweeps',      -- hash: the `last` sweep, `truce`, the end of the grace period, and since when they are `steady`
  confirmed = prefix .. 'confirmed', -- string: a counter that replication.py writes before a `WAIT`
  workers = prefix .. 'workers',    -- hash: worker -> its `WorkerInfo`
  alive = prefix .. 'alive',        -- zset: worker, by when its heartbeat lapses
  files = prefix .. 'files',        -- zset: each stored file's hash, by when to review it
  metrics = prefix .. 'metrics',    -- hash: counters, named by counters.py
  metrics_seen = prefix .. 'metrics:seen', -- hash: skill -> the sum of its counters, and since when
  error_codes = prefix .. 'metrics:codes', -- hash: skill -> how many error codes it has counted
  alerts = prefix .. 'notices',     -- zset: the alert outbox, by time
  schedules = prefix .. 'schedules', -- hash: schedule -> the last time that it fired for
  outboxes = prefix .. 'outboxes',  -- set: each channel that has had an event
  suffixes = prefix .. 'suffixes',  -- zset, by name: "SUFFIX WORD" for each word that is indexed
  migrated = prefix .. 'migrated',  -- string: how far migrate.lua has got, or "all"
  store = own(prefix .. 'store'),   -- string: the mark by which workers know the shared file store
}

-- hash: the run's own fields, and its steps' results as `output:STEP` and `values:STEP`
function key.run(id) return prefix .. 'run:' .. id end
-- hash: step -> its record, as JSON
function key.steps(id) return key.run(id) .. ':steps' end
-- hash: `output:STEP` and `values:STEP` for items, their steps and undo steps, which few claims need
function key.items(id) return key.run(id) .. ':items' end
-- hash: "IDEMPOTENCY_KEY NAME" -> the result, or "" for started; gone once the step succeeds
function key.checkpoints(id, step) return key.run(id) .. ':checkpoints:' .. step end
-- zset, expiring: the token of each cancelled attempt that has not ended, by when its lease does;
-- and "TOKEN subprocesses" while it may have any
function key.stopping(id) return key.run(id) .. ':stopping' end
-- hash: the mailbox of signals that no step has taken, their count, and the keys that were used
function key.signals(id) return key.run(id) .. ':signals' end
-- zset: each step that waits for a signal of that name, by since when
function key.listeners(id, name) return key.run(id) .. ':listeners:' .. name end
-- set, expiring: ref of each step whose lost attempt may still have a process on that machine
function key.unproven(host) return prefix .. 'unproven:' .. host end
-- channel, to which a worker subscribes; and a string, expiring: the server on which it last
-- did, and since when it has been absent
function key.presence(id) return prefix .. 'present:' .. id end
-- list: log lines
function key.log(id) return key.run(id) .. ':log' end
-- list: what people and tokens have done to it since it was submitted
function key.history(id) return key.run(id) .. ':history' end
-- string: its request, title and file names, as they are searched
function key.text(id) return key.run(id) .. ':text' end
-- set: "KIND NAME" for each tag, word, file, cached result, event, alert and other run that goes with the run
function key.links(id) return key.run(id) .. ':links' end
-- channel: told when the run ends or needs a person
function key.rested(id) return prefix .. 'rested:' .. id end
-- zset: runs in a state, by when they were made; the skill "*" stands for any, and "@..." for an owner
function key.index(state, skill) return prefix .. 'index:' .. state .. ':' .. skill end
-- zsets, likewise: the runs with a label, a key or a priority; and those with a word in their text
function key.tag(tag) return prefix .. 'tag:' .. tag end
function key.word(word) return prefix .. 'word:' .. word end
-- zset: "RUN NUMBER STATE TIME" for each event that a channel has yet to take, by when to send it
function key.outbox(channel) return prefix .. 'outbox:' .. channel end
-- string: the run that was submitted with an idempotency key
function key.submitted(submit_key) return prefix .. 'submitted:' .. submit_key end
-- string, expiring: the fingerprint of a batch's run, which outlives the run; or "deleted"
function key.batched(submit_key) return prefix .. 'batched:' .. submit_key end
-- zset, expiring: the stamps and hashes of the files that a schedule has taken, by when last seen
function key.watched(schedule) return prefix .. 'watched:' .. schedule end
-- list: a lane of a Celery queue, under the name that kombu gives to a priority step
function key.broker(lane)
  return prefix .. 'celery:' .. lane:gsub('!%a+$', {['!high'] = '\6\0221', ['!low'] = '\6\0222'})
end
-- zset: ref of each step that has a message in a lane, by when that was sent
function key.queued(lane) return prefix .. 'queued:' .. lane end
-- zset: a run's queued items and their steps, in order; only the first few have a message
function key.window(id, lane) return key.run(id) .. ':window:' .. lane end
-- hash, while a limit has a line: its size and period, and how often each priority was passed over
function key.limit(name) return prefix .. 'limit:' .. name end
-- zset: who has a limit's slots, by when each lapses: a step's ref, or the token of a past start
function key.slots(name) return key.limit(name) .. ':slots' end
-- zset: ref of each step of one priority that waits for a slot, by since when
function key.line(name, priority) return key.limit(name) .. ':line:' .. (priority or 'normal') end
-- zset: the same for a run's items and their steps, of which only one is in the line
function key.held_items(id, name) return key.run(id) .. ':held:' .. name end
-- zset: the same for all the lines of a "REASON SKILL"
function key.held(hold) return prefix .. 'held:' .. hold end
-- zset: ref of each step that waits for a worker with its skill, by when it was blocked
function key.blocked(need) return prefix .. 'passed:' .. need end
-- set: the runs that use a file
function key.holders(sha256) return prefix .. 'file:' .. sha256 end
-- string, expiring: the file is being deleted
function key.deleting(sha256) return key.holders(sha256) .. ':deleting' end
-- string, expiring: a console cookie that was signed out
function key.signed_out(digest) return prefix .. 'signed-out:' .. digest end
-- string, expiring: a result to reuse
function key.cache(digest) return prefix .. 'cache:' .. digest end
-- hashes, for a project's tag: each "SKILL VERSION" that runs hold -> its copy; each list of them -> its runs
function key.versions(tag) return prefix .. 'versions' .. tag end
function key.version_lists(tag) return prefix .. 'versions:lists' .. tag end
-- strings, likewise: when `key.versions` last changed; "SKILL VERSION" -> {at, by}, as JSON
function key.versions_changed(tag) return prefix .. 'versions:changed' .. tag end
function key.withdrawn(tag) return prefix .. 'withdrawn' .. tag end
-- zset, expiring: the recent calls under a rate limit
function key.rate_limit(name) return prefix .. 'turns:' .. name end

local stored_format, paused, withdrawn = unpack(redis.call('MGET', key.format, key.paused, key.withdrawn(own(''))))
stored_format = tonumber(stored_format)
if stored_format and stored_format > FORMAT then
  return redis.error_reply('NEWERFORMAT ' .. stored_format)
end

-- Before a write that an older Skillrail would misread. From then on it refuses every script.
local function raise_format()
  if stored_format ~= FORMAT then redis.call('SET', key.format, FORMAT) end
  stored_format = FORMAT
end

local function hash(name)
  local flat, fields = redis.call('HGETALL', name), {}
  for i = 1, #flat, 2 do fields[flat[i]] = flat[i + 1] end
  return fields
end
