local FILLS = { "#ece6f2", "#d9cdee", "#b7a4e6", "#8f7bd9", "#6a5acd", "#c8508f", "#f0a830", "#3c3a32" }

---@type Mod
return {
  name = "Triples",
  description = "It takes three of a kind in a row to merge. Reach 2187.",
  help = [[
    Two equal tiles do nothing. Three in a row merge into one of three times the value. Reach 2187.
  ]],
  board = { width = 5, height = 5 },
  merge = false,

  spawn = function()
    return math.random() < 0.9 and 3 or 9
  end,

  -- `run` lists the tiles still to be dealt with, front first.
  merge_run = function(run)
    local tile = run[1]
    if type(tile) == "number" and run[2] == tile and run[3] == tile then return 3, 3 * tile end
  end,

  win = function(game)
    return game:has(2187)
  end,

  palette = function(tile, game, cell)
    if type(tile) ~= "number" then return base.palette(tile, game, cell) end
    local rank = 1
    while 3 ^ rank < tile do rank = rank + 1 end
    return { fill = FILLS[math.min(rank, #FILLS)], glow = tile == 2187, rank = rank }
  end,

  examples = {
    "3 3 . . . -> 3 3 . . . +0",
    "3 . 3 . 3 -> 9 . . . . +9",
    "3 3 3 3 3 -> 9 3 3 . . +9",
    "3 9 9 9 27 -> 3 27 27 . . +27",
  },
}
