-- The profile keeps `stars`, by level. A pinned tile is a table, { value = n, pinned = true }.

local LEVELS = require("levels")
local DIRECTIONS = { l = "left", r = "right", u = "up", d = "down" }
local OPEN_AHEAD = 3

local function stars_of(game, number)
  return game.profile.stars[number] or 0
end

local function drawn(stars)
  return ("★"):rep(stars) .. ("☆"):rep(3 - stars)
end

local function first_unsolved(game)
  for number in ipairs(LEVELS) do
    if stars_of(game, number) == 0 then return number end
  end
end

local function total_stars(game)
  local total = 0
  for _, stars in pairs(game.profile.stars) do total = total + stars end
  return total
end

local function open(game, number)
  local level, cell = LEVELS[number], 0
  for full in game:tiles() do game:set(full, nil) end
  game:set_board({ map = level.board:gsub("%d+!?", ".") })
  for word in level.board:gmatch("[^ /]+") do
    local amount = tonumber(word:match("%d+"))
    cell = cell + 1
    game:place(word:find("!") and { value = amount, pinned = true } or amount, cell)
  end
  local state = game.state
  state.level, state.used, state.is_on_track, state.asking = number, 0, true, nil
  game.score = total_stars(game)
end

local function solve(game, cell)
  local state = game.state
  local over_par = state.used - #LEVELS[state.level].solution
  local was_unfinished = first_unsolved(game) ~= nil
  state.asking, state.earned = "solved", over_par <= 0 and 3 or over_par <= 3 and 2 or 1
  game.profile.stars[state.level] = math.max(state.earned, stars_of(game, state.level))
  game.score, state.has_finished = total_stars(game), was_unfinished and not first_unsolved(game)
  game:effect({ cell = cell, text = drawn(state.earned), color = "#e9b832", burst = true, sound = "win" })
end

local function level_list(game)
  local choices, last_open = {}, (first_unsolved(game) or #LEVELS) + OPEN_AHEAD - 1
  for number in ipairs(LEVELS) do
    local stars = drawn(stars_of(game, number))
    choices[number] = { label = number, text = stars, id = number, enabled = number <= last_open }
  end
  return { title = "Levels", choices = choices }
end

local function show_levels(game)
  game.state.asking, game.state.detours = "levels", (game.state.detours or 0) + 1
end

local tests = {}
for number, level in ipairs(LEVELS) do
  tests[("level %02d is solved at par"):format(number)] = function(t)
    open(t.game, number)
    for letter in level.solution:gmatch(".") do assert(t:play("move " .. DIRECTIONS[letter]).changed) end
    assert(t.game.profile.stars[number] == 3)
  end
end

---@type Mod
return {
  api = 2,
  name = "Puzzles",
  description = #LEVELS .. " levels with no luck. Merge all the tiles into one, in as few moves as you can.",
  help = [[
    No new tiles arrive. Merge all the tiles of a level into one.

    Par is the fewest moves that can do it, and earns three stars. Up to three more earn two, and any solution earns
    one. Your stars are kept, and the next three unsolved levels are always open. Undo and Restart cost nothing.

    Gaps in the board are walls. A pinned tile does not slide until an equal one runs into it.
  ]],
  spawn = false,
  permanent_profile = true,
  tests = tests,

  start = function(game)
    game.profile.stars = game.profile.stars or {}
    open(game, first_unsolved(game) or 1)
  end,

  after_sync = function(game) game.score = total_stars(game) end,

  fixed = function(tile) return type(tile) == "table" end,
  merge = function(a, b) return value(a) > 0 and value(a) == value(b) and 2 * value(a), 0 end,

  after_spawn = function(game, move)
    local state, left = game.state, {}
    state.used = state.used + 1
    local expected = LEVELS[state.level].solution:sub(state.used, state.used)
    state.is_on_track = state.is_on_track and DIRECTIONS[expected] == move.direction
    for cell, tile in game:tiles() do
      if value(tile) > 0 then table.insert(left, cell) end
    end
    if #left == 1 then solve(game, left[1]) end
  end,

  prompt = function(game)
    local state = game.state
    if state.asking ~= "solved" then return state.asking and level_list(game) end
    local following = LEVELS[state.level + 1] and state.level + 1 or first_unsolved(game)
    local choices = { { label = "Try again", id = state.level }, { label = "All levels" } }
    if following then table.insert(choices, 1, { label = "Next level", id = following }) end
    local text = ("Your moves: %d. Par: %d."):format(state.used, #LEVELS[state.level].solution)
    return { title = "Solved " .. drawn(state.earned), text = text, choices = choices }
  end,

  choose = function(game, _, choice)
    if choice.id then open(game, choice.id) else show_levels(game) end
  end,

  actions = {
    { name = "restart", key = "backspace", run = function(game) open(game, game.state.level) end },
    { name = "levels", key = "v", run = show_levels },
  },

  win = function(game) return game.state.has_finished and "Every puzzle solved!" end,

  -- A hint follows the known solution, or else finds its own way, or else says to restart. It never leaves a level.
  rate = function(game)
    local state = game.state
    local headway = state.asking and -2 or state.is_on_track and state.used or -1
    local standing = total_stars(game) - 100 * (state.detours or 0)
    return 1000 * standing + (stars_of(game, state.level) < 3 and headway or -2) - state.level / 100
  end,

  status = function(game)
    local level = LEVELS[game.state.level]
    return game.state.level .. ". " .. level.name .. (level.tip and ": " .. level.tip or "")
  end,

  hud = function(game)
    return { { label = "Moves / par", text = game.state.used .. " / " .. #LEVELS[game.state.level].solution } }
  end,

  palette = function(tile, game, cell)
    if type(tile) ~= "table" then return base.palette(tile, game, cell) end
    local look = table.clone(base.palette(value(tile), game, cell) or {})
    look.ring, look.badge = "title", "pin"
    return look
  end,

  examples = { ". {pinned=true,value=4} . 2 -> . {pinned=true,value=4} 2 .", ". {pinned=true,value=4} . 4 -> . 8 . ." },
}
