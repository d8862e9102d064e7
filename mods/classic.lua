-- Classic 2048, with the rules and colours of Gabriele Cirulli's game.
-- Every other mod stands on this one. Change a line while you play, save, and look at the window.

local GOAL = 2048

local DARK, LIGHT = "#776e65", "#f9f6f2"

-- One look for each doubling. The last also serves all larger tiles.
local LOOKS = {
  { fill = "#eee4da", text = DARK }, -- 2
  { fill = "#ede0c8", text = DARK }, -- 4
  { fill = "#f2b179", text = LIGHT }, -- 8
  { fill = "#f59563", text = LIGHT }, -- 16
  { fill = "#f67c5f", text = LIGHT }, -- 32
  { fill = "#f65e3b", text = LIGHT }, -- 64
  { fill = "#edcf72", text = LIGHT, glow = 0.2 }, -- 128
  { fill = "#edcc61", text = LIGHT, glow = 0.4 }, -- 256
  { fill = "#edc850", text = LIGHT, glow = 0.6 }, -- 512
  { fill = "#edc53f", text = LIGHT, glow = 0.8 }, -- 1024
  { fill = "#edc22e", text = LIGHT, glow = 1 }, -- 2048
  { fill = "#3c3a32", text = LIGHT },
}

---@type Mod
return {
  name = "2048",
  description = "Slide equal tiles together and build up to " .. GOAL .. ".",
  help = [[
    Each move slides all tiles as far as they go. Two equal tiles that meet merge into their sum, which you score.
    Then a new 2 or 4 arrives.

    The game ends when no move changes the board. It helps to keep your largest tile in a corner.
  ]],
  board = { width = 4, height = 4 },

  start = function(game)
    game:spawn()
    game:spawn()
  end,

  -- The tile that arrives after each move. The game puts it in a random empty cell.
  spawn = function()
    return math.random() < 0.9 and 2 or 4
  end,

  -- `b` runs into `a`. Return the tile that they make, or nothing to keep them apart.
  merge = function(a, b)
    if a == b and type(a) == "number" then return a + b end
  end,

  win = function(game)
    return game:has(GOAL)
  end,

  -- `rank` counts the doublings, and lets a theme paint the tiles its own way.
  palette = function(tile)
    local rank = 1
    while 2 ^ rank < value(tile) do
      rank = rank + 1
    end
    local look = LOOKS[math.min(rank, #LOOKS)]
    return { fill = look.fill, text = look.text, glow = look.glow, rank = rank }
  end,

  -- Lines slid to the left, and their points. `lua2048 check` holds the rules to them.
  examples = {
    "2 . . 2 -> 4 . . . +4",
    "2 2 2 . -> 4 2 . . +4",
    "2 2 4 8 -> 4 4 8 . +4",
  },
}
