-- Destroys a group with its retries and dead letters. The stream is deleted with its last group.
redis.call('UNLINK', retries, due, dead)
redis.call('HDEL', groups, group)
if groupsOf(stream)[group] then
  redis.call('XGROUP', 'DESTROY', stream, group)
  if next(groupsOf(stream)) then
    trim()
  else
    redis.call('UNLINK', stream)
  end
end
return 1
