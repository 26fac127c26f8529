-- Creates the group where it is missing. Returns 0 if the stream is missing and may not be made.
-- It writes only what differs, so that a consumer can start on a server that is out of memory.
local mayCreate, maxLength = ARGV[2] == 'true', ARGV[3]

if not mayCreate and redis.call('EXISTS', stream) == 0 then
  return 0
end
local present = groupsOf(stream)
local recorded = redis.call('HGET', groups, group)
if not present[group] then
  if recorded or not next(present) then
    -- The group was deleted, or is the stream's first, so the existing entries are its to read.
    redis.call('XGROUP', 'CREATE', stream, group, '0', 'MKSTREAM')
  else
    local added = toMap(redis.call('XINFO', 'STREAM', stream))['entries-added']
    redis.call('XGROUP', 'CREATE', stream, group, '$', 'ENTRIESREAD', added)
  end
end
if not groupsOf(retries)[group] then
  redis.call('XGROUP', 'CREATE', retries, group, '0', 'MKSTREAM')
end
if recorded ~= maxLength then
  redis.call('HSET', groups, group, maxLength)
end
return 1
