-- Assignments, and each seat's answers to one.

-- Returns the id, which is that of an earlier assignment if one has this external id.
local function add_assignment(id, class, lesson, terms, external)
  if redis.call('EXISTS', key('class', class)) == 0 then return false end
  if external ~= '' then
    local earlier = redis.call('HGET', key('external', class), 'assignment ' .. external)
    if earlier then return earlier end
    redis.call('HSET', key('external', class), 'assignment ' .. external, id)
    redis.call('HSET', key('assignment', id), 'external_id', external)
  end
  redis.call('HSET', key('assignment', id), 'class', class, 'terms', terms)
  redis.call('SET', key('assigned-lesson', id), lesson)
  redis.call('ZADD', key('assignments', class), next_number(), id)
  return id
end

local function set_terms(id, terms)
  if redis.call('EXISTS', key('assignment', id)) == 1 then
    redis.call('HSET', key('assignment', id), 'terms', terms)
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

-- Nothing may be written for a seat or an assignment that has just been deleted.
local function sheet(assignment, seat)
  if redis.call('EXISTS', key('assignment', assignment), key('seat', seat)) == 2 then
    return key('answers', assignment, seat)
  end
end

local function grade_changed(assignment, seat)
  redis.call('HSET', key('answers', assignment, seat), 'graded', 1)
  announce('grade.changed', assignment .. ':' .. seat, seat, redis.call('HGET', key('seat', seat), 'class_id'))
  announce_score(assignment, seat)
end

local function put(assignment, seat, field, value)
  local name = sheet(assignment, seat)
  if not name then return end
  if (redis.call('HGET', name, field) or '') == value then return end
  if value == '' then redis.call('HDEL', name, field) else redis.call('HSET', name, field, value) end
  if field:find(' mark$') then grade_changed(assignment, seat) end
end

-- A check counts only if it follows the attempts and the variant that it was made for, so two at
-- the same moment cannot get round the limit.
local function add_check(assignment, seat, question, attempts_before, draw, check)
  local name = sheet(assignment, seat)
  if not name or (redis.call('HGET', name, 'draw') or '0') ~= draw then return end
  if (redis.call('HGET', name, question .. ' attempts') or '0') ~= attempts_before then return end
  redis.call('HSET', name, question .. ' attempts', attempts_before + 1, question .. ' check', check,
    'begun', 1)
  grade_changed(assignment, seat)
end

local function redraw(assignment, seat)
  local name = sheet(assignment, seat)
  if not name or redis.call('HEXISTS', name, 'begun') == 1 then return end
  redis.call('HINCRBY', name, 'draw', 1)
  -- A chosen option is saved as its position, and the order has just changed.
  for _, field in ipairs(redis.call('HKEYS', name)) do
    if field:find(' draft$') and tonumber(redis.call('HGET', name, field)) then
      redis.call('HDEL', name, field)
    end
  end
end

local commands = {
  add_assignment = add_assignment, set_terms = set_terms, remove_assignment = remove_assignment,
  remove_lesson = remove_lesson, put = put, add_check = add_check, redraw = redraw,
}
