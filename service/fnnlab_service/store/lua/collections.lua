-- Filling collections, and making datasets of them. This follows runs.lua, and adds to its commands.

local function outcome(word)
  return {'accepted', {word}, 0}
end

function commands.add_collection(class, id, most, encoded)
  if redis.call('EXISTS', key('class', class)) == 0 then return 'gone' end
  if redis.call('ZCARD', key('collections', class)) >= tonumber(most) then return 'too many' end
  set_fields(key('collection', id), cjson.decode(encoded))
  set_fields(key('collection', id), {id = id, class_id = class, year = year_of(class), erasures = 0})
  redis.call('ZADD', key('collections', class), next_number(), id)
  return 'added'
end

function commands.change_collection(id, encoded)
  if redis.call('EXISTS', key('collection', id)) == 0 then return end
  set_fields(key('collection', id), cjson.decode(encoded))
end

function commands.add_drawing(encoded, strokes, pixels)
  local order = cjson.decode(encoded)[1]
  local name, by = key('collection', order.collection), 'by ' .. order.owner
  local closed, own = unpack(redis.call('HMGET', name, 'closed', by))
  if redis.call('HEXISTS', name .. ':index', order.id) == 1 then return outcome('added') end  -- a retry
  local refused = not closed and 'gone' or refusal(order)
  if refused then return {refused, {}, 0} end
  if closed == '1' then return outcome('closed') end
  if tonumber(own or 0) >= order.most_own then return outcome('enough of yours') end
  if redis.call('HLEN', name .. ':index') >= order.most then return outcome('full') end
  local entry = {redis.call('HINCRBY', name, 'last', 1), order.owner, order.label, order.bytes}
  redis.call('HSET', name .. ':index', order.id, table.concat(entry, ' '))
  redis.call('HSET', name .. ':strokes', order.id, strokes)
  redis.call('HSET', name .. ':pixels', order.id, pixels)
  redis.call('HINCRBY', name, by, 1)
  bill(order.owner, order.bytes)
  return outcome('added')
end

-- Returns the dataset's id; or '' if a drawing was erased since they were read, or another has
-- done this remake. The same drawings give the dataset that they gave before.
function commands.add_collected(encoded, description, packed)
  local order = cjson.decode(encoded)[1]
  local name = key('collection', order.collection)
  if redis.call('HGET', name, 'erasures') ~= order.erasures then return outcome('') end
  if order.replaces and redis.call('HEXISTS', key('remakes'), order.replaces) == 0 then return outcome('') end
  local id
  for _, earlier in ipairs(redis.call('ZRANGE', name .. ':datasets', 0, -1)) do
    if redis.call('HGET', key('dataset', earlier), 'table') == order.table then id = earlier end
  end
  if not id then
    local reply = add_dataset(encoded, description, packed)
    if reply[1] ~= 'accepted' then return reply end
    id = order.id
    redis.call('ZADD', name .. ':datasets', order.fields.upto, id)
  end
  local classes = {}
  for class in string.gmatch(order.classes, '%S+') do
    if redis.call('EXISTS', key('class', class)) == 1 then classes[#classes + 1] = class end
  end
  if id == order.id or not order.replaces then share_dataset(id, unpack(classes)) end
  redis.call('HDEL', key('remakes'), order.replaces or '')
  return outcome(id)
end

commands.erase_drawings, commands.delete_collection = erase_drawings, delete_collection
