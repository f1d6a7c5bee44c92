-- In: cookie (its digest). Out: whether its sign-in was ended.

return answer(redis.call('EXISTS', key.signed_out(args.cookie)) == 1)
