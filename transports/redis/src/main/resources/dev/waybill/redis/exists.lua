-- Returns 1 if the stream has the group.
return groupsOf(stream)[group] and 1 or 0
