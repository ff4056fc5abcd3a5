-- Tokens, keys, classes and seats. A holder is the record that a token belongs to.

local JOIN_WINDOW_SECONDS = 60
local JOINING_SECONDS = 3600
local MISSES_OVERALL = 30
local MISSES_FOR_A_CLASS = 100

local function void_token(holder)
  local digest = redis.call('HGET', holder, 'token')
  if digest then redis.call('HDEL', key('tokens'), digest) end
  redis.call('HDEL', holder, 'token')
end

local function give_token(holder, digest)
  void_token(holder)
  redis.call('HSET', holder, 'token', digest)
  redis.call('HSET', key('tokens'), digest, holder)
end

local function set_admin_token(digest)
  redis.call('HSET', key('admin'), 'role', 'admin', 'id', 'admin', 'name', 'admin')
  give_token(key('admin'), digest)
end

local function replace_token(holder, digest)
  if redis.call('EXISTS', holder) == 0 then return 0 end
  give_token(holder, digest)
  return 1
end

local function revoke_key(id)
  void_token(key('key', id))
  redis.call('HDEL', key('origins'), id)
  for _, class in ipairs(redis.call('ZRANGE', key('classes', id), 0, -1)) do
    void_token(key('instructor', redis.call('HGET', key('class', class), 'instructor') or ''))
  end
  for _, webhook in ipairs(redis.call('ZRANGE', key('webhooks', id), 0, -1)) do delete_webhook(webhook) end
end

local function add_key(id, name, role, created, digest, origins)
  redis.call('HSET', key('key', id), 'id', id, 'name', name, 'role', role, 'created', created)
  redis.call('HSET', key('origins'), id, origins)
  give_token(key('key', id), digest)
  redis.call('ZADD', key('keys'), next_number(), id)
end

-- `joined` is the class's highest seat number at that moment: those up to it are classmates.
local function note_first_use(holder, class)
  if class then redis.call('HSETNX', holder, 'joined', redis.call('HGET', key('class', class), 'last_seat') or 0) end
end

-- A ticket or a session stands for a holder's own token, and is worthless once that is replaced.
-- With `only`, it reaches no assignment but that one.
local function issue_ticket(holder, digest, seconds, session_seconds, only)
  local token = redis.call('HGET', holder, 'token') or 'none'
  redis.call('SET', key('ticket', digest), token .. ' ' .. session_seconds .. ' ' .. only, 'EX', seconds)
end

-- Returns how long the session lasts.
local function redeem_ticket(ticket, session)
  local token, seconds, only = string.match(redis.call('GETDEL', key('ticket', ticket)) or '', '(%S+) (%S+) ?(%S*)')
  local holder = token and redis.call('HGET', key('tokens'), token)
  if not holder then return 0 end
  note_first_use(holder, redis.call('HGET', holder, 'class_id'))
  redis.call('SET', key('session', session), token .. ' ' .. only, 'EX', seconds)
  return tonumber(seconds)
end

local function identify(digest)
  local token, only = string.match(redis.call('GET', key('session', digest)) or digest, '(%S+) ?(%S*)')
  local name = redis.call('HGET', key('tokens'), token)
  if not name then return false end
  local holder = record(name)
  if not holder.joined then note_first_use(name, holder.class_id) end
  holder.paused = redis.call('SISMEMBER', key('paused'), holder.class_id or '') == 1
  if only ~= '' then holder.only_assignment = only end
  return cjson.encode(holder)
end

-- A teacher's preview has the number 0, which keeps it off every list.
local function make_seat(class, id, animal, digest, number)
  number = number or redis.call('HINCRBY', key('class', class), 'last_seat', 1)
  redis.call('HSET', key('seat', id), 'role', 'seat', 'id', id, 'class_id', class, 'year', year_of(class),
    'name', number == 0 and animal or animal .. ' ' .. number)
  give_token(key('seat', id), digest)
  redis.call('ZADD', key('seats', class), number, id)
end

-- Those who have left take no room.
local function seats_taken(class)
  return redis.call('ZCOUNT', key('seats', class), 1, '+inf') - redis.call('SCARD', key('left', class))
end

