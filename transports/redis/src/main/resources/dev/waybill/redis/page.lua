-- Returns how many dead letters there are, a page of those in a range, and whether the range has more.
local retention, from, to, max, maxBytes = tonumber(ARGV[2]), ARGV[3], ARGV[4], tonumber(ARGV[5]), tonumber(ARGV[6])
expireDeadLetters(retention)

local page, bytes = {}, 0
local entry = redis.call('XRANGE', dead, from, to, 'COUNT', 1)[1]
while entry and #page < max and bytes < maxBytes do
  page[#page + 1] = entry
  bytes = bytes + size(entry)
  entry = redis.call('XRANGE', dead, '(' .. entry[1], to, 'COUNT', 1)[1]
end
return {redis.call('XLEN', dead), page, entry and 1 or 0}
