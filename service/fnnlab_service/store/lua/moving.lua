-- Moving results to the archive, in steps between which any process may be killed.
--
-- A file is on the list of those to delete before it is written. One script then takes it off that
-- list, enters it in the record, and drops the results from Redis.

local MOVE_SECONDS = 120
local STRAY_SECONDS = 7 * 24 * 3600

local function note_reads(...)
  for _, name in ipairs({...}) do redis.call('ZADD', key('resident'), 'XX', now(), name) end
end

-- Returns the record that is to move into `file`.
local function begin_move(file)
  local name = redis.call('ZRANGE', key('resident'), 0, 0)[1]
  if not name then return false end
  discard(redis.call('HGET', name, 'moving'))
  redis.call('HSET', name, 'moving', file)
  redis.call('ZADD', key('discarded'), now() + MOVE_SECONDS, file)
  redis.call('ZADD', key('resident'), now(), name)  -- so that another mover takes the next
  return name
end

local function finish_move(name, file, size)
  local deadline = tonumber(redis.call('ZSCORE', key('discarded'), file) or 0)
  if redis.call('HGET', name, 'moving') ~= file or deadline <= now() then return discard(file) end
  redis.call('ZREM', key('discarded'), file)
  leave_memory(name)
  redis.call('HDEL', name, 'moving', 'packed', 'spec', 'kind', 'lane', 'turn_seconds', 'charge', 'order', 'strikes')
  redis.call('HSET', name, 'file', file, 'size', size)
  redis.call('SADD', key('files'), file)
  redis.call('INCRBY', key('file-bytes'), size)
end

-- A backup may still want them.
local function due_files()
  if redis.call('EXISTS', key('backing-up')) == 1 then return {} end
  return redis.call('ZRANGEBYSCORE', key('discarded'), '-inf', now(), 'LIMIT', 0, 500)
end

-- No record names a stray, as Redis has lost some of its data. That may yet be put right.
local function note_strays(...)
  for _, file in ipairs({...}) do
    if redis.call('SISMEMBER', key('files'), file) == 0 then
      redis.call('ZADD', key('discarded'), 'NX', now() + STRAY_SECONDS, file)
    end
  end
end

local commands = {
  note_reads = note_reads, begin_move = begin_move, finish_move = finish_move, discard = discard,
  due_files = due_files, note_strays = note_strays,
}
