-- Whose a run is, in the private Redis.

local function owner_of(run)
  return project ~= '' and run_field(run, 'project') or ''
end
function key.finished_of(run) return key.finished .. tag_of(owner_of(run)) end
function key.alerts_of(run) return key.alerts .. tag_of(owner_of(run)) end
function key.sleepers_of(run) return key.sleepers .. tag_of(owner_of(run)) end

-- Whether the caller's lists show the run. A folder that is no project sees them all.
local function is_listed(run)
  for place in string.gmatch(project == '\n' and '' or owner_of(run), '[^\n]+') do
    if not string.find(project, '\n' .. place .. '\n', 1, true) then return false end
  end
  return true
end
