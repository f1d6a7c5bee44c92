-- In: run. Out: the runs that were made from it. Some may be gone.

local derived = {}
for _, link in ipairs(redis.call('SMEMBERS', key.links(args.run))) do
  derived[#derived + 1] = string.match(link, '^run (%w+)$')
end
return answer(derived)
