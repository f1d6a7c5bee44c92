-- In: key. Out: the cache entry, or false.

return answer(redis.call('GET', key.cache(args.key)))
