local below = base.board

local eight_ways = {
  width = below.width,
  height = below.height,
  map = below.map,
  directions = { "left", "right", "up", "down", "up-left", "up-right", "down-left", "down-right" },
}

---@type Mod
return {
  name = "Diagonal",
  description = "Tiles also slide to the corners: Q, E, Z and C.",
  help = [[
    Tiles slide and merge along the diagonals too, so a board is only stuck when no neighbours match in any of eight
    directions.
  ]],
  modifier = true,

  -- A free layout lists its own cells and lines, and has no corners to add.
  board = below.cells and below or eight_ways,
}
