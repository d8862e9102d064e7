-- After Triple Town, by Spry Fox. A tile is the name of a thing.

local THINGS = {
  { "grass", "#dcebb4" }, { "bush", "#bfe09a" }, { "tree", "#93cf8c" }, { "hut", "#f6dfae" },
  { "house", "#f5b98a" }, { "manor", "#9ec3e6" }, { "castle", "#7d68b8" },
}
local LEVEL = {}
for level, thing in ipairs(THINGS) do LEVEL[thing[1]] = level end

local function roll()
  local chance = math.random(100)
  return chance <= 62 and "grass" or chance <= 87 and "bush" or chance <= 97 and "tree" or "hut"
end

-- The cells that hold the same thing as `first` and touch it, directly or through each other. It comes first.
local function group_at(game, first)
  local group, thing = { first }, game:get(first)
  for _, cell in ipairs(group) do
    for _, beside in ipairs(game:neighbors(cell)) do
      if game:get(beside) == thing and not table.find(group, beside) then table.insert(group, beside) end
    end
  end
  return group
end

-- Three or more fly into `cell` and become the next thing, which may complete another group.
local function grow(game, cell, chain)
  local group, level = group_at(game, cell), LEVEL[game:get(cell)]
  if #group < 3 or level == #THINGS then return end
  local trips = {}
  for i = 2, #group do trips[i - 1] = { group[i], cell, THINGS[level + 1][1] } end
  game:move_tiles(trips)
  local points = 5 * #group * 3 ^ level * chain
  game.score = game.score + points
  local text = chain > 1 and "Chain! +" .. points or "+" .. points
  game:effect({ cell = cell, text = text, color = "#3f8a45", burst = level >= 3 or chain > 1, sound = "merge" })
  grow(game, cell, chain + 1)
end

---@type Mod
return {
  api = 2,
  name = "Town",
  description = "Click to place the next thing. Three alike that touch become a better one. Build a castle.",
  help = [[
    Click an empty cell to put the next thing there. When three or more alike touch, side to side, they fly into the
    cell that you clicked and become one better thing: grass, bush, tree, hut, house, manor, castle.

    The new thing may complete another group at once. Such a chain pays double, then triple.

    Store puts the next thing by for later, and brings out what was stored. The game ends when the land is full.
  ]],
  board = { width = 6, height = 6 },
  spawn = false,
  merge = false,
  allow = function() return false end,
  playable = function(game) return #game:empty() > 0 end,
  targets = function(game) return game:empty() end,
  win = function(game) return game:has("castle") and "A castle!" end,

  start = function(game)
    for _ = 1, 7 do game:place(roll()) end
    game.state.next = roll()
  end,

  click = function(game, cell)
    if game:get(cell) then return end
    game:place(game.state.next, cell)
    grow(game, cell, 1)
    game.state.next, game.state.has_swapped = roll(), nil
  end,

  actions = {
    {
      name = "store",
      key = "s",
      enabled = function(game) return not game.state.has_swapped end,
      run = function(game)
        local state = game.state
        state.next, state.stored, state.has_swapped = state.stored or roll(), state.next, true
      end,
    },
  },

  -- Room, and pairs that still have a free cell beside them for the third.
  rate = function(game)
    local rating = 10 * #game:empty()
    for cell, thing in game:tiles() do
      local has_twin, has_room = false, false
      for _, beside in ipairs(game:neighbors(cell)) do
        local other = game:get(beside)
        has_twin, has_room = has_twin or other == thing, has_room or not other
        if LEVEL[other] and LEVEL[other] - 1 == LEVEL[thing] then rating = rating + 0.5 end
      end
      rating = rating + (has_room and (has_twin and 4 or 1) or -2)
    end
    return rating
  end,

  palette = function(tile, game, cell)
    if not LEVEL[tile] then return base.palette(tile, game, cell) end
    local level = LEVEL[tile]
    return { image = tile .. ".png", label = "", fill = THINGS[level][2], glow = tile == "castle", tier = level }
  end,

  hud = function(game)
    local stored = game.state.stored
    return { { label = "Next", tile = game.state.next }, stored and { label = "Stored", tile = stored } }
  end,

  tests = {
    ["a group becomes the next thing, and that may chain"] = function(t)
      t:board("grass grass . bush bush ./" .. string.rep(". . . . . ./", 5))
      t.game.state.next = "grass"
      local after = t:play("click 3")
      assert(after.board:sub(1, 15) == ". . tree . . ./" and after.score == 45 + 270)
    end,
  },
}
