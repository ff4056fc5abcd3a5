-- Assignments, and each seat's answers to one. The rules are in Python, which reads, decides and
-- writes. A write names the revisions that it has read, and is refused if there are newer ones.

local function expect_closing(id, time)
  if time ~= '' then redis.call('ZADD', key('closings'), time, id .. ' ' .. time) end
end

-- Returns the id, which is that of an earlier assignment if one has this external id.
local function add_assignment(id, class, lesson, terms, external, link, due, ...)
  if redis.call('EXISTS', key('class', class)) == 0 then return false end
  local name = key('assignment', id)
  if external ~= '' then
    local earlier = redis.call('HGET', key('external', class), 'assignment ' .. external)
    if earlier then return earlier end
    redis.call('HSET', key('external', class), 'assignment ' .. external, id)
    redis.call('HSET', name, 'external_id', external)
  end
  redis.call('HSET', name, 'class', class, 'terms', terms, 'year', year_of(class), 'uploads', table.concat({...}, ' '))
  if link ~= '' then redis.call('HSET', name, 'link', link) end
  for _, upload in ipairs({...}) do redis.call('SADD', key('assigned', upload), id) end
  redis.call('SET', key('assigned-lesson', id), lesson)
  redis.call('ZADD', key('assignments', class), next_number(), id)
  expect_closing(id, due)
  return id
end

local function is_at(name, revision)
  return (redis.call('HGET', name, 'revision') or '0') == revision
end

local function set_terms(id, revision, terms, closes)
  local name = key('assignment', id)
  if redis.call('EXISTS', name) == 0 or not is_at(name, revision) then return 0 end
  redis.call('HSET', name, 'terms', terms, 'revision', revision + 1)
  expect_closing(id, closes)
  return 1
end

-- Whenever scores get a new place to go to, all that have been earned are sent there.
local function set_link(id, link, platform, place)
  local name = key('assignment', id)
  local class, known, target = unpack(redis.call('HMGET', name, 'class', 'link', 'platform'))
  if not class then return end
  if known ~= link then redis.call('HSET', name, 'link', link) end
  if platform == '' then
    redis.call('HDEL', name, 'platform')
    return drop_log(id)
  end
  if target and place == 'same' then return end
  redis.call('HSET', name, 'platform', platform)
  for _, seat in ipairs(redis.call('ZRANGE', key('seats', class), 0, -1)) do
    if redis.call('HEXISTS', key('answers', id, seat), 'graded') == 1 then announce_score(id, seat) end
  end
end

local function remove_assignment(id)
  delete_assignment(id)
  erase_later()
end

local function remove_lesson(owner, id)
  local removed = redis.call('HDEL', key('lessons', owner), id)
  if removed == 1 then erase_later() end
  return removed
end

local function save_draft(id, owner, revision, content)
  local name = key('draft', id)
  if not is_at(name, revision) then return 0 end
  redis.call('HSET', name, 'owner', owner, 'revision', revision + 1, 'content', content)
  redis.call('ZADD', key('drafts', owner), next_number(), id)
  return 1
end

local function remove_draft(id)
  delete_draft(id)
  erase_later()
end

local function remove_pictures(unused_since)
  for _, name in ipairs(redis.call('ZRANGEBYSCORE', key('pictures'), '-inf', unused_since)) do
    redis.call('DEL', key('picture', name))
    redis.call('ZREM', key('pictures'), name)
    erase_later()
  end
end

local function announce_grade(id, seat)
  redis.call('HSET', key('answers', id, seat), 'graded', 1)
  announce('grade.changed', id .. ':' .. seat, seat, redis.call('HGET', key('seat', seat), 'class_id'))
  announce_score(id, seat)
end

local function correct(id, revision, terms, lesson, encoded, regraded, ...)
  local name, seats = key('assignment', id), cjson.decode(encoded)
  local class, uploads = unpack(redis.call('HMGET', name, 'class', 'uploads'))
  if not (class and is_at(name, revision)) then return 0 end
  for _, seat in ipairs(redis.call('ZRANGE', key('seats', class), 0, -1)) do
    if not seats[seat] then return 0 end
  end
  for seat, news in pairs(seats) do
    if redis.call('EXISTS', key('seat', seat)) == 0 or not is_at(key('answers', id, seat), news.revision) then return 0 end
  end
  for upload in string.gmatch(uploads, '%S+') do redis.call('SREM', key('assigned', upload), id) end
  for _, upload in ipairs({...}) do redis.call('SADD', key('assigned', upload), id) end
  redis.call('HSET', name, 'terms', terms, 'revision', revision + 1, 'uploads', table.concat({...}, ' '))
  redis.call('SET', key('assigned-lesson', id), lesson)
  for seat, news in pairs(seats) do
    for field, value in pairs(news.changes) do
      redis.call('HSET', key('answers', id, seat), field, value, 'revision', news.revision + 1)
    end
  end
  for seat in string.gmatch(regraded, '%S+') do announce_grade(id, seat) end
  return 1
end

-- Returns the new revision.
local function save_answers(id, seat, terms_revision, revision, changes, regraded, own_due)
  if redis.call('EXISTS', key('assignment', id), key('seat', seat)) < 2 then return 'gone' end
  local name = key('answers', id, seat)
  if not (is_at(key('assignment', id), terms_revision) and is_at(name, revision)) then return 'stale' end
  for field, value in pairs(cjson.decode(changes)) do redis.call('HSET', name, field, value) end
  expect_closing(id, own_due)
  if regraded == '1' then announce_grade(id, seat) end
  return redis.call('HINCRBY', name, 'revision', 1)
end

local commands = {
  add_assignment = add_assignment, set_terms = set_terms, set_link = set_link, save_answers = save_answers,
  remove_assignment = remove_assignment, remove_lesson = remove_lesson, correct = correct,
  save_draft = save_draft, remove_draft = remove_draft, remove_pictures = remove_pictures,
}
