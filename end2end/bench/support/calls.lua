-- For wrk, with one thread: calls a tool with a new key each time, and times the correct answers.
-- The arguments are the tool's name, a prefix for the keys, and the fewest bytes that an answer has.
-- The last line printed is JSON.

local ffi = require("ffi")
ffi.cdef([[
  typedef struct { long seconds, nanoseconds; } instant;
  int clock_gettime(int clock, instant *now);
]])
local MONOTONIC, instant = 1, ffi.new("instant")

-- wrk's own latencies include wrong answers, and samples that it makes up for slow ones.
local function microseconds()
  ffi.C.clock_gettime(MONOTONIC, instant)
  return tonumber(instant.seconds) * 1e6 + tonumber(instant.nanoseconds) / 1e3
end

local CALL = '{"jsonrpc":"2.0","id":%d,"method":"tools/call",'
  .. '"params":{"name":"%s","arguments":{"key":"%s%d"}}}'
local QUOTED_BYTES = 1000
local tool, prefix, least_bytes, worker
local calls, sent_at = 0, {}

-- Global, so that `done` can ask the thread for them.
numbers, latencies, wrong, example = {}, {}, 0, ""

function setup(thread)
  worker = thread
end

function init(args)
  tool, prefix, least_bytes = args[1], args[2], tonumber(args[3])
end

function request()
  calls = calls + 1
  local text = wrk.format("POST", nil, nil, CALL:format(calls, tool, prefix, calls))
  sent_at[calls] = microseconds()
  return text
end

-- A pattern alone would search a large answer so slowly that wrk would set the rate.
local function value_of(body, name, pattern)
  local _, last = body:find(name, 1, true)
  return last and body:match(pattern, last + 1)
end

-- A correct answer has the id of an open call, echoes that call's key, is whole, and is no error.
function response(status, _, body)
  local now = microseconds()
  local number = tonumber(value_of(body, '"id":', "^%s*(%d+)"))
  local is_correct = status == 200
    and sent_at[number]
    and body:find('"echo:' .. prefix .. number .. '"', 1, true)
    and #body >= least_bytes
    and not value_of(body, '"isError":', "^%s*true")
  if is_correct then
    numbers[#numbers + 1] = number
    latencies[#latencies + 1] = math.floor(now - sent_at[number] + 0.5)
    sent_at[number] = nil
  else
    wrong, example = wrong + 1, status .. " " .. body:sub(1, QUOTED_BYTES)
  end
end

function done(summary)
  local broken = summary.errors.connect + summary.errors.read + summary.errors.write
  io.stderr:write(worker:get("example"))
  print(('{"seconds":%f,"wrong":%d,"numbers":[%s],"latencies":[%s]}'):format(
    summary.duration / 1e6,
    worker:get("wrong") + broken,
    table.concat(worker:get("numbers"), ","),
    table.concat(worker:get("latencies"), ",")
  ))
end
