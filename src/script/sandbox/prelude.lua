-- The part of the sandbox that is simpler or faster in Lua. This file runs before the libraries are frozen.

---@diagnostic disable: duplicate-set-field

-- The budget is checked only at safepoints, so the duration of each library call must be bounded.
local MAX_SEARCH_COST = 2e7

for _, name in ipairs({ "find", "match", "gmatch", "gsub", "split" }) do
  local search = string[name]
  string[name] = function(text, pattern, ...)
    if type(text) == "string" and type(pattern) == "string" and #text * #pattern > MAX_SEARCH_COST then
      error("string." .. name .. ": the text length times the pattern length is past the limit of 20 million")
    end
    return search(text, pattern, ...)
  end
end

-- A comparator in Lua makes each comparison a safepoint.
local sort = table.sort
function table.sort(list, is_less)
  return sort(list, function(a, b)
    if is_less then return is_less(a, b) end
    return a < b
  end)
end

table.foreach, table.foreachi = nil, nil

function math.randomseed()
  error("math.randomseed is not available: the game seeds math.random itself; choose a seed with --seed")
end

local host = {}
local next = next

-- Luau orders table keys, such as tiles, by their addresses, which differ from run to run.
function host.create_deterministic_pairs(format_key)
  local function iterate_sorted(items)
    local keys, sort_keys, index = {}, {}, 0
    for key in next, items do
      keys[#keys + 1], sort_keys[key] = key, type(key) .. format_key(key)
    end
    table.sort(keys, function(a, b) return sort_keys[a] < sort_keys[b] end)
    return function()
      repeat index = index + 1 until keys[index] == nil or rawget(items, keys[index]) ~= nil
      if keys[index] ~= nil then return keys[index], rawget(items, keys[index]) end
    end
  end

  return function(items)
    if type(items) ~= "table" then error("`pairs` got " .. type(items) .. "; expected a table") end
    for key in next, items do
      if type(key) == "table" then return iterate_sorted(items) end
    end
    return next, items, nil
  end
end

-- mlua raises the host's errors as userdata, which a mod cannot concatenate or match. A mod can create no userdata.
function host.create_protected_calls(format_error)
  local pcall, xpcall = pcall, xpcall

  local function convert_results(is_ok, ...)
    if not is_ok and type((...)) == "userdata" then return false, format_error((...)) end
    return is_ok, ...
  end

  local function wrapped_pcall(...)
    return convert_results(pcall(...))
  end

  local function wrapped_xpcall(body, handler, ...)
    if type(handler) ~= "function" then error("`xpcall` got " .. type(handler) .. "; expected a handler function") end
    return xpcall(body, function(error_value)
      if type(error_value) == "userdata" then error_value = format_error(error_value) end
      return handler(error_value)
      ---@diagnostic disable-next-line: redundant-parameter (Luau passes the remaining arguments to `body`.)
    end, ...)
  end

  return wrapped_pcall, wrapped_xpcall
end

-- `game.board` is easily mistaken for the list of tiles.
local function reject_tile_access()
  error("`game.board` describes the board's shape and holds no tiles; "
    .. "use `game:get(cell)`, `game:set(cell, tile)` or `game:tiles()`")
end

host.board_metatable = table.freeze({
  __len = reject_tile_access,
  __index = function(_, key)
    if type(key) == "number" then reject_tile_access() end
  end,
  __newindex = function(board, key, item)
    if type(key) == "number" then reject_tile_access() end
    rawset(board, key, item)
  end,
})

function host.get_tile_value(tile)
  if type(tile) == "table" then tile = tile.value end
  return type(tile) == "number" and tile or 0
end

function host.do_nothing() end

function host.return_true()
  return true
end

-- The loader sets `final_hooks.targets` after the whole stack has loaded.
function host.create_default_playable(actions, final_hooks)
  return function(game)
    for _, action in ipairs(actions) do
      if not action.enabled or action.enabled(game) then return true end
    end
    local targets = final_hooks.targets and final_hooks.targets(game)
    return type(targets) == "table" and next(targets) ~= nil
  end
end

function host.create_frozen_copy(original)
  if type(original) ~= "table" then return original end
  local copy = {}
  for key, item in pairs(original) do
    copy[key] = host.create_frozen_copy(item)
  end
  return table.freeze(copy)
end

-- The host copies these templates, which is faster than inserting the keys.
host.move_template = { direction = "", points = 0, merges = false, lines = false }
host.merge_template = { cell = 0, points = 0, cells = false, from = false, into = false }

function host.reject_global_assignment(_, name)
  error("cannot set the global `" .. tostring(name) .. "`: globals are read-only once a file has loaded; "
    .. "use `local`, or keep it in `game.state`")
end

return host
