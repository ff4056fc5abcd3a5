-- A worker's turn on a stack of computations: claim it, hold a lease, commit one slice.
--
-- Each claim gets a new attempt token, and every write must show it. A worker that was given up for
-- dead and wakes again holds an old token, and changes nothing.

local LEASE_SECONDS = 4
local MOST_STRIKES = 5  -- lost turns in a row, with no progress between them
local RIDING_SECONDS = 0.1  -- a flow that has spent this much more than the first gets no ride
local FLOWS_SEARCHED, PLACES_SEARCHED, MOST_LOOKS = 64, 128, 600

local function idle_workers()
  local idle, seen = redis.call('ZCOUNT', key('workers'), now(), '+inf'), {}
  for _, computation in ipairs(redis.call('ZRANGE', key('leases'), 0, -1)) do
    local attempt = redis.call('HGET', key('computation', computation), 'attempt')
    if not seen[attempt] then idle, seen[attempt] = idle - 1, true end
  end
  return math.max(idle, 1)
end

-- Computations with the same answer can be stacked. One that has lost a turn goes alone, since it
-- may have been the cause.
local function stack_of(computation)
  local shape, position, strikes = unpack(redis.call('HMGET', key('computation', computation), 'shape', 'position', 'strikes'))
  return (strikes or '0') == '0' and shape .. (position or '') or computation
end

-- The first computation of the first flow, and up to `most` like it. The flows that are due take
-- turns to fill the places, so one owner's flood cannot crowd out the others.
local function candidates(most)
  local flows = redis.call('ZRANGE', key('flows'), 0, FLOWS_SEARCHED - 1, 'WITHSCORES')
  local first = redis.call('ZRANGE', key('flow', flows[1]), 0, 0)[1]
  local wanted, found, seen, queues = stack_of(first), {}, {}, {}
  local begun = redis.call('HEXISTS', key('computation', first), 'position') == 1  -- a stack stays whole
  for i = 1, #flows, 2 do
    if begun or flows[i + 1] - flows[2] <= RIDING_SECONDS then
      queues[#queues + 1] = {flows[i], redis.call('ZRANGE', key('flow', flows[i]), 0, PLACES_SEARCHED - 1)}
    end
  end
  local looks = 0
  for place = 1, PLACES_SEARCHED do
    for _, queue in ipairs(queues) do
      local computation = queue[2][place]
      if computation and not seen[computation] then
        seen[computation], looks = true, looks + 1
        if stack_of(computation) == wanted then found[#found + 1] = {computation, queue[1]} end
        if #found >= most or looks >= MOST_LOOKS then return found end
      end
    end
  end
  return found
end

-- The clock follows the busy flows. It also creeps on while newcomers are served, at half the pace
-- of even sharing: so newcomers stay in front, yet no stream of them can stop a long run.
local function charge(flow, seconds, flows)
  local spent = redis.call('ZINCRBY', key('flows'), seconds, flow)
  redis.call('HSET', key('spent'), flow, spent)
  redis.call('SET', key('clock'), clock() + seconds / flows / 2)
end

local function claim(attempt)
  local first = redis.call('ZRANGE', key('flows'), 0, 0, 'WITHSCORES')
  if #first == 0 then return {} end
  local head = redis.call('ZRANGE', key('flow', first[1]), 0, 0)[1]
  local seconds, most = unpack(redis.call('HMGET', key('computation', head), 'turn_seconds', 'most_stacked'))
  local idle, flows = idle_workers(), redis.call('ZCARD', key('flows'))
  local found = candidates(most * idle)
  local size = math.ceil(#found / idle)  -- the other idle workers get their share
  for i = 1, size do
    local estimate = redis.call('HGET', key('computation', found[i][1]), 'charge')
    charge(found[i][2], math.min(estimate, seconds / size), flows)
  end
  redis.call('SET', key('clock'), math.max(clock(), first[2]))

  local turn = {seconds, 0}
  for i = 1, size do
    local computation = found[i][1]
    local name = key('computation', computation)
    for _, each in ipairs(flows_of(computation)) do withdraw(computation, each) end
    redis.call('HSET', name, 'status', 'running', 'attempt', attempt)
    redis.call('ZADD', key('leases'), now() + LEASE_SECONDS, computation)
    local plan = redis.call('HMGET', name, 'kind', 'spec', 'table', 'replay_to')
    turn[#turn + 1] = {
      computation, plan[1], plan[2], plan[3], plan[4] or '',
      redis.call('GET', name .. ':checkpoint') or '', redis.call('HKEYS', name .. ':waiting'),
    }
  end
  turn[2] = (idle - 1) * redis.call('EXISTS', key('flows'))
  return turn
end

local function holds(computation, attempt)
  return redis.call('HGET', key('computation', computation), 'attempt') == attempt
end

-- `at` is where the slice's arguments begin. Its last are epoch, weights and heatmap for each frame.
local function store_slice(at)
  local computation, epoch, metrics, checkpoint, position, status, summary, reason, frames = unpack(ARGV, at, at + 8)
  local name = key('computation', computation)
  local added = #metrics + #checkpoint - redis.call('STRLEN', name .. ':checkpoint')
  redis.call('APPEND', name .. ':metrics', metrics)
  for i = at + 9, at + 8 + 3 * frames, 3 do
    if redis.call('HSET', name .. ':weights', ARGV[i], ARGV[i + 1]) == 1 then
      added = added + #ARGV[i + 1] + #ARGV[i + 2]
    end
    redis.call('HSET', name .. ':heatmaps', ARGV[i], ARGV[i + 2])
  end
  redis.call('HINCRBY', name, 'bytes', added)
  redis.call('HSET', name, 'epoch', epoch, 'position', position, 'strikes', 0)
  end_lease(computation)
  if status == '' then
    redis.call('SET', name .. ':checkpoint', checkpoint)
    offer_again(computation)
  else
    redis.call('DEL', name .. ':checkpoint')
    redis.call('HSET', name, 'summary', summary)
    count('computations')
    end_computation(computation, status, reason)
  end
  redis.call('PUBLISH', EVENTS, computation)
end

local function commit(attempt)
  local stored, at = {}, 3
  while at <= #ARGV do
    local ours = holds(ARGV[at], attempt)
    if ours then store_slice(at) end
    stored[#stored + 1] = ours and 1 or 0
    at = at + 9 + 3 * ARGV[at + 8]
  end
  count('turns')
  return stored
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

local function give_up(attempt, ...)
  for _, computation in ipairs({...}) do
    if holds(computation, attempt) then strike(computation) end
  end
end

-- Once a second from every worker. Returns 1 if there is work that nobody has claimed.
local function pulse(worker, attempt, ...)
  local time = now()
  redis.call('ZADD', key('workers'), time + LEASE_SECONDS, worker)
  redis.call('ZREMRANGEBYSCORE', key('workers'), '-inf', time)
  for _, computation in ipairs({...}) do
    if holds(computation, attempt) then redis.call('ZADD', key('leases'), time + LEASE_SECONDS, computation) end
  end
  for _, lost in ipairs(redis.call('ZRANGEBYSCORE', key('leases'), '-inf', time)) do strike(lost) end
  return redis.call('EXISTS', key('flows'))
end

local commands = {claim = claim, commit = commit, give_up = give_up, pulse = pulse}
