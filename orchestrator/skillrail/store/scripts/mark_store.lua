-- Notes which file store the cluster uses; storage_check.py explains the mark.
-- In: sample (how many files to name), review_in_ms; to change the mark, also mark and replacing (the mark
--   that the caller saw, if any).
-- Out: the mark that stands, and the hashes of files that runs have used lately.

if args.mark and redis.call('GET', key.store) == (args.replacing or false) then
  redis.call('SET', key.store, args.mark)
end
return answer({
  mark = redis.call('GET', key.store) or nil,
  files = redis.call('ZREVRANGEBYSCORE', key.files, now + args.review_in_ms, 1, 'LIMIT', 0, args.sample),
})
