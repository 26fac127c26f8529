-- Precedes every script. All but capacity.lua and refuse.lua get one group's keys, and its name as the first argument.
local stream, retries, due, dead, groups = unpack(KEYS)
local group = ARGV[1]

local function micros()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2]
end

local function millis()
  return math.floor(micros() / 1000)
end

local function toMap(list)
  local map = {}
  for i = 1, #list, 2 do
    map[list[i]] = list[i + 1]
  end
  return map
end

local function size(entry)
  local bytes = 0
  for _, part in ipairs(entry[2]) do
    bytes = bytes + #part
  end
  return bytes
end

local function groupsOf(key)
  local found = {}
  if redis.call('EXISTS', key) == 1 then
    for _, list in ipairs(redis.call('XINFO', 'GROUPS', key)) do
      local info = toMap(list)
      found[info.name] = info
    end
  end
  return found
end

-- How many entries of the stream a group has yet to read.
local function unread(name, info)
  local whole = toMap(redis.call('XINFO', 'STREAM', stream))
  local waiting = math.min(info.lag or whole.length, whole.length)
  if waiting > 0 and info['last-delivered-id'] == whole['last-generated-id'] then
    -- Older servers forget reads in a restart or failover, and overstate the lag from then on.
    redis.call('XGROUP', 'SETID', stream, name, whole['last-generated-id'], 'ENTRIESREAD', whole['entries-added'])
    waiting = 0
  end
  return waiting
end

-- Stores the arguments from the given one on, as an entry that this group alone gets after the delay.
local function schedule(delayMillis, firstField)
  local id = redis.call('XADD', retries, '*', unpack(ARGV, firstField))
  redis.call('ZADD', due, micros() + delayMillis * 1000, id)
end

local function expireDeadLetters(retentionMillis)
  if retentionMillis > 0 then
    redis.call('XTRIM', dead, 'MINID', math.max(0, millis() - retentionMillis))
  end
end

-- Ids are compared as text, since their halves may not fit a Lua number.
local function sortable(id)
  local time, sequence = id:match('(%d+)-(%d+)')
  return ('0'):rep(20 - #time) .. time .. ('0'):rep(20 - #sequence) .. sequence
end

-- Removes what every group has read and settled, the groups of plain clients included.
local function trim()
  local oldest
  for name, info in pairs(groupsOf(stream)) do
    local read = info['last-delivered-id']
    local time, sequence = read:match('(%d+)-(%d+)')
    local need = #sequence < 14 and time .. '-' .. (sequence + 1) or read
    if info.pending > 0 then
      local pending = redis.call('XPENDING', stream, name)[2]
      need = sortable(pending) < sortable(need) and pending or need
    end
    if not oldest or sortable(need) < sortable(oldest) then
      oldest = need
    end
  end
  -- An exact trim takes no LIMIT and blocks the server, so it runs only once approximate trims have left little.
  if oldest and redis.call('XTRIM', stream, 'MINID', '~', oldest, 'LIMIT', 200000) < 100000 then
    redis.call('XTRIM', stream, 'MINID', oldest)
  end
end

-- A write that changes nothing. After its first write a script may exceed maxmemory, so a full server can still drain.
local function allowWrites()
  redis.call('XACK', stream, group, '0-0')
end

-- A stream of Waybill's is deleted with its last group.
local function removeListener(hash, name, ownsStream)
  redis.call('HDEL', hash, name)
  if groupsOf(stream)[name] then
    redis.call('XGROUP', 'DESTROY', stream, name)
    if ownsStream and not next(groupsOf(stream)) and redis.call('EXISTS', hash) == 0 then
      redis.call('UNLINK', stream)
    end
  end
end

-- In place of a max-length, a listener's group has the time at which it lapses, negated.
local function removeLapsedListeners(hash, ownsStream)
  for name, value in pairs(toMap(redis.call('HGETALL', hash))) do
    local lapses = -(tonumber(value) or 0)
    if lapses > 0 and lapses < millis() then
      removeListener(hash, name, ownsStream)
    end
  end
end
