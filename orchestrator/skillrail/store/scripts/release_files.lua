-- uses: index
-- Lets go of the files that were stored for a run that was then not made. In: run.

if redis.call('EXISTS', key.run(args.run)) == 0 then unlink(args.run, true) end
return answer(true)
