-- In: run, to have its dead letters even if it is another project's.
-- Out: [run, step, time] for each dead letter, newest first.

local all, listed = redis.call('ZREVRANGE', key.dead, 0, -1, 'WITHSCORES'), {}
for i = 1, #all, 2 do
  local run, step = string.match(all[i], '^(%S+) (.*)$')
  if run == args.run or is_listed(run) then table.insert(listed, {run, step, all[i + 1]}) end
end
return answer(listed)
