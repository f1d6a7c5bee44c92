-- In: owner, sha256. Out: whether a run of that owner holds the file.

for _, run in ipairs(redis.call('SMEMBERS', key.holders(args.sha256))) do
  if redis.call('HGET', key.run(run), 'owner') == args.owner then return answer(true) end
end
return answer(false)
