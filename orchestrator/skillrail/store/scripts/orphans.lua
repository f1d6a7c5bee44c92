-- Finds the files that no run uses any more, and bars new holders while they are deleted.
-- In: deleted (the hashes that the caller has since deleted), review_in_ms, bar_ms, batch.
-- Out: the hashes to delete.

for _, sha256 in ipairs(args.deleted) do
  redis.call('DEL', key.deleting(sha256))
  if redis.call('EXISTS', key.holders(sha256)) == 0 then redis.call('ZREM', key.files, sha256) end
end

local function is_held(sha256)
  for _ = 1, args.batch do
    local run = redis.call('SRANDMEMBER', key.holders(sha256))
    if not run then return false end
    if redis.call('EXISTS', key.run(run)) == 1 then return true end
    redis.call('SREM', key.holders(sha256), run)
    redis.call('SREM', key.links(run), 'file ' .. sha256) -- of a submit that never finished
  end
  return true
end

local orphans = {}
for _, sha256 in ipairs(redis.call('ZRANGEBYSCORE', key.files, 0, now, 'LIMIT', 0, args.batch)) do
  if not is_held(sha256) then
    redis.call('SET', key.deleting(sha256), 1, 'PX', args.bar_ms)
    table.insert(orphans, sha256)
  end
  redis.call('ZADD', key.files, now + args.review_in_ms, sha256)
end
return answer(orphans)