-- Returns the ids of the seats. One with an external id that the class knows is not made again.
local function add_seats(class, most, encoded)
  if redis.call('EXISTS', key('class', class)) == 0 then return 'gone' end
  local asked, ids, new = cjson.decode(encoded), {}, 0
  for i, seat in ipairs(asked) do
    ids[i] = redis.call('HGET', key('external', class), 'seat ' .. seat.external) or seat.id
    if ids[i] == seat.id then new = new + 1 end
  end
  if new > 0 and seats_taken(class) + new > tonumber(most) then return 'too many' end
  for i, seat in ipairs(asked) do
    redis.call('SREM', key('left', class), ids[i])
    if ids[i] == seat.id then
      make_seat(class, seat.id, seat.animal, seat.digest)
      if seat.external ~= '' then
        redis.call('HSET', key('seat', seat.id), 'external_id', seat.external)
        redis.call('HSET', key('external', class), 'seat ' .. seat.external, seat.id)
      elseif redis.call('HEXISTS', key('class', class), 'limit_is_chosen') == 0 then
        redis.call('HINCRBY', key('class', class), 'join_limit', 1)
      end
    end
  end
  return ids
end

-- The start of a join code finds the class, and the rest proves that one was told it.
local function locator(code)
  return string.sub(code, 1, 4)
end

local function set_code(class, code)
  if redis.call('EXISTS', key('class', class)) == 0 then return 1 end
  if redis.call('HSETNX', key('codes'), locator(code), class) == 0 then return 0 end
  local old = redis.call('HGET', key('class', class), 'join_code')
  if old then redis.call('HDEL', key('codes'), locator(old)) end
  redis.call('HSET', key('class', class), 'join_code', code)
  redis.call('DEL', key('misses', class))
  return 1
end

-- An identity that teaches one class and no other. Returns its id, which stays once it is made.
local function add_instructor(class, id, digest)
  local name, known = unpack(redis.call('HMGET', key('class', class), 'name', 'instructor'))
  if not name then return false end
  id = known or id
  redis.call('HSET', key('class', class), 'instructor', id)
  redis.call('HSET', key('instructor', id), 'role', 'instructor', 'id', id, 'name', name)
  if redis.call('HEXISTS', key('instructor', id), 'token') == 0 then give_token(key('instructor', id), digest) end
  redis.call('ZADD', key('classes', id), 'NX', next_number(), class)
  return id
end

-- Returns the id, which is that of an earlier class if its maker has one with this external id.
-- A platform's class is taught by an identity of its own, which the course's instructors share.
local function add_class(id, code, name, maker, created, external, teacher, digest)
  local earlier = redis.call('HGET', key('external', maker), external)
  if earlier then return earlier end
  if redis.call('HEXISTS', key('codes'), locator(code)) == 1 then return false end
  redis.call('HSET', key('class', id), 'id', id, 'name', name, 'teacher', teacher, 'created', created)
  if external ~= '' then
    redis.call('HSET', key('external', maker), external, id)
    redis.call('HSET', key('class', id), 'maker', maker, 'external_id', external)
  end
  if teacher ~= maker then add_instructor(id, teacher, digest) end
  local number = next_number()
  redis.call('ZADD', key('classes', teacher), number, id)
  redis.call('ZADD', key('classes', 'admin'), number, id)
  set_code(id, code)
  return id
end

local function set_paused(class, paused)
  redis.call(paused and 'SADD' or 'SREM', key('paused'), class)
  for _, seat in ipairs(redis.call('ZRANGE', key('seats', class), 0, -1)) do
    for _, lane in ipairs({'quick', 'long'}) do
      local flow = class .. '/' .. seat .. '/' .. lane
      if paused then redis.call('ZREM', key('flows'), flow) else open_flow(flow) end
    end
  end
  if paused then return end
  for _, run in ipairs(redis.call('ZRANGE', key('held', class), 0, -1)) do begin_run(run) end
  redis.call('DEL', key('held', class))
end

local function change_class(class, encoded)
  if redis.call('EXISTS', key('class', class)) == 0 then return end
  local changes = cjson.decode(encoded)
  if changes.name then redis.call('HSET', key('class', class), 'name', changes.name) end
  if changes.join_limit then
    redis.call('HSET', key('class', class), 'join_limit', changes.join_limit, 'limit_is_chosen', 1)
  end
  if changes.paused ~= nil then set_paused(class, changes.paused) end
  if changes.expires == cjson.null then
    redis.call('ZREM', key('expiries'), class)
  elseif changes.expires then
    redis.call('ZADD', key('expiries'), changes.expires, class)
  end
end

local function miss(name)
  local misses = redis.call('INCR', name)
  if misses == 1 then redis.call('EXPIRE', name, JOIN_WINDOW_SECONDS) end
  return misses
end

