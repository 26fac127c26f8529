-- Returns how many events wait for the group: those it has not read, and retries and replays that are due.
local info = groupsOf(stream)[group]
return (info and unread(group, info) or 0) + redis.call('ZCOUNT', due, '-inf', micros())
