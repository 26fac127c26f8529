-- Claims entries that were released, whose lease has lapsed or whose retry is due.
-- It also trims the stream, and removes idle consumers and expired dead letters.
-- Returns the time, and for each claim its key number, delivery count and entry.
local consumer, lease, max, maxBytes = ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local trims, retention = ARGV[6] == 'true', tonumber(ARGV[7])
local now, claimed, bytes = millis(), {}, 0

local function claim(key, id, deliveries)
  if #claimed >= max or bytes >= maxBytes then
    return false
  end
  -- An entry that someone deleted yields nothing, and stops being pending.
  local entry = redis.call('XCLAIM', KEYS[key], group, consumer, 0, id, 'RETRYCOUNT', deliveries, 'FORCE')[1]
  if entry then
    claimed[#claimed + 1] = {key, deliveries, entry}
    bytes = bytes + size(entry)
  end
  return true
end

for key = 1, 2 do
  for _, pending in ipairs(redis.call('XPENDING', KEYS[key], group, 'IDLE', lease, '-', '+', max)) do
    claim(key, pending[1], pending[4] + 1)
  end
  for _, list in ipairs(redis.call('XINFO', 'CONSUMERS', KEYS[key], group)) do
    local other = toMap(list)
    -- Removing a consumer drops its pending entries. One that has none loses nothing, even if it is alive.
    if other.pending == 0 and other.idle >= lease and other.name ~= consumer and other.name:find('^waybill:') then
      redis.call('XGROUP', 'DELCONSUMER', KEYS[key], group, other.name)
    end
  end
end
for _, id in ipairs(redis.call('ZRANGE', due, '-inf', micros(), 'BYSCORE', 'LIMIT', 0, max)) do
  if claim(2, id, 1) then
    redis.call('ZREM', due, id)
  end
end
if trims then
  trim()
end
expireDeadLetters(retention)
return {now, claimed}
