-- After 16384 Hex, by Rudradev Basak.

local radius = option("radius", 2, { min = 1, max = 4, step = 1, help = "Rings around the centre" })
local goal = radius == 1 and 128 or 16384

-- A hexagon has three coordinates that add up to 0. Each is constant along one kind of line.
local cells, coordinates = {}, {}
for r = -radius, radius do
  for q = math.max(-radius, -radius - r), math.min(radius, radius - r) do
    table.insert(cells, { x = q + r / 2, y = r * math.sqrt(3) / 2 })
    table.insert(coordinates, { q = q, r = r, s = -q - r })
  end
end

-- Cells are in reading order, which puts the left or upper end of each line first.
local function direction(name, key, axis, backwards)
  local lines = {}
  for i = 1, 2 * radius + 1 do lines[i] = {} end
  for cell, at in ipairs(coordinates) do
    local line = lines[at[axis] + radius + 1]
    table.insert(line, backwards and 1 or #line + 1, cell)
  end
  return { name = name, key = key, lines = lines }
end

local HONEY = {
  "#f8efd9", "#f9e3ae", "#fad37c", "#f9bb4b", "#f59e2e", "#ec8024", "#d35a22", "#b9412c",
  "#97303a", "#722a49", "#512a55", "#35386b", "#22567a", "#17777d", "#2b9a73", "#3c3a32",
}

---@type Mod
return {
  name = "Hex",
  description = "Six ways to slide: A and D, W and E up, Z and X down. Reach " .. goal .. ".",
  help = [[
    Tiles slide along the three axes of the hexagons: left and right, and four slants. Equal tiles merge, and new ones
    are mostly 1s. A drag works in any of the six directions.
  ]],
  board = {
    shape = "hex",
    cells = cells,
    directions = {
      direction("left", "a", "r"), direction("right", "d", "r", true),
      direction("up-left", "w", "q"), direction("up-right", "e", "s"),
      direction("down-left", "z", "s", true), direction("down-right", "x", "q", true),
    },
  },

  spawn = function()
    local roll = math.random(16)
    return roll <= 12 and 1 or roll <= 15 and 2 or 4
  end,

  win = function(game)
    return game:has(goal)
  end,

  palette = function(tile, game, cell)
    if type(tile) ~= "number" then return base.palette(tile, game, cell) end
    local rank = 1
    while 2 ^ (rank - 1) < tile do rank = rank + 1 end
    return { fill = HONEY[math.min(rank, #HONEY)], glow = tile == goal, rank = rank }
  end,

  examples = { "1 1 2 . 2 -> 2 4 . . . +6" },
}
