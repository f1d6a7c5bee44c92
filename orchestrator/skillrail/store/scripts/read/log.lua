-- In: run, first, last (as LRANGE takes them). Out: those lines of its log.

return answer(redis.call('LRANGE', key.log(args.run), args.first, args.last))
