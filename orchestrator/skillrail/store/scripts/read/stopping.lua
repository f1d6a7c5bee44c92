-- uses: clock
-- In: run. Out: what a cancel has yet to end, as `key.stopping` names it.

return answer(redis.call('ZRANGEBYSCORE', key.stopping(args.run), now, '+inf'))
