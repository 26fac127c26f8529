-- Starts, keeps or ends the group of one broadcast listener. Returns 0 if the group, or a stream that may not be made, is gone.
local action, lease, mayCreate, trims = ARGV[2], tonumber(ARGV[3]), ARGV[4] == 'true', ARGV[5] == 'true'

if action == 'end' then
  removeListener(groups, group, trims)
  return 1
end
if action == 'start' and (mayCreate or redis.call('EXISTS', stream) == 1) then
  redis.call('XGROUP', 'CREATE', stream, group, '$', 'MKSTREAM')
elseif not groupsOf(stream)[group] then
  return 0
end
allowWrites()
redis.call('HSET', groups, group, string.format('-%d', millis() + lease))
removeLapsedListeners(groups, trims)
if trims then
  trim()
end
return 1
