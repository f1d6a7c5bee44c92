-- uses: records
-- In: tasks {Celery task: ref}. Out: for each, the step's state if that task is its latest attempt.

local states = {}
for task, ref in pairs(args.tasks) do
  local _, step = follow_ref(ref)
  if step and step.task == task then states[task] = step.state end
end
return answer(states)
