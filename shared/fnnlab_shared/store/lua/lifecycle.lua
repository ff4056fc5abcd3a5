-- How runs end, and how runs, studies, datasets and assignments go.
-- An unfinished run has no status of its own: it shows its computation's.

-- A run that is cut short takes a copy of the results so far, and lets go of the computation. It
-- then shows, holds and pays for no more than that, whatever others go on to compute.
local function detach(id, run)
  local from, to = key('computation', run.computation), key('computation', id)
  local work = record(from)
  local bytes = work.bytes - redis.call('STRLEN', from .. ':checkpoint')
  -- Its owner has set nothing aside for a copy while another of their runs has the computation.
  local is_unpaid = run.most_bytes and runs_of(run.computation, run.owner) > 1
    and redis.call('HGET', key('usage'), run.owner) + bytes > tonumber(run.most_bytes)
  if redis.call('HDEL', key('run', id), 'held') == 1 or is_unpaid then
    work.epoch, bytes = -1, RECORD_BYTES
  else
    for _, part in ipairs({':metrics', ':heatmaps', ':weights'}) do redis.call('COPY', from .. part, to .. part) end
  end
  redis.call('HSET', to, 'table', work.table, 'epoch', work.epoch, 'bytes', bytes)
  if work.engine then redis.call('HSET', to, 'engine', work.engine) end
  settle(to, bytes)
  use_table(work.table)
  use_computation(id, run.owner)
  redis.call('HSET', key('run', id), 'computation', id)
  release_computation(run.computation, run.owner)
  return id
end

-- A group is a study, or a run that is in none.
local function finish_one(owner, class, group, event)
  if redis.call('HINCRBY', key('unfinished', owner), group, -1) > 0 then return end
  if redis.call('HEXISTS', key('study', group), 'choosing') == 1 then  -- it stays unfinished, at 0
    return enqueue('studies', 'studies', 'choose', group)
  end
  redis.call('HDEL', key('unfinished', owner), group)
  redis.call('PUBLISH', EVENTS, group)
  if event then announce(event, group, owner, class) end
end

local function close_run(id, status, reason)
  local name = key('run', id)
  local run = record(name)
  if status == 'cancelled' or status == 'failed' then run.computation = detach(id, run) end
  local result = redis.call('HMGET', key('computation', run.computation), 'epoch', 'bytes')
  redis.call('HSET', name, 'status', status, 'epoch', result[1])
  if reason and reason ~= '' then redis.call('HSET', name, 'error', reason) end
  -- The owner was charged an estimate, and now pays for what is really stored.
  set_price(run.computation, run.owner, result[2] - run.bytes)
  redis.call('DECRBY', key('reserved'), run.reserved or 0)
  redis.call('HDEL', name, 'reserved', 'most_bytes')
  local event = run.study and 'study.ended' or not run.parent and run.kind == 'runs' and 'run.ended'
  finish_one(run.owner, run.class, run.study or id, event)
  if not run.parent then count('runs_' .. status) end
  if run.study then redis.call('PUBLISH', EVENTS, id) end
end

local function end_computation(computation, status, reason)
  local waiting = key('computation', computation, 'waiting')
  redis.call('HSET', key('computation', computation), 'status', status, 'error', reason)
  for _, id in ipairs(redis.call('HKEYS', waiting)) do close_run(id, status, reason) end
  redis.call('DEL', waiting)
  redis.call('SREM', key('wanted'), computation)
end

-- A run takes its computation's results, or waits for them. Returns 1 if that now wants a worker.
local function begin_run(id)
  local computation, flow = unpack(redis.call('HMGET', key('run', id), 'computation', 'flow'))
  local name = key('computation', computation)
  local status, reason, attempt = unpack(redis.call('HMGET', name, 'status', 'error', 'attempt'))
  redis.call('HDEL', key('run', id), 'held')
  if status == 'finished' or status == 'diverged' then
    close_run(id, status, reason)
    return 0
  end
  redis.call('HSET', name .. ':waiting', id, flow)
  redis.call('SADD', key('wanted'), computation)
  return attempt and 0 or offer(computation, flow)
end

