-- In: run. Out: its log lines.

return answer(redis.call('LRANGE', key.log(args.run), 0, -1))
