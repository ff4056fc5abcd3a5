-- Tokens, keys, classes and seats. A holder is the record that a token belongs to.

local JOIN_WINDOW_SECONDS = 60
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
  -- A new slip is for somebody, so the join code must not give its seat away.
  if redis.call('HEXISTS', holder, 'class_id') == 1 then redis.call('HSET', holder, 'joined', 1) end
  return 1
end

local function revoke_key(id)
  void_token(key('key', id))
  redis.call('HDEL', key('origins'), id)
  for _, webhook in ipairs(redis.call('ZRANGE', key('webhooks', id), 0, -1)) do delete_webhook(webhook) end
end

local function add_key(id, name, role, created, digest, origins)
  redis.call('HSET', key('key', id), 'id', id, 'name', name, 'role', role, 'created', created)
  redis.call('HSET', key('origins'), id, origins)
  give_token(key('key', id), digest)
  redis.call('ZADD', key('keys'), next_number(), id)
end

-- A ticket or a session stands for a holder's own token, and is worthless once that is replaced.
local function issue_ticket(holder, digest, seconds, session_seconds)
  local token = redis.call('HGET', holder, 'token') or 'none'
  redis.call('SET', key('ticket', digest), token .. ' ' .. session_seconds, 'EX', seconds)
end

-- Returns how long the session lasts.
local function redeem_ticket(ticket, session)
  local token, seconds = string.match(redis.call('GETDEL', key('ticket', ticket)) or '', '(%S+) (%S+)')
  if not token or redis.call('HEXISTS', key('tokens'), token) == 0 then return 0 end
  redis.call('SET', key('session', session), token, 'EX', seconds)
  return tonumber(seconds)
end

local function identify(digest)
  local name = redis.call('HGET', key('tokens'), redis.call('GET', key('session', digest)) or digest)
  if not name then return false end
  local holder = record(name)
  -- A seat counts as taken from the first use of its slip, so that the join code passes it over.
  if holder.class_id and not holder.joined then redis.call('HSET', name, 'joined', 1) end
  return cjson.encode(holder)
end

-- Returns the ids of the seats. One with an external id that the class knows is not made again.
local function add_seats(class, most, encoded)
  if redis.call('EXISTS', key('class', class)) == 0 then return 'gone' end
  local asked, ids, total = cjson.decode(encoded), {}, redis.call('ZCARD', key('seats', class))
  for i, seat in ipairs(asked) do
    ids[i] = redis.call('HGET', key('external', class), 'seat ' .. seat.external) or seat.id
    if ids[i] == seat.id then total = total + 1 end
  end
  if total > tonumber(most) then return 'too many' end
  for i, seat in ipairs(asked) do
    if ids[i] == seat.id then
      local name, number = key('seat', seat.id), redis.call('HINCRBY', key('class', class), 'last_seat', 1)
      redis.call('HSET', name, 'role', 'seat', 'id', seat.id, 'class_id', class, 'name', seat.animal .. ' ' .. number)
      give_token(name, seat.digest)
      redis.call('ZADD', key('seats', class), number, seat.id)
      if seat.external ~= '' then
        redis.call('HSET', name, 'external_id', seat.external)
        redis.call('HSET', key('external', class), 'seat ' .. seat.external, seat.id)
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
  if teacher ~= maker then
    redis.call('HSET', key('instructor', teacher), 'role', 'instructor', 'id', teacher, 'name', name)
    give_token(key('instructor', teacher), digest)
  end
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
end

local function change_class(class, encoded)
  if redis.call('EXISTS', key('class', class)) == 0 then return end
  local changes = cjson.decode(encoded)
  if changes.name then redis.call('HSET', key('class', class), 'name', changes.name) end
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
local function join(code, digest)
  local class = redis.call('HGET', key('codes'), locator(code))
  local barred = class and tonumber(redis.call('GET', key('misses', class)) or 0) >= MISSES_FOR_A_CLASS
  if barred or not class or redis.call('HGET', key('class', class), 'join_code') ~= code then
    if class then miss(key('misses', class)) end
    local slow_down = miss(key('misses')) > MISSES_OVERALL or barred
    return {slow_down and 'slow down' or 'wrong', ''}
  end
  -- Slips are handed out from the first seat on, so the code fills the class from the last.
  for _, seat in ipairs(redis.call('ZREVRANGE', key('seats', class), 0, -1)) do
    if redis.call('HEXISTS', key('seat', seat), 'external_id') == 0
        and redis.call('HSETNX', key('seat', seat), 'joined', 1) == 1 then
      give_token(key('seat', seat), digest)
      return {'joined', seat}
    end
  end
  return {'full', ''}
end

-- The seat's work is deleted afterwards, in portions, by whoever finds it in `removed`.
local function remove_seat(seat)
  local class, external = unpack(redis.call('HMGET', key('seat', seat), 'class_id', 'external_id'))
  if not class then return end
  if external then redis.call('HDEL', key('external', class), 'seat ' .. external) end
  void_token(key('seat', seat))
  redis.call('DEL', key('seat', seat))
  for _, assignment in ipairs(redis.call('ZRANGE', key('assignments', class), 0, -1)) do
    redis.call('DEL', key('answers', assignment, seat))
    drop_delivery(delivery_id(assignment, assignment .. ':' .. seat))
  end
  redis.call('ZREM', key('seats', class), seat)
  redis.call('HSET', key('removed'), seat, class)
end

local function remove_unused_seats(class, ...)
  local assignments = redis.call('ZRANGE', key('assignments', class), 0, -1)
  for _, seat in ipairs({...}) do
    local uses = redis.call('HEXISTS', key('seat', seat), 'joined')
    for _, assignment in ipairs(assignments) do
      uses = uses + redis.call('HEXISTS', key('answers', assignment, seat), 'graded')
    end
    if uses == 0 then remove_seat(seat) end
  end
end

local function remove_instructor(id)
  if redis.call('EXISTS', key('instructor', id)) == 0 then return end
  void_token(key('instructor', id))
  redis.call('DEL', key('instructor', id), key('lessons', id))
  redis.call('HSET', key('removed'), id, '')
end

local function remove_class(id)
  local class = record(key('class', id))
  if not class then return end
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
  remove_instructor(class.teacher)
  drop_log(id)
  redis.call('DEL', key('class', id), key('misses', id), key('datasets', id), key('external', id), key('staff', id))
  erase_later()
end

local function remove_expired()
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', key('expiries'), '-inf', now())) do
    remove_class(id)
  end
end

local commands = {
  revoke_key = revoke_key, remove_unused_seats = remove_unused_seats,
  set_admin_token = set_admin_token, replace_token = replace_token, add_key = add_key,
  identify = identify, add_seats = add_seats, set_code = set_code, add_class = add_class,
  change_class = change_class, join = join, remove_seat = remove_seat, remove_class = remove_class,
  remove_expired = remove_expired, issue_ticket = issue_ticket, redeem_ticket = redeem_ticket,
}
