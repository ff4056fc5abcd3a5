-- The outbox. A delivery says that a target has yet to learn the present state of a subject.
--
-- It is written by the script that makes the change, and holds no content: that is read when it is
-- sent, so an older score cannot follow a newer one. A target is a webhook or a platform. A log is
-- the webhook, assignment or class under which a delivery is listed.

local LOG_LENGTH = 1000

local function delivery_id(log, subject)
  return string.sub(redis.sha1hex(log .. ' ' .. subject), 1, 20)
end

-- A target's score in `outbox` is when its next delivery is due, or when its dispatcher's lease ends.
local function reschedule(target)
  if redis.call('HEXISTS', key('sending'), target) == 1 then return end
  local due = redis.call('ZRANGE', key('outbox', target), 0, 0, 'WITHSCORES')[2]
  if due then redis.call('ZADD', key('outbox'), due, target) else redis.call('ZREM', key('outbox'), target) end
end

-- At most one try a second: Moodle refuses two scores whose times differ by less.
local function send_soon(id)
  local name = key('delivery', id)
  local target, last_try = unpack(redis.call('HMGET', name, 'target', 'last_try'))
  redis.call('HSET', name, 'status', 'waiting', 'tries', 0, 'since', now())
  redis.call('HDEL', name, 'cause')
  redis.call('ZADD', key('outbox', target), math.max(now(), (last_try or 0) + 1), id)
  reschedule(target)
  redis.call('PUBLISH', EVENTS, 'outbox')
end

local function drop_delivery(id)
  local target, log = unpack(redis.call('HMGET', key('delivery', id), 'target', 'log'))
  if not target then return end
  redis.call('ZREM', key('outbox', target), id)
  redis.call('ZREM', key('deliveries', log), id)
  redis.call('DEL', key('delivery', id))
  reschedule(target)
end

local function drop_log(log)
  for _, id in ipairs(redis.call('ZRANGE', key('deliveries', log), 0, -1)) do drop_delivery(id) end
end

local function enqueue(target, log, event, subject)
  local id = delivery_id(log, subject)
  redis.call('HSET', key('delivery', id),
    'id', id, 'target', target, 'log', log, 'event', event, 'subject', subject, 'created', now())
  local number = next_number()
  redis.call('HSET', key('delivery', id), 'message', number)
  redis.call('HINCRBY', key('delivery', id), 'changes', 1)
  redis.call('ZADD', key('deliveries', log), number, id)
  send_soon(id)
end

local function trim_log(webhook)
  local surplus = redis.call('ZCARD', key('deliveries', webhook)) - LOG_LENGTH
  if surplus <= 0 then return end
  for _, id in ipairs(redis.call('ZRANGE', key('deliveries', webhook), 0, math.min(surplus, 10) - 1)) do
    if not redis.call('ZSCORE', key('outbox', webhook), id) then drop_delivery(id) end
  end
end

-- News of a seat goes to its class's teacher, and other news to whom it concerns.
local function announce(event, subject, owner, class)
  local listener = class and redis.call('HGET', key('class', class), 'teacher') or owner
  for _, webhook in ipairs(redis.call('ZRANGE', key('webhooks', listener), 0, -1)) do
    local events, off = unpack(redis.call('HMGET', key('webhook', webhook), 'events', 'off'))
    if not off and events:find(event, 1, true) then
      enqueue(webhook, webhook, event, subject)
      trim_log(webhook)
    end
  end
end

local function announce_score(assignment, seat)
  local platform = redis.call('HGET', key('assignment', assignment), 'platform')
  if platform and redis.call('EXISTS', key('platform', platform)) == 1
      and redis.call('HEXISTS', key('seat', seat), 'external_id') == 1 then
    enqueue(platform, assignment, 'score', assignment .. ':' .. seat)
  end
end

local function delete_webhook(id)
  local owner = redis.call('HGET', key('webhook', id), 'owner')
  if not owner then return end
  drop_log(id)
  redis.call('ZREM', key('webhooks', owner), id)
  redis.call('DEL', key('webhook', id))
  erase_later()
end
