-- Sweeping an index. One damaged run must not stop the sweep for all the others.

local function dead_letter_damaged(run, step)
  local state = run_state(run)
  if not state or ENDED[state] then return end
  step.error = problem_of(
    'RUN_DAMAGED',
    'The record of step ' .. step.id .. ' is missing or damaged.',
    'Check whether it took effect, then resolve the run or force a retry.',
    {retry = {force = true}}
  )
  save(run, step)
  redis.call('ZADD', key.dead, now, ref_of(run, step))
  has_news(run)
  set_state(run, 'dead_lettered', step.error)
end

local function report_if_damaged(run, step, ref)
  if not step or step.skill == '' then dead_letter_damaged(run, damaged_step(ref:sub(#run + 2))) end
end

-- Calls `act` with the run and step of each ref that is in one of `states`. Any other leaves the index.
local function sweep(index, refs, states, act)
  for _, ref in ipairs(refs) do
    local run, step = follow_ref(ref)
    if step and states[step.state] then
      act(run, step)
    else
      redis.call('ZREM', index, ref)
      report_if_damaged(run, step, ref)
    end
  end
end

local function send_again(run, step)
  release(run, step)
  send(run, step)
end
