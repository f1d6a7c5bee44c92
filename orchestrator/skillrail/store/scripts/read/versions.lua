-- In: only (some versions, or else all); unless_changed (a `changed` that the caller has seen);
--   with_lists; of_project (or else the caller's).
-- Out: changed, held and lists (both of which map to JSON), and withdrawn.

local tag = tag_of(args.of_project or project)
local found = {withdrawn = withdrawn or nil}
if tag ~= own('') then found.withdrawn = redis.call('GET', key.withdrawn(tag)) or nil end
if args.only then
  found.held = {}
  for i, stored in ipairs(redis.call('HMGET', key.versions(tag), unpack(args.only))) do
    found.held[args.only[i]] = stored or nil
  end
  return answer(found)
end
found.changed = redis.call('GET', key.versions_changed(tag)) or ''
if found.changed ~= args.unless_changed then found.held = hash(key.versions(tag)) end
if args.with_lists then found.lists = hash(key.version_lists(tag)) end
return answer(found)