local function cancel_run(id)
  local run = record(key('run', id))
  if not run or run.status then return end
  if run.held then
    redis.call('ZREM', key('held', run.class), id)
    return close_run(id, 'cancelled')
  end
  redis.call('HDEL', key('computation', run.computation, 'waiting'), id)
  local others, still_wanted_here = flows_of(run.computation), false
  for _, flow in ipairs(others) do still_wanted_here = still_wanted_here or flow == run.flow end
  if not still_wanted_here then withdraw(run.computation, run.flow) end
  if #others == 0 then
    end_lease(run.computation)
    redis.call('SREM', key('wanted'), run.computation)
  end
  close_run(id, 'cancelled')
end

-- Takes a run or a study off the lists of its owner and its class.
local function unlist(kind, id, item)
  redis.call('ZREM', key(kind, item.owner), id)
  if item.class then redis.call('ZREM', key(kind, item.class), id) end
  if item.receipt then redis.call('HDEL', key('receipts', item.owner), item.receipt) end
end

local function delete_run(id)
  cancel_run(id)
  local run = record(key('run', id))
  if not run then return end
  for _, replay in ipairs(redis.call('HVALS', key('hidden', id))) do delete_run(replay) end
  bill(run.owner, 0 - run.bytes)
  if run.upload then redis.call('SREM', key('uses', run.upload), id) end
  unlist(run.kind, id, run)
  if not run.parent then redis.call('DECR', key('run-count')) end
  redis.call('DEL', key('run', id), key('hidden', id))
  release_computation(run.computation, run.owner)
  redis.call('PUBLISH', EVENTS, id)
end

local function stop_choosing(id, cause)
  local name = key('study', id)
  if redis.call('HDEL', name, 'choosing') == 0 then return end
  if cause then redis.call('HSET', name, 'no_final', cause) end
  drop_delivery(delivery_id('studies', id))
  local owner, class = unpack(redis.call('HMGET', name, 'owner', 'class'))
  redis.call('HINCRBY', key('unfinished', owner), id, 1)
  finish_one(owner, class, id, 'study.ended')
end

local function delete_study(id)
  local study = record(key('study', id))
  if not study then return end
  stop_choosing(id)
  for _, run in ipairs(cjson.decode(study.runs)) do delete_run(run) end
  if study.final then delete_run(study.final) end
  unlist('studies', id, study)
  redis.call('DEL', key('study', id))
end

local function unshare(id)
  for class in string.gmatch(redis.call('HGET', key('dataset', id), 'classes') or '', '%S+') do
    redis.call('ZREM', key('datasets', class), id)
  end
end

local function remove_dataset(id)
  local dataset = record(key('dataset', id))
  if not dataset then return end
  for _, run in ipairs(redis.call('SMEMBERS', key('uses', id))) do
    local study = redis.call('HGET', key('run', run), 'study')
    if study then delete_study(study) else delete_run(run) end
  end
  unshare(id)
  redis.call('ZREM', key('datasets', dataset.owner), id)
  bill(dataset.owner, 0 - dataset.bytes)
  release_table(dataset.table)
  redis.call('DEL', key('dataset', id), key('description', id), key('assigned', id))
end

local function delete_draft(id)
  local owner = redis.call('HGET', key('draft', id), 'owner')
  if not owner then return end
  for _, run in ipairs(redis.call('HVALS', key('hidden', id))) do delete_run(run) end
  redis.call('ZREM', key('drafts', owner), id)
  redis.call('DEL', key('draft', id), key('hidden', id))
end

local function delete_assignment(id)
  local class, external, uploads = unpack(redis.call('HMGET', key('assignment', id), 'class', 'external_id', 'uploads'))
  if not class then return end
  for upload in string.gmatch(uploads, '%S+') do redis.call('SREM', key('assigned', upload), id) end
  if external then redis.call('HDEL', key('external', class), 'assignment ' .. external) end
  drop_log(id)
  for _, seat in ipairs(redis.call('ZRANGE', key('seats', class), 0, -1)) do
    redis.call('DEL', key('answers', id, seat))
  end
  for _, run in ipairs(redis.call('HVALS', key('hidden', id))) do delete_run(run) end
  redis.call('ZREM', key('assignments', class), id)
  redis.call('DEL', key('assignment', id), key('assigned-lesson', id), key('hidden', id))
end
