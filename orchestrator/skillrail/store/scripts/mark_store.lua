-- Notes which file store the cluster uses; storage_check.py explains the mark.
-- In: sample (how many files to name); to change the mark, also mark and replacing (the mark
--   that the caller saw, if any).
-- Out: the mark that stands, and the hashes of files that runs have used lately.

if args.mark and redis.call('GET', key.store) == (args.replacing or false) then
  redis.call('SET', key.store, args.mark)
end
return answer({
  mark = redis.call('GET', key.store) or nil,
  files = redis.call('ZREVRANGE', key.files, 0, args.sample - 1),
})
