-- After 2048-3D, by Michal Opler. The three layers lie side by side, the front one on the left.

local LAYERS = { [3] = "front", [6] = "middle", [9] = "back" }

local cells = {}
for y = 1, 3 do
  for z = 1, 3 do
    for x = 1, 3 do table.insert(cells, { x = x + 3.5 * (z - 1), y = y }) end
  end
end

-- `stride` is how far apart the numbers of two cells are that touch along the axis.
local function direction(name, stride, backwards, key)
  local lines = {}
  for first = 1, #cells do
    if math.floor((first - 1) / stride) % 3 == 0 then
      local middle, last = first + stride, first + 2 * stride
      table.insert(lines, backwards and { last, middle, first } or { first, middle, last })
    end
  end
  return { name = name, key = key, lines = lines }
end

local function roll()
  return math.random() < 0.8 and 2 or 4
end

---@type Mod
return {
  name = "Cube",
  description = "Three layers of one cube. Arrows slide within them, Q and E through them. Reach 2048.",
  help = [[
    The three boards are the layers of one cube: front, middle and back. The arrows slide tiles within every layer,
    and Q and E slide them from layer to layer.

    Equal tiles merge, and now and then a move brings two new tiles. Reach 2048.
  ]],
  board = {
    cells = cells,
    directions = {
      direction("left", 1), direction("right", 1, true),
      direction("up", 9), direction("down", 9, true),
      direction("front", 3, false, "q"), direction("back", 3, true, "e"),
    },
  },

  floor = function(_, cell)
    return LAYERS[cell] and { badge = LAYERS[cell] }
  end,

  spawn = function(game, move)
    if move and math.random() < 0.4 then game:place(roll()) end
    return roll()
  end,

  examples = { "2 2 2 -> 4 2 . +4" },
}
