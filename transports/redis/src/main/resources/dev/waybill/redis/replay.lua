-- Schedules a dead letter's fields for its group again, and deletes the letter. Returns 0 if it was gone.
local id = ARGV[2]

if #redis.call('XRANGE', dead, id, id) == 0 then
  return 0
end
schedule(0, 3)
return redis.call('XDEL', dead, id)
