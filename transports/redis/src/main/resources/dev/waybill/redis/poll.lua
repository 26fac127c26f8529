-- Claims entries that were released, whose lease has lapsed or whose retry is due.
-- It also trims the stream, and removes idle consumers and expired dead letters.
-- Returns the time, 1 if a replica that states no lease holds entries, and each claim's key number, delivery count and entry.
-- The owner of an ordered queue also gives its key and that key's value. It claims from former owners at once, and returns 2
-- in place of that 1 while a competing consumer holds entries, which come first.
local consumer, lease, max, maxBytes = ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local trims, retention, unstatedLease = ARGV[6] == 'true', tonumber(ARGV[7]), tonumber(ARGV[8])
local now, claimed, bytes, unstated = millis(), {}, 0, 0
local ordered, competed = KEYS[6] ~= nil, false

if ordered and redis.call('GET', KEYS[6]) ~= ARGV[9] then
  return {now, 2, {}}
end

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

-- A holder renews at the pace of its own lease, which ends its name. A plain client gets that of the caller.
local function leaseOf(holder)
  if ordered and holder:find('^waybill:%-') then
    return 0
  end
  if holder:find('^waybill:[%x-]+$') then
    unstated = 1
    return unstatedLease
  end
  return tonumber(holder:match('^waybill:[%x-]+:(%d+)$')) or lease
end

for key = 1, 2 do
  local lapsed, holders = {}, 0
  for _, list in ipairs(redis.call('XINFO', 'CONSUMERS', KEYS[key], group)) do
    local other = toMap(list)
    if other.pending > 0 and not (ordered and other.name == consumer) then
      local found = redis.call('XPENDING', KEYS[key], group, 'IDLE', leaseOf(other.name), '-', '+', max, other.name)
      competed = competed or (ordered and #found < math.min(max, other.pending))
      holders = holders + math.min(#found, 1)
      for _, pending in ipairs(found) do
        lapsed[#lapsed + 1] = pending
      end
    elseif other.pending == 0 and other.idle >= lease and other.name ~= consumer and other.name:find('^waybill:') then
      -- Removing a consumer drops its pending entries. One that has none loses nothing, even if it is alive.
      redis.call('XGROUP', 'DELCONSUMER', KEYS[key], group, other.name)
    end
  end
  if competed then
    return {now, 2, claimed}
  end
  if holders > 1 then
    for _, pending in ipairs(lapsed) do
      pending.place = sortable(pending[1])
    end
    table.sort(lapsed, function(a, b) return a.place < b.place end)
  end
  for _, pending in ipairs(lapsed) do
    claim(key, pending[1], pending[4] + 1)
  end
end
for _, id in ipairs(redis.call('ZRANGE', due, '-inf', micros(), 'BYSCORE', 'LIMIT', 0, max)) do
  if claim(2, id, 1) then
    redis.call('ZREM', due, id)
  end
end
removeLapsedListeners(groups, trims)
if trims then
  trim()
end
expireDeadLetters(retention)
return {now, unstated, claimed}