-- Guesses are counted by the class that they aim at, never by address. So a class behind one router
-- is not locked out by a stranger's guesses, and no address has to be stored.
-- A repeated request has the same `receipt`, which keeps the salt of its token, and so finds its seat.
local function join(code, id, animal, digest, most, receipt, salt)
  local class = redis.call('HGET', key('codes'), locator(code))
  local barred = class and tonumber(redis.call('GET', key('misses', class)) or 0) >= MISSES_FOR_A_CLASS
  if barred or not class or redis.call('HGET', key('class', class), 'join_code') ~= code then
    if class then miss(key('misses', class)) end
    local slow_down = miss(key('misses')) > MISSES_OVERALL or barred
    return {slow_down and 'slow down' or 'wrong', ''}
  end
  if receipt ~= '' and (redis.call('GET', key('ticket', 'join', receipt)) or salt) ~= salt then return {'again', ''} end
  local earlier = redis.call('HGET', key('tokens'), digest)
  if earlier then return {'joined', redis.call('HGET', earlier, 'id')} end
  local limit, joined = unpack(redis.call('HMGET', key('class', class), 'join_limit', 'joined_by_code'))
  if tonumber(joined or 0) >= tonumber(limit or 0) or seats_taken(class) >= tonumber(most) then return {'full', ''} end
  make_seat(class, id, animal, digest)
  note_first_use(key('seat', id), class)
  redis.call('HSET', key('seat', id), 'by_code', 1)
  -- Or a pupil who has been given more time could take a second seat, and read the solutions there.
  for _, assignment in ipairs(redis.call('ZRANGE', key('assignments', class), 0, -1)) do
    if cjson.decode(redis.call('HGET', key('assignment', assignment), 'terms')).was_released then
      redis.call('HSET', key('answers', assignment, id), 'standing', '{"barred":true}')
    end
  end
  redis.call('HINCRBY', key('class', class), 'joined_by_code', 1)
  if receipt ~= '' then redis.call('SET', key('ticket', 'join', receipt), salt, 'EX', JOINING_SECONDS) end
  return {'joined', id}
end

-- The seat's work is deleted afterwards, in portions, by whoever finds it in `removed`.
local function remove_seat(id)
  local seat = record(key('seat', id))
  if not seat then return end
  local class = seat.class_id
  if seat.external_id then redis.call('HDEL', key('external', class), 'seat ' .. seat.external_id) end
  if seat.by_code then redis.call('HINCRBY', key('class', class), 'joined_by_code', -1) end
  void_token(key('seat', id))
  redis.call('DEL', key('seat', id))
  for _, assignment in ipairs(redis.call('ZRANGE', key('assignments', class), 0, -1)) do
    redis.call('DEL', key('answers', assignment, id))
    drop_delivery(delivery_id(assignment, assignment .. ':' .. id))
  end
  erase_drawings_of(class, id)
  redis.call('ZREM', key('seats', class), id)
  redis.call('SREM', key('left', class), id)
  redis.call('HSET', key('removed'), id, class)
end

-- It takes the place of that teacher's previous one.
local function add_preview(class, teacher, id, name, digest)
  if redis.call('EXISTS', key('class', class)) == 0 then return end
  remove_seat(redis.call('HGET', key('external', class), 'preview ' .. teacher) or '')
  make_seat(class, id, name, digest, 0)
  redis.call('HSET', key('seat', id), 'preview', 1)
  redis.call('HSET', key('external', class), 'preview ' .. teacher, id)
end

-- If nobody has joined or marked it, or trained for it.
local function drop_unused_seat(class, seat)
  local uses = redis.call('HEXISTS', key('seat', seat), 'joined') + redis.call('EXISTS', key('runs', seat))
  for _, assignment in ipairs(redis.call('ZRANGE', key('assignments', class), 0, -1)) do
    uses = uses + redis.call('HEXISTS', key('answers', assignment, seat), 'graded')
  end
  if uses == 0 then remove_seat(seat) end
end

-- A year's pupils are the seats with numbers after `first`, up to the last that a leaver has seen.
-- Returns that number if two thirds of them have left.
local function end_of_year(class, first, limit)
  local last, gone = 0, 0
  for _, seat in ipairs(redis.call('ZRANGEBYSCORE', key('seats', class), '(' .. first, limit)) do
    if redis.call('SISMEMBER', key('left', class), seat) == 1 then
      last = math.max(last, redis.call('HGET', key('seat', seat), 'joined') or 0)
    end
  end
  local seats = redis.call('ZRANGEBYSCORE', key('seats', class), '(' .. first, math.min(last, limit))
  for _, seat in ipairs(seats) do gone = gone + redis.call('SISMEMBER', key('left', class), seat) end
  return gone > 0 and 3 * gone >= 2 * #seats and last
