local count = option("count", 1, { min = 1, max = 4, step = 1, help = "Rocks on the board" })

local ROCK = "rock"

---@type Mod
return {
  name = "Rocks",
  description = "Rocks never move and never merge.",
  help = [[
    Rocks are placed at the start. They never move and never merge, and tiles stop behind them.
  ]],
  modifier = true,

  start = function(game)
    base.start(game)
    for _ = 1, count do game:place(ROCK) end
  end,

  fixed = function(tile, game)
    return tile == ROCK or base.fixed(tile, game)
  end,

  merge = function(a, b, game)
    if a ~= ROCK and b ~= ROCK then return base.merge(a, b, game) end
  end,

  -- Nothing slides past a fixed tile, so a rock can only be first in a run.
  merge_run = function(run, game)
    if run[1] ~= ROCK then return base.merge_run(run, game) end
  end,

  palette = function(tile, game, cell)
    if tile == ROCK then return { fill = "#77797d", label = "" } end
    return base.palette(tile, game, cell)
  end,

  examples = {
    "2 rock 2 2 -> 2 rock 4 . +4",
    ". 2 rock 2 -> 2 . rock 2 +0",
    ". rock . 2 -> . rock 2 . +0",
    "rock rock . . -> rock rock . . +0",
  },
}
