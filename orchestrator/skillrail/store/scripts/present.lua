-- uses: presence
-- Notes that a worker has its subscription on this very server, so that its absence means something.
-- In: presence. Out: false if it has to subscribe again.

local KEPT_MS = 3600000

local name, subscribers, server = key.presence(args.presence), subscribers_of(args.presence), server_id()
if subscribers == 0 then return answer(false) end
if subscribers and server then redis.call('SET', name, server, 'PX', KEPT_MS) end
return answer(true)
