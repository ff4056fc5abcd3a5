-- Webhooks, and a dispatcher's side of the outbox. One dispatcher at a time serves a target, so a slow
-- target delays only its own deliveries.

local LEASE_SECONDS = 5

local function add_webhook(id, owner, url, events, secret, created, most)
  if redis.call('ZCARD', key('webhooks', owner)) >= tonumber(most) then return 0 end
  redis.call('HSET', key('webhook', id),
    'id', id, 'owner', owner, 'url', url, 'events', events, 'secret', secret, 'created', created)
  redis.call('ZADD', key('webhooks', owner), next_number(), id)
  return 1
end

-- What was still to be sent stays in the log, and can be sent again.
local function switch_webhook(id, on, cause)
  if redis.call('EXISTS', key('webhook', id)) == 0 then return end
  if on == '1' then return redis.call('HDEL', key('webhook', id), 'off') end
  redis.call('HSET', key('webhook', id), 'off', 1)
  for _, delivery in ipairs(redis.call('ZRANGE', key('outbox', id), 0, -1)) do
    redis.call('HSET', key('delivery', delivery), 'status', 'failed', 'cause', cause)
  end
  redis.call('DEL', key('outbox', id))
  reschedule(id)
end

local function release(target)
  redis.call('HDEL', key('sending'), target)
  reschedule(target)
end

local function holds(target, attempt)
  return redis.call('HGET', key('sending'), target) == attempt
end

local function renew(target, attempt)
  if holds(target, attempt) then redis.call('ZADD', key('outbox'), now() + LEASE_SECONDS, target) end
end

-- Each try has a later whole second than the one before. An LMS therefore refuses the score of a
-- dispatcher that slept through its lease, once its successor has sent one.
local function claim(attempt)
  local time = now()
  for _, target in ipairs(redis.call('ZRANGEBYSCORE', key('outbox'), '-inf', time)) do
    local id = redis.call('ZRANGEBYSCORE', key('outbox', target), '-inf', time, 'LIMIT', 0, 1)[1]
    if id then
      redis.call('HSET', key('sending'), target, attempt)
      renew(target, attempt)
      redis.call('HSET', key('delivery', id), 'last_try', math.floor(time))
      return cjson.encode(record(key('delivery', id)))
    end
    release(target)
  end
  return false
end

-- If the subject has changed meanwhile, the delivery stays due.
local function settle(target, attempt, id, message, status, cause, pause)
  if not holds(target, attempt) then return end
  local name = key('delivery', id)
  if status == 'moot' then
    drop_delivery(id)
  elseif redis.call('HGET', name, 'message') == message then
    redis.call('HSET', name, 'status', status, 'cause', cause)
    redis.call('HINCRBY', name, 'tries', 1)
    count('deliveries_' .. status)
    if status == 'retrying' then
      redis.call('ZADD', key('outbox', target), now() + pause, id)
    else
      redis.call('ZREM', key('outbox', target), id)
    end
  end
  release(target)
end

local function redeliver(...)
  for _, id in ipairs({...}) do
    if redis.call('EXISTS', key('delivery', id)) == 1 then send_soon(id) end
  end
end

local commands = {
  add_webhook = add_webhook, delete_webhook = delete_webhook, claim = claim, renew = renew,
  settle = settle, redeliver = redeliver, switch_webhook = switch_webhook,
}
