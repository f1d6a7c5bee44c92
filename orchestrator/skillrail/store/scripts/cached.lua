-- In: run, key. Out: the cache entry, which from now on goes if the run is deleted; or false.

local entry = redis.call('GET', key.cache(args.key))
if entry then redis.call('SADD', key.links(args.run), 'cache ' .. args.key) end
return answer(entry)
