-- Notes that a run uses a file, before the file is written or relied on.
-- In: run, sha256, review_in_ms. Out: false while the file is being deleted; then ask again.

if redis.call('EXISTS', key.deleting(args.sha256)) == 1 then return answer(false) end
redis.call('SADD', key.holders(args.sha256), args.run)
redis.call('ZADD', key.files, now + args.review_in_ms, args.sha256)
return answer(true)
