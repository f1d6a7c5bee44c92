-- A worker keeps a subscription open, which Redis sees close the moment that the worker is killed.

-- It changes with every restart and failover. Nil if this user may not ask.
local function server_id()
  local info = redis.pcall('INFO', 'replication')
  return type(info) == 'string' and string.match(info, 'master_replid:(%x+)') or nil
end

local function subscribers_of(presence) return redis.pcall('PUBSUB', 'NUMSUB', key.presence(presence))[2] end
