-- Redis's clock, read once. A script in read/ names it if it needs it.

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
