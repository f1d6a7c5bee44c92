-- Notes that a run uses a file, before the file is written or relied on.
-- In: run, sha256, review_in_ms. For bytes kept by name, `replaces` makes the run their only
--   holder, and with no run their review is only put off.
-- Out: false while the file is being deleted; then ask again.

if redis.call('EXISTS', key.deleting(args.sha256)) == 1 then return answer(false) end
if args.replaces then redis.call('DEL', key.holders(args.sha256)) end
if args.run then
  redis.call('SADD', key.holders(args.sha256), args.run)
  redis.call('SADD', key.links(args.run), 'file ' .. args.sha256)
end
redis.call('ZADD', key.files, now + args.review_in_ms, args.sha256)
return answer(true)
