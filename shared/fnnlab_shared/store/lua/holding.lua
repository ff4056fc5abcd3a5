-- Where computations and tables are kept, and who pays for them. `name` is the key of a record.

local RECORD_BYTES = 2000

-- What will change no more may move to the archive. `resident` ranks it by its last use.
local function settle(name, size)
  redis.call('HSET', name, 'size', size)
  redis.call('ZADD', key('resident'), now(), name)
  redis.call('INCRBY', key('resident-bytes'), size)
end

local function leave_memory(name)
  if redis.call('ZREM', key('resident'), name) == 0 then return end
  redis.call('DECRBY', key('resident-bytes'), redis.call('HGET', name, 'size'))
  redis.call('UNLINK', name .. ':metrics', name .. ':heatmaps', name .. ':weights')
end

-- Upkeep deletes each file in `discarded` once its time has come.
local function discard(file)
  if file then redis.call('ZADD', key('discarded'), 0, file) end
end

local function destroy(name)
  local file, size, moving = unpack(redis.call('HMGET', name, 'file', 'size', 'moving'))
  leave_memory(name)
  if file then
    redis.call('SREM', key('files'), file)
    redis.call('DECRBY', key('file-bytes'), size)
  end
  discard(file)
  discard(moving)
  redis.call('UNLINK', name, name .. ':metrics', name .. ':heatmaps', name .. ':weights', name .. ':checkpoint')
end

local function use_table(digest, packed)
  local name = key('table', digest)
  if redis.call('HINCRBY', name, 'users', 1) == 1 then
    redis.call('HSET', name, 'packed', packed)
    settle(name, #packed)
  end
  redis.call('ZADD', key('resident'), 'XX', now(), name)
end

local function release_table(digest)
  if redis.call('HINCRBY', key('table', digest), 'users', -1) == 0 then destroy(key('table', digest)) end
end

local function bill(owner, bytes)
  if redis.call('HINCRBY', key('usage'), owner, bytes) == 0 then redis.call('HDEL', key('usage'), owner) end
end

-- An owner pays for each run's record, and once for a computation, however many of those runs it has.
local function set_price(computation, owner, bytes)
  local name = key('computation', computation)
  bytes = math.max(bytes, 0)
  bill(owner, bytes - (redis.call('HGET', name, 'paid ' .. owner) or 0))
  redis.call('HSET', name, 'paid ' .. owner, bytes)
end

local function runs_of(computation, owner)
  return tonumber(redis.call('HGET', key('computation', computation), 'runs ' .. owner) or 0)
end

-- True for the owner's first run of it.
local function use_computation(computation, owner)
  redis.call('HINCRBY', key('computation', computation), 'runs', 1)
  return redis.call('HINCRBY', key('computation', computation), 'runs ' .. owner, 1) == 1
end

local function release_computation(computation, owner)
  local name = key('computation', computation)
  if redis.call('HINCRBY', name, 'runs ' .. owner, -1) <= 0 then
    set_price(computation, owner, 0)
    redis.call('HDEL', name, 'runs ' .. owner, 'paid ' .. owner)
  end
  if redis.call('HINCRBY', name, 'runs', -1) > 0 then return end
  release_table(redis.call('HGET', name, 'table'))
  destroy(name)
end
