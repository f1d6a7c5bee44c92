-- uses: flow
-- Gives a signal to the step that has waited longest for it, or keeps it in the run's mailbox.
-- In: run, id, name, data, key (a digest), limit, line, history.
-- Out: "sent"; "repeat" for a key that was used; "ended"; or "full".

local run, mailbox = args.run, key.signals(args.run)
local first = redis.call('HGET', mailbox, 'key ' .. args.key)
if first then return answer(first == args.id and 'sent' or 'repeat') end
local state = run_state(run)
if not state or ENDED[state] or ending_of(run, nil) then return answer('ended') end
if (tonumber(redis.call('HGET', mailbox, 'count')) or 0) >= args.limit then return answer('full') end

raise_format()
redis.call('HINCRBY', mailbox, 'count', 1)
redis.call('HSET', mailbox, 'key ' .. args.key, args.id)
add_to_history(run, args.history)
report(run, args)

local listeners = key.listeners(run, args.name)
for place = 0, redis.call('ZCARD', listeners) - 1 do
  local step = load_step(run, redis.call('ZRANGE', listeners, place, place)[1])
  -- One whose time is up has timed out, though no worker may have been there to see it.
  if step and step.state == 'sleeping' and (step.due_at or now) >= now then
    step.signal = args.data
    wake(run, step)
    moved(run, step, 'sleeping')
    return answer('sent')
  end
end
keep_signal(run, args.name, args.data)
return answer('sent')
