-- Acts on one entry, if its consumer and delivery count still match. Returns the time, or nil if the lease is lost.
local action, consumer, key, id, deliveries = ARGV[2], ARGV[3], KEYS[tonumber(ARGV[4])], ARGV[5], tonumber(ARGV[6])
local now = millis()

local pending = redis.call('XPENDING', key, group, id, id, 1, consumer)[1]
if not pending or pending[4] ~= deliveries then
  return false
end
if action == 'renew' then
  redis.call('XCLAIM', key, group, consumer, 0, id, 'JUSTID')
elseif action == 'release' then
  redis.call('XCLAIM', key, group, 'waybill:released', 0, id, 'TIME', 1, 'RETRYCOUNT', deliveries - 1, 'JUSTID')
else
  allowWrites()
  if action == 'retry' then
    schedule(tonumber(ARGV[7]), 8)
  elseif action == 'dead-letter' then
    redis.call('XADD', dead, '*', unpack(ARGV, 7))
  end
  redis.call('XACK', key, group, id)
  if key == retries then
    redis.call('XDEL', retries, id)
  end
end
return now