end

-- Each year begins after the seat number that the class has under "year N".
local function set_year(class, year, first)
  redis.call('HSET', key('class', class), 'year', year)
  for _, seat in ipairs(redis.call('ZRANGEBYSCORE', key('seats', class), '(' .. first, '+inf')) do
    redis.call('HSET', key('seat', seat), 'year', year)
  end
end

-- `encoded` lists all seats that the roster lacks. It may show that the course has been reset for
-- a new year; or, if they come back before that year has an assignment, that it has not.
local function note_leavers(class, encoded)
  local name, leavers, year = key('class', class), cjson.decode(encoded), tonumber(year_of(class))
  if redis.call('EXISTS', name) == 0 then return end
  local before = redis.call('SMEMBERS', key('left', class))
  redis.call('DEL', key('left', class))
  for _, seat in ipairs(leavers) do
    if redis.call('EXISTS', key('seat', seat)) == 1 then redis.call('SADD', key('left', class), seat) end
  end
  local first, returned = tonumber(redis.call('HGET', name, 'year ' .. year) or 0), false
  for _, seat in ipairs(before) do returned = returned or redis.call('SISMEMBER', key('left', class), seat) == 0 end
  local last = end_of_year(class, first, 2 ^ 31)
  if last then
    redis.call('HSET', name, 'year ' .. year + 1, last)
    return set_year(class, year + 1, last)
  end
  local newest = redis.call('ZRANGE', key('assignments', class), -1, -1)[1] or ''
  if returned and year > 0 and tonumber(redis.call('HGET', key('assignment', newest), 'year') or 0) < year
      and not end_of_year(class, redis.call('HGET', name, 'year ' .. year - 1) or 0, first) then
    set_year(class, year - 1, first)
  end
  for _, seat in ipairs(leavers) do
    if tonumber(redis.call('ZSCORE', key('seats', class), seat) or 0) > first then drop_unused_seat(class, seat) end
  end
end

local function remove_instructor(id)
  void_token(key('instructor', id))
  redis.call('DEL', key('instructor', id), key('lessons', id), key('classes', id))
  redis.call('HSET', key('removed'), id, '')
end

local function remove_class(id)
  local class = record(key('class', id))
  if not class then return end
  for _, each in ipairs(redis.call('ZRANGE', key('collections', id), 0, -1)) do delete_collection(each) end
  for _, seat in ipairs(redis.call('ZRANGE', key('seats', id), 0, -1)) do remove_seat(seat) end
  for _, each in ipairs(redis.call('ZRANGE', key('assignments', id), 0, -1)) do delete_assignment(each) end
  redis.call('HDEL', key('codes'), locator(class.join_code))
  redis.call('ZREM', key('classes', class.teacher), id)
  redis.call('ZREM', key('classes', 'admin'), id)
  redis.call('ZREM', key('expiries'), id)
  redis.call('SREM', key('paused'), id)
  for _, dataset in ipairs(redis.call('ZRANGE', key('datasets', id), 0, -1)) do
    local classes = redis.call('HGET', key('dataset', dataset), 'classes')
    redis.call('HSET', key('dataset', dataset), 'classes', (string.gsub(classes, id, '')))
  end
  if class.maker then redis.call('HDEL', key('external', class.maker), class.external_id) end
  if class.instructor then remove_instructor(class.instructor) end
  drop_log(id)
  redis.call('DEL', key('class', id), key('misses', id), key('datasets', id), key('external', id), key('staff', id),
    key('held', id))
  erase_later()
end

local function remove_expired()
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', key('expiries'), '-inf', now())) do
    remove_class(id)
  end
end

local commands = {
  revoke_key = revoke_key, note_leavers = note_leavers, drop_unused_seat = drop_unused_seat,
  add_preview = add_preview, add_instructor = add_instructor,
  set_admin_token = set_admin_token, replace_token = replace_token, add_key = add_key,
  identify = identify, add_seats = add_seats, set_code = set_code, add_class = add_class,
  change_class = change_class, join = join, remove_seat = remove_seat, remove_class = remove_class,
  remove_expired = remove_expired, issue_ticket = issue_ticket, redeem_ticket = redeem_ticket,
}
