-- Returns how many more events the fullest group takes, -1 if none has a bound, or nil if there is no group.
-- It is given only the two keys that it needs: while a slot migrates, a cluster refuses a script that names a missing one.
local groups = KEYS[2]

removeLapsedListeners(groups, true)
local present = groupsOf(stream)
if not next(present) then
  return false
end
local room = -1
for name, info in pairs(present) do
  local maxLength = tonumber(redis.call('HGET', groups, name)) or 0
  if maxLength > 0 then
    local left = math.max(0, maxLength - unread(name, info))
    room = room < 0 and left or math.min(room, left)
  end
end
return room
