-- Acknowledges many entries at once, if none of their leases can have lapsed by the server's clock. Else returns 0.
local key, earliestLapse = KEYS[tonumber(ARGV[2])], tonumber(ARGV[3])

if millis() >= earliestLapse then
  return 0
end
redis.call('XACK', key, group, unpack(ARGV, 4))
if key == retries then
  redis.call('XDEL', retries, unpack(ARGV, 4))
end
return 1
