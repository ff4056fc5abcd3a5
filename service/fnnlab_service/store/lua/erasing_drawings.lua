-- How drawings and collections go. Whatever was made from a drawing goes in the same step.
-- A collection's index has "number seat label bytes" for each drawing.

-- A dataset has every drawing up to its number `upto`. `remakes` says how to make it anew.
local function outdate_datasets(id, first)
  for _, dataset in ipairs(redis.call('ZRANGEBYSCORE', key('collection', id, 'datasets'), first, '+inf')) do
    local was = record(key('dataset', dataset))
    if was then
      local order = {collection = id, owner = was.owner, upto = was.upto, add_to = was.add_to, classes = was.classes}
      redis.call('HSET', key('remakes'), dataset, cjson.encode(order))
      remove_dataset(dataset)
    end
    redis.call('ZREM', key('collection', id, 'datasets'), dataset)
  end
end

-- One drawing, or all of a seat's, or with neither all.
local function erase_drawings(id, only_seat, only_drawing)
  local name, first = key('collection', id), math.huge
  for drawing, entry in pairs(record(name .. ':index') or {}) do
    local number, seat, bytes = string.match(entry, '(%S+) (%S+) %S+ (%S+)')
    if (only_seat == '' or only_seat == seat) and (only_drawing == '' or only_drawing == drawing) then
      for _, part in ipairs({':index', ':strokes', ':pixels'}) do redis.call('HDEL', name .. part, drawing) end
      if redis.call('HINCRBY', name, 'by ' .. seat, -1) == 0 then redis.call('HDEL', name, 'by ' .. seat) end
      bill(seat, 0 - bytes)
      first = math.min(first, tonumber(number))
    end
  end
  if first == math.huge then return end
  redis.call('HINCRBY', name, 'erasures', 1)
  outdate_datasets(id, first)
  erase_later()
end

local function erase_drawings_of(class, seat)
  for _, id in ipairs(redis.call('ZRANGE', key('collections', class), 0, -1)) do
    if redis.call('HEXISTS', key('collection', id), 'by ' .. seat) == 1 then erase_drawings(id, seat, '') end
  end
end

local function delete_collection(id)
  local class = redis.call('HGET', key('collection', id), 'class_id')
  if not class then return end
  erase_drawings(id, '', '')
  for dataset, order in pairs(record(key('remakes')) or {}) do
    if cjson.decode(order).collection == id then redis.call('HDEL', key('remakes'), dataset) end
  end
  redis.call('ZREM', key('collections', class), id)
  redis.call('DEL', key('collection', id), key('collection', id, 'datasets'))
  erase_later()
end
