-- Records on a request's ticket that one replica has no room for it. Returns 1 if that replica was the last, and so has
-- taken the ticket. It is given only the ticket's key, and the request's channel.
local ticket, channel = KEYS[1], ARGV[1]

-- A ticket starts empty, and grows by a byte for each refusal.
local refusals = redis.call('GET', ticket)
if not refusals then
  return 0
end
if #refusals + 1 >= redis.call('PUBSUB', 'NUMSUB', channel)[2] then
  return redis.call('DEL', ticket)
end
redis.call('APPEND', ticket, '.')
return 0
