-- A run of rounds. The profile keeps `best`, the most rounds that any run has cleared, and `runs`.

local RELICS = require("relics")
local GOALS = { 80, 200, 400, 720, 1200, 1900, 3000, 4600 }
local MOVES = 25

local NAMED = {}
for _, relic in ipairs(RELICS) do NAMED[relic.name] = relic end

-- After the last round the run goes on, for as long as it can.
local function goal(round)
  return GOALS[round] or GOALS[#GOALS] * 2 ^ (round - #GOALS)
end

local function owns(game, relic)
  return table.find(game.state.relics, relic.name) ~= nil
end

local function begin_round(game)
  local state = game.state
  state.round, state.left, state.from, state.offer = state.round + 1, MOVES, game.score, nil
  for _, name in ipairs(state.relics) do
    if NAMED[name].begin then NAMED[name].begin(game) end
  end
end

local function clear_round(game)
  local state, best, pool = game.state, game.profile.best or 0, {}
  game.profile.best, state.offer, state.unlocked = math.max(best, state.round), {}, nil
  for _, relic in ipairs(RELICS) do
    if (relic.needs or 0) <= best and not owns(game, relic) then table.insert(pool, relic.name) end
    if relic.needs == state.round and state.round > best then state.unlocked = relic.name end
  end
  while #pool > 0 and #state.offer < 3 do table.insert(state.offer, table.remove(pool, math.random(#pool))) end
  game:effect({ text = "Round " .. state.round .. " cleared", burst = true, sound = "win" })
end

-- Relics apply in the order of their list, which has sums before products.
local function pay(game, merge, move)
  local points, signs, color = merge.points, "", nil
  for _, relic in ipairs(RELICS) do
    local paid = relic.pay and owns(game, relic) and relic.pay(points, merge, game, move)
    if paid and paid ~= points then points, signs, color = paid, signs .. relic.sign, relic.fill end
  end
  if not color then return end
  game.score = game.score + points - merge.points
  game:effect({ cell = merge.cell, text = signs .. " " .. points, color = color, burst = points >= 8 * merge.points })
end

local function help()
  local lines = { [[
    Each round asks for so many points within so many moves. Clear it, and take one of three relics for the rest of
    the run. Relics multiply each other, and you will need that. The board stays as it is from round to round.

    Run out of moves or of room, and the run is over. Clear all eight rounds to win. Going further than ever before
    unlocks relics for later runs.]] }
  for _, relic in ipairs(RELICS) do
    local lock = relic.needs and " Unlocked by clearing round " .. relic.needs .. "." or ""
    table.insert(lines, relic.sign .. " " .. relic.name .. ": " .. relic.text .. lock)
  end
  return lines
end

---@type Mod
return {
  api = 2,
  name = "Rogue",
  description = "Eight rounds, each with a score to reach in time. Relics that you pick between them stack up.",
  help = help(),

  start = function(game)
    game.state.round, game.state.relics, game.state.streak = 0, {}, 0
    base.start(game)
    begin_round(game)
  end,

  spawn = function(game, move)
    local tile, cell = base.spawn(game, move)
    return type(tile) == "number" and owns(game, NAMED["Gold mine"]) and 2 * tile or tile, cell
  end,

  after_move = function(game, move)
    local state = game.state
    state.left, state.streak = state.left - 1, #move.merges > 0 and state.streak + 1 or 0
    for _, merge in ipairs(move.merges) do pay(game, merge, move) end
  end,

  after_spawn = function(game)
    if game.score - game.state.from >= goal(game.state.round) then clear_round(game) end
  end,

  prompt = function(game)
    local state, choices = game.state, {}
    if not state.offer then return end
    for i, name in ipairs(state.offer) do choices[i] = { label = name, text = NAMED[name].text, tile = name } end
    return {
      title = #choices > 0 and "Pick a relic" or "You own every relic",
      text = state.unlocked and state.unlocked .. " is unlocked for your next runs.",
      choices = #choices > 0 and choices or { { label = "Go on" } },
    }
  end,

  choose = function(game, _, choice)
    local relic = NAMED[choice.label]
    if relic then table.insert(game.state.relics, relic.name) end
    if relic and relic.take then relic.take(game) end
    begin_round(game)
  end,

  win = function(game) return game.state.offer and game.state.round == #GOALS and "The run is won!" end,
  lose = function(game) return game.state.left <= 0 and not game.state.offer and "Out of moves" end,
  finish = function(game) game.profile.runs = (game.profile.runs or 0) + 1 end,

  rate = function(game)
    local state = game.state
    local progress = state.offer and 1 or (game.score - state.from) / goal(state.round)
    return 100 * (state.round + progress) + #game:empty()
  end,

  status = function(game)
    local state = game.state
    if state.offer then return ("Round %d cleared. Next: %d points"):format(state.round, goal(state.round + 1)) end
    return ("Round %d of %d: %d of %d points"):format(state.round, #GOALS, game.score - state.from, goal(state.round))
  end,

  hud = function(game)
    local entries = { { label = "Moves", text = game.state.left } }
    for _, name in ipairs(game.state.relics) do table.insert(entries, { label = "Relics", tile = name }) end
    return entries
  end,

  palette = function(tile, game, cell)
    local relic = NAMED[tile]
    return relic and { label = relic.sign, fill = relic.fill, text = "white" } or base.palette(tile, game, cell)
  end,

  tests = {
    ["relics multiply each other"] = function(t)
      t:board("4 4 . ./. . . ./. . . ./. . . .")
      t.game.state.relics = { "Anvil", "Cornerstone", "West wind" }
      local after = t:play("move left")
      assert(after.score == 96 and after.effects[1].text == "■◆← 96")
    end,
    ["a cleared round offers three relics, and a record unlocks one"] = function(t)
      t:board("512 512 . ./. . . ./. . . ./. . . .")
      t.game.state.round = 2
      local prompt = t:play("move left").prompt
      assert(#prompt.choices == 3 and prompt.text:find("Crown"))
      assert(t:play("choose 2").state.relics[1] == prompt.choices[2].label and t:play("new").profile.best == 2)
    end,
  },
}
