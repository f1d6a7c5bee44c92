-- Ends a sign-in to the console, on every server.
-- In: cookie (its digest), ms (as long as it could last).

redis.call('SET', key.signed_out(args.cookie), 1, 'PX', args.ms)
return answer(true)
