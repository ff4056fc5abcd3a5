-- Registered LTI platforms, and what their launches tell us about courses.

-- `name` is the issuer and the client id.
local function save_platform(id, name, settings, origins, is_new)
  local former = redis.call('HGET', key('platform', id), 'name')
  if not former and is_new == '0' then return 'deleted' end
  if name ~= former and redis.call('HSETNX', key('platform-names'), name, id) == 0 then return 'taken' end
  if not former then
    redis.call('ZADD', key('platforms'), next_number(), id)
  elseif name ~= former then
    redis.call('HDEL', key('platform-names'), former)
  end
  redis.call('HSET', key('platform', id), 'settings', settings, 'name', name)
  redis.call('HSET', key('origins'), id, origins)
  return 'saved'
end

-- Its classes stay, for the admin. Its teachers are signed out, and nothing more is sent.
local function remove_platform(id)
  local name = redis.call('HGET', key('platform', id), 'name')
  if not name then return end
  for _, class in ipairs(redis.call('HVALS', key('external', id))) do
    local instructor = key('instructor', redis.call('HGET', key('class', class), 'teacher'))
    redis.call('HDEL', key('tokens'), redis.call('HGET', instructor, 'token') or '')
    redis.call('HDEL', instructor, 'token')
  end
  for _, delivery in ipairs(redis.call('ZRANGE', key('outbox', id), 0, -1)) do drop_delivery(delivery) end
  redis.call('HDEL', key('platform-names'), name)
  redis.call('HDEL', key('origins'), id)
  redis.call('ZREM', key('platforms'), id)
  redis.call('DEL', key('platform', id), key('linked-lessons', id))
  erase_later()
end

local function note_course(class, platform, course, fetch_roster)
  if redis.call('EXISTS', key('class', class)) == 0 then return end
  redis.call('HSET', key('class', class), 'course', course)
  if fetch_roster == '1' then enqueue(platform, class, 'roster', class) end
end

local function note_instructor(class, digest)
  if redis.call('EXISTS', key('class', class)) == 1 then redis.call('SADD', key('staff', class), digest) end
end

-- The next key has been published all along, so platforms that cache our keys already have it.
local function rotate_keys(fresh)
  local current, following = unpack(redis.call('HMGET', key('secrets'), 'current', 'next'))
  redis.call('HSET', key('secrets'), 'previous', current, 'current', following, 'next', fresh)
  erase_later()
end

local commands = {
  save_platform = save_platform, remove_platform = remove_platform, note_course = note_course,
  note_instructor = note_instructor, rotate_keys = rotate_keys,
}
