-- In: run. Out: its state, or false.

return answer(redis.call('HGET', key.run(args.run), 'state'))
