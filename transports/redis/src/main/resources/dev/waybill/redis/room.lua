-- Returns how many more events the fullest group takes, -1 if none has a bound, or nil if there is no group.
-- It is given only the two keys that it needs: while a slot migrates, a cluster refuses a script that names a missing one.
local groups = KEYS[2]

local present = groupsOf(stream)
if not next(present) then
  return false
end
local room = -1
for name, info in pairs(present) do
  local maxLength = tonumber(redis.call('HGET', groups, name)) or 0
  if maxLength > 0 then
    local whole = named(redis.call('XINFO', 'STREAM', stream))
    local waiting = math.min(info.lag or whole.length, whole.length)
    if waiting > 0 and info['last-delivered-id'] == whole['last-generated-id'] then
      -- Older servers forget reads in a restart or failover, and overstate the lag from then on.
      redis.call('XGROUP', 'SETID', stream, name, whole['last-generated-id'], 'ENTRIESREAD', whole['entries-added'])
      waiting = 0
    end
    local left = math.max(0, maxLength - waiting)
    room = room < 0 and left or math.min(room, left)
  end
end
return room
