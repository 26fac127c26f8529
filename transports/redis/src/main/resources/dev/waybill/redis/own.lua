-- Takes, keeps, frees or checks the ownership of an ordered queue. Returns 0 if another consumer has it.
-- The key holds the owner's name, which lasts across connections, and after it that of its consumer.
local key, action, owner, consumer, lease = KEYS[6], ARGV[2], ARGV[3], ARGV[4], ARGV[5]
local holder, own = redis.call('GET', key), owner .. ' ' .. consumer

if holder ~= own and not (action == 'take' and (not holder or holder:sub(1, #owner + 1) == owner .. ' ')) then
  return 0
elseif action == 'check' then
  -- A read cannot be fenced, so a former owner may have taken entries. Returns 2 if it has.
  for _, other in ipairs(redis.call('XPENDING', stream, group)[4] or {}) do
    if other[1] ~= consumer then
      return 2
    end
  end
elseif action == 'free' then
  redis.call('DEL', key)
else
  allowWrites()
  redis.call('SET', key, own, 'PX', lease)
end
return 1
