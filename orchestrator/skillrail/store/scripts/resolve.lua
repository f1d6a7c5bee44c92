-- uses: flow
-- Records, because a person says so, whether a dead-lettered step took effect.
-- In: change, step; result {output, meta, undo} and transition if it did. Out: "done" or "changed".

local run = args.change.run
local refusal = check_revision(args.change, is_stale(run, item_around(run, args.step), args.transition))
if refusal then return answer(refusal) end

local step = load_step(run, args.step)
if args.result then
  succeed(run, step, args.result, args.transition)
  return answer('done')
end
release(run, step)
clear_attempt(step)
clear_doubt(step)
step.state, step.tries = 'pending', 0
if ending_over(run, step.id) and not step.undoes then
  step.checkpointed = nil
  stop(run, step)
else
  send(run, step)
end
moved(run, step, 'dead_lettered')
return answer('done')
