-- Put in front of every script.

local EVENTS = 'fnnlab:events'

local function key(...)
  return 'fnnlab:' .. table.concat({...}, ':')
end

local function now()
  local time = redis.call('TIME')  -- one clock for all hosts
  return time[1] + time[2] / 1e6
end

local function record(name)
  local flat, fields = redis.call('HGETALL', name), {}
  for i = 1, #flat, 2 do fields[flat[i]] = flat[i + 1] end
  return #flat > 0 and fields or nil
end

local function next_number()
  return redis.call('INCR', key('sequence'))
end

-- It rises when an LMS's course is reset. Seats and assignments keep the one they were made in.
local function year_of(class)
  return redis.call('HGET', key('class', class), 'year') or 0
end

local function count(name)
  redis.call('HINCRBY', key('totals'), name, 1)
end

-- Asks upkeep to rewrite Redis's files, in which deleted data lingers until then.
local function erase_later()
  redis.call('HINCRBY', key('erasure'), 'wanted', 1)
end
