-- Accepting, reading, cancelling and deleting runs, studies, games and datasets.

local function set_fields(name, fields)
  for field, value in pairs(fields) do redis.call('HSET', name, field, value) end
end

local function enlist(kind, id, order)
  local number = next_number()
  redis.call('ZADD', key(kind, order.owner), number, id)
  if order.class then redis.call('ZADD', key(kind, order.class), number, id) end
end

local function record_bytes(run)
  return RECORD_BYTES + #run.plan.spec
end

-- What an order adds to its owner's bill. A computation that they have already costs nothing more.
local function price(order)
  if not order.runs then return order.bytes end
  local bytes, seen = 0, {}
  for _, run in ipairs(order.runs) do
    local is_paid = seen[run.computation] or runs_of(run.computation, order.owner) > 0
    bytes, seen[run.computation] = bytes + (is_paid and record_bytes(run) or run.bytes), true
  end
  return bytes
end

local function refusal(order)
  if order.class and redis.call('EXISTS', key('seat', order.owner)) == 0 then return 'gone' end
  if order.final and redis.call('HEXISTS', key('study', order.id), 'choosing') == 0 then return 'gone' end
  local parent = order.parent
  if parent and redis.call('EXISTS', key('run', parent), key('assignment', parent), key('game', parent), key('draft', parent)) == 0 then
    return 'gone'
  end
  for _, run in ipairs(order.runs or {}) do
    if run.upload and redis.call('EXISTS', key('dataset', run.upload)) == 0 then return 'gone' end
  end
  if order.class then
    if order.runs and not order.final and redis.call('HLEN', key('unfinished', order.owner)) >= order.most_unfinished then
      return 'unfinished'
    end
    if (redis.call('HGET', key('usage'), order.owner) or 0) + price(order) > order.most_bytes then
      return 'seat full'
    end
  end
  if (redis.call('GET', key('reserved')) or 0) + price(order) > order.room then return 'store full' end
end

local function add_run(order, run, tables)
  local name = key('computation', run.computation)
  if redis.call('EXISTS', name) == 0 then
    set_fields(name, run.plan)
    redis.call('HSET', name, 'status', 'queued', 'epoch', -1, 'order', next_number())
    use_table(run.plan.table, tables[run.table_number])
  elseif not order.parent then
    count('runs_shared')
  end
  local estimate = use_computation(run.computation, order.owner) and run.bytes or 0
  if estimate > 0 then set_price(run.computation, order.owner, estimate - record_bytes(run)) end

  local flow = (order.class or '') .. '/' .. order.owner .. '/' .. run.plan.lane
  set_fields(key('run', run.id), {
    computation = run.computation, owner = order.owner, class = order.class, flow = flow,
    created = order.created, bytes = record_bytes(run), study = (order.study or order.final) and order.id,
    kind = run.plan.kind, parent = order.parent, spec = run.plan.spec, data = run.data, upload = run.upload,
    reserved = estimate, most_bytes = order.class and order.most_bytes,
  })
  redis.call('HINCRBY', key('unfinished', order.owner), order.id, 1)
  bill(order.owner, record_bytes(run))
  redis.call('INCRBY', key('reserved'), estimate)
  if not order.parent then
    enlist(run.plan.kind, run.id, order)
    redis.call('INCR', key('run-count'))
  end
  if run.upload and redis.call('EXISTS', key('run', order.parent or '')) == 0 then
    redis.call('SADD', key('uses', run.upload), run.id)  -- but for a replay, which goes with its run
  end

  -- A paused class waits even for results that are there already.
  if order.parent or redis.call('SISMEMBER', key('paused'), order.class or '') == 0 then return begin_run(run.id) end
  redis.call('HSET', key('run', run.id), 'held', 1)
  redis.call('ZADD', key('held', order.class), next_number(), run.id)
  return 0
end

-- The id of an earlier order that this one repeats, and whether it asked for something else.
local function repeated(order)
  local receipt = order.receipt and redis.call('HGET', key('receipts', order.owner), order.receipt)
  if receipt then
    local id, fingerprint = string.match(receipt, '(%S+) (%S+)')
    return id, fingerprint ~= order.fingerprint
  end
  local hidden = order.parent and redis.call('HGET', key('hidden', order.parent), order.name)
  if hidden then
    local was = record(key('run', hidden))
    if was and was.status ~= 'failed' then return hidden end
    delete_run(hidden)
  end
end

local function accept(order, tables)
  local offered = 0
  if order.study then
    set_fields(key('study', order.id), order.study)
    set_fields(key('study', order.id), {owner = order.owner, class = order.class, created = order.created})
    enlist('studies', order.id, order)
    -- Held open, so that a run whose results are there already does not end the study.
    redis.call('HINCRBY', key('unfinished', order.owner), order.id, 1)
  end
  for _, run in ipairs(order.runs) do offered = offered + add_run(order, run, tables) end
  if order.study then finish_one(order.owner, order.class, order.id, 'study.ended') end
  if order.final then
    redis.call('HSET', key('study', order.id), 'final', order.runs[1].id, 'chosen', order.final)
    stop_choosing(order.id)
  end
  if order.parent then redis.call('HSET', key('hidden', order.parent), order.name, order.id) end
  if order.receipt then
    redis.call('HSET', key('receipts', order.owner), order.receipt, order.id .. ' ' .. order.fingerprint)
    redis.call('HSET', key(order.study and 'study' or 'run', order.id), 'receipt', order.receipt)
  end
  return offered
