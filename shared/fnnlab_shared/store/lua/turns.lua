-- A worker's turn on a computation: claim it, hold a lease, commit one slice.
--
-- Each claim gets a new attempt token, and every write must show it. A worker that was given up for
-- dead and wakes again holds an old token, and changes nothing.

local LEASE_SECONDS = 4
local FIRST_SECONDS = 0.04
local MOST_STRIKES = 5  -- lost turns in a row, with no progress between them

-- The clock follows the busy flows. It also creeps on while newcomers are served, at half the pace
-- of even sharing: so newcomers stay in front, yet no stream of them can stop a long run.
local function charge(flow, seconds)
  local flows = redis.call('ZCARD', key('flows'))
  local spent = redis.call('ZINCRBY', key('flows'), seconds, flow)
  redis.call('HSET', key('spent'), flow, spent)
  redis.call('SET', key('clock'), clock() + seconds / flows / 2)
end

-- What another engine has begun cannot be carried on: its numbers are not ours.
local function start_over(name, engine)
  local bytes = redis.call('STRLEN', name .. ':metrics') + redis.call('STRLEN', name .. ':checkpoint')
  for _, part in ipairs({':weights', ':heatmaps'}) do
    for _, epoch in ipairs(redis.call('HKEYS', name .. part)) do
      bytes = bytes + redis.call('HSTRLEN', name .. part, epoch)
    end
  end
  redis.call('UNLINK', name .. ':metrics', name .. ':checkpoint', name .. ':weights', name .. ':heatmaps')
  redis.call('HINCRBY', name, 'bytes', 0 - bytes)
  redis.call('HSET', name, 'epoch', -1, 'engine', engine)
end

local function claim(attempt, engine)
  local flow, spent = unpack(redis.call('ZRANGE', key('flows'), 0, 0, 'WITHSCORES'))
  if not flow or redis.call('EXISTS', key('backing-up', 'hold')) == 1 then return {} end
  local computation = redis.call('ZRANGE', key('flow', flow), 0, 0)[1]
  local name = key('computation', computation)
  local work = record(name)
  charge(flow, work.charge)
  redis.call('SET', key('clock'), math.max(clock(), spent))
  for _, each in ipairs(flows_of(computation)) do withdraw(computation, each) end
  if work.engine ~= engine and work.replay_to then  -- it would give another network's frame
    end_computation(computation, 'failed', '')
    return claim(attempt, engine)
  end
  if work.engine ~= engine then start_over(name, engine) end
  redis.call('HSET', name, 'status', 'running', 'attempt', attempt)
  redis.call('ZADD', key('leases'), now() + LEASE_SECONDS, computation)
  local idle = redis.call('ZCOUNT', key('workers'), now(), '+inf') - redis.call('ZCARD', key('leases'))
  local checkpoint = redis.call('GET', name .. ':checkpoint')
  -- Somebody is waiting to see a long run begin.
  local seconds = not checkpoint and work.lane == 'long' and FIRST_SECONDS or work.turn_seconds
  return {
    tostring(seconds), math.max(idle, 0) * redis.call('EXISTS', key('flows')),
    computation, work.kind, work.spec, work.table, work.replay_to or '',
    checkpoint or '', redis.call('HKEYS', name .. ':waiting'),
  }
end

local function holds(computation, attempt)
  return redis.call('HGET', key('computation', computation), 'attempt') == attempt
end

-- After these arguments come epoch, weights and heatmap for each frame.
local function commit()
  local attempt, computation, epoch, metrics, checkpoint, status, summary, reason = unpack(ARGV, 2, 9)
  count('turns')
  if not holds(computation, attempt) then return 0 end
  local name = key('computation', computation)
  local added = #metrics + #checkpoint - redis.call('STRLEN', name .. ':checkpoint')
  redis.call('APPEND', name .. ':metrics', metrics)
  for i = 10, #ARGV, 3 do
    if redis.call('HSET', name .. ':weights', ARGV[i], ARGV[i + 1]) == 1 then
      added = added + #ARGV[i + 1] + #ARGV[i + 2]
    end
    redis.call('HSET', name .. ':heatmaps', ARGV[i], ARGV[i + 2])
  end
  redis.call('HINCRBY', name, 'bytes', added)
  redis.call('HSET', name, 'epoch', epoch, 'strikes', 0)
  end_lease(computation)
  if status == '' then
    redis.call('SET', name .. ':checkpoint', checkpoint)
    offer_again(computation)
  else
    redis.call('DEL', name .. ':checkpoint')
    redis.call('HSET', name, 'summary', summary)
    settle(name, redis.call('HGET', name, 'bytes'))
    count('computations')
    end_computation(computation, status, reason)
  end
  redis.call('PUBLISH', EVENTS, computation)
  return 1
end

local function strike(computation)
  end_lease(computation)
  count('turns_lost')
  if redis.call('HINCRBY', key('computation', computation), 'strikes', 1) < MOST_STRIKES then
    offer_again(computation)
  else
    end_computation(computation, 'failed', '')
  end
end

local function give_up(attempt, computation, blameless)
  if not holds(computation, attempt) then return end
  if blameless == '1' then redis.call('HSET', key('computation', computation), 'strikes', 0) end
  strike(computation)
end

-- Once a second from every worker. Returns 1 if there is work that nobody has claimed.
local function pulse(worker, attempt, computation)
  local time = now()
  redis.call('ZADD', key('workers'), time + LEASE_SECONDS, worker)
  redis.call('ZREMRANGEBYSCORE', key('workers'), '-inf', time)
  if computation and holds(computation, attempt) then
    redis.call('ZADD', key('leases'), time + LEASE_SECONDS, computation)
  end
  for _, lost in ipairs(redis.call('ZRANGEBYSCORE', key('leases'), '-inf', time)) do strike(lost) end
  return redis.call('EXISTS', key('flows'))
end

local commands = {claim = claim, commit = commit, give_up = give_up, pulse = pulse}
