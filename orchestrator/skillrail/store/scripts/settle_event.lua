-- Ends a try at sending an event.
-- In: channel, event, run; again_in_ms, unless it is done with; line, for the run's log.

local channel = own(args.channel)
if not redis.call('ZSCORE', key.outbox(channel), args.event) then return answer(false) end
if args.again_in_ms then
  redis.call('ZADD', key.outbox(channel), now + args.again_in_ms, args.event)
else
  redis.call('ZREM', key.outbox(channel), args.event)
  redis.call('SREM', key.links(args.run), 'event ' .. channel .. ' ' .. args.event)
end
if args.line then redis.call('RPUSH', key.log(args.run), args.line) end
return answer(true)