end

-- All of the orders or none. Returns {outcome, ids, how many computations now want a worker}.
local function submit(encoded, ...)
  local orders, ids, offered = cjson.decode(encoded), {}, 0
  for i, order in ipairs(orders) do
    local earlier, differs = repeated(order)
    local refused = differs and 'key reused' or not earlier and refusal(order)
    if refused then return {refused, {}, 0} end
    ids[i] = earlier or order.id
  end
  for i, order in ipairs(orders) do
    if ids[i] == order.id then offered = offered + accept(order, {...}) end
  end
  return {'accepted', ids, offered}
end

local function add_dataset(encoded, description, packed)
  local order = cjson.decode(encoded)[1]
  local refused = refusal(order)
  if refused then return {refused, {}, 0} end
  local name = key('dataset', order.id)
  set_fields(name, order.fields)
  set_fields(name, {owner = order.owner, class = order.class, table = order.table, bytes = order.bytes})
  redis.call('SET', key('description', order.id), description)
  use_table(order.table, packed)
  bill(order.owner, order.bytes)
  redis.call('ZADD', key('datasets', order.owner), next_number(), order.id)
  return {'accepted', {order.id}, 0}
end

local function share_dataset(id, ...)
  if redis.call('EXISTS', key('dataset', id)) == 0 then return end
  unshare(id)
  for _, class in ipairs({...}) do redis.call('ZADD', key('datasets', class), next_number(), id) end
  redis.call('HSET', key('dataset', id), 'classes', table.concat({...}, ' '))
end

-- Returns how many runs stand in the way.
local function delete_dataset(id, with_runs)
  local runs = redis.call('SCARD', key('uses', id))
  if runs > 0 and with_runs == '0' then return runs end
  remove_dataset(id)
  erase_later()
  return 0
end

local function add_game(encoded)
  local order = cjson.decode(encoded)[1]
  local name = key('game', order.id)
  if redis.call('EXISTS', name) == 1 then return {'accepted', {order.id}, 0} end
  local refused = refusal(order)
  if refused then return {refused, {}, 0} end
  set_fields(name, order.fields)
  set_fields(name, {owner = order.owner, class = order.class, created = order.created, bytes = order.bytes})
  bill(order.owner, order.bytes)
  enlist('games', order.id, order)
  return {'accepted', {order.id}, 0}
end

-- 0: another pull has come first.
local function pull(id, step, letter)
  local pulls = redis.call('HGET', key('game', id), 'pulls')
  if not pulls or #pulls ~= tonumber(step) then return 0 end
  redis.call('HSET', key('game', id), 'pulls', pulls .. letter)
  return 1
end

local function delete_game(id)
  local game = record(key('game', id))
  if not game then return end
  for _, rematch in ipairs(redis.call('HVALS', key('hidden', id))) do delete_run(rematch) end
  bill(game.owner, 0 - game.bytes)
  unlist('games', id, game)
  redis.call('DEL', key('game', id), key('hidden', id))
end

-- Each run as JSON. One that has not ended takes status and epoch from its computation.
local function read()
  local found = {}
  for i = 2, #ARGV do
    local run = record(key('run', ARGV[i]))
    if run then
      local work = redis.call('HMGET', key('computation', run.computation), 'status', 'epoch', 'summary', 'table', 'engine')
      run.id, run.summary, run.table, run.engine = ARGV[i], work[3], work[4], work[5]
      if not run.status then
        run.status, run.epoch = run.held and 'queued' or work[1], run.held and -1 or work[2]
        run.paused = redis.call('SISMEMBER', key('paused'), run.class or '-') == 1
      end
      found[#found + 1] = cjson.encode(run)
    end
  end
  return found
end

local function cancel(...)
  for _, id in ipairs({...}) do cancel_run(id) end
end

local function delete(kind, id)
  ({study = delete_study, game = delete_game, run = delete_run})[kind](id)
  erase_later()
end

-- Deletes some of an owner's work, so that other requests get in between. 1: there may be more.
local function free(owner)
  for _, kind in ipairs({'studies', 'runs', 'projections', 'bandits', 'games'}) do
    local ids = redis.call('ZRANGE', key(kind, owner), 0, kind == 'studies' and 0 or 99)
    for _, id in ipairs(ids) do delete(({studies = 'study', games = 'game'})[kind] or 'run', id) end
    if #ids > 0 then return 1 end
  end
  return 0
end

-- The same for a seat that was removed, of which nothing stays.
local function purge(owner)
  if free(owner) == 1 then return 1 end
  for _, id in ipairs(redis.call('ZRANGE', key('drafts', owner), 0, -1)) do delete_draft(id) end
  for _, id in ipairs(redis.call('ZRANGE', key('datasets', owner), 0, -1)) do remove_dataset(id) end
  local class = redis.call('HGET', key('removed'), owner)
  if class then
    redis.call('HDEL', key('spent'), class .. '/' .. owner .. '/quick', class .. '/' .. owner .. '/long')
  end
  redis.call('HDEL', key('removed'), owner)
  erase_later()
  return 0
end

local commands = {
  read = read, submit = submit, cancel = cancel, delete = delete, free = free, purge = purge,
  stop_choosing = stop_choosing, add_game = add_game, pull = pull,
  add_dataset = add_dataset, share_dataset = share_dataset, delete_dataset = delete_dataset,
}
