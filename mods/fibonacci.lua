-- After 2584, by Zhang Yiwei.

-- Each number's place in 1, 2, 3, 5, 8, 13..., as far as Lua counts exactly.
local RANK = {}
local this, following = 1, 2
for rank = 1, 75 do
  RANK[this] = rank
  this, following = following, this + following
end

-- A sunflower, from its leaves to its heart.
local FILLS = {
  "#f1f0dc", "#e4ebc2", "#cfe3a0", "#b0d586", "#8ac47a", "#5fae7c", "#3b9483", "#2b7a86", "#2f5f88",
  "#544f8f", "#83498c", "#b1477c", "#d55263", "#eb6f4b", "#f5943a", "#f7b32f", "#fbd034", "#3c3a32",
}

---@type Mod
return {
  name = "Fibonacci",
  description = "Neighbours in 1, 1, 2, 3, 5, 8… add up to the next one. Reach 2584.",
  help = [[
    Two tiles merge if they are neighbours in 1, 1, 2, 3, 5, 8, 13 and so on, and make the next number. Equal tiles do
    not merge, but for two 1s. Reach 2584.
  ]],

  spawn = function()
    return math.random() < 0.9 and 1 or 2
  end,

  merge = function(a, b)
    if a == 1 and b == 1 then return 2 end
    if RANK[a] and RANK[b] and math.abs(RANK[a] - RANK[b]) == 1 then return a + b end
  end,

  win = function(game)
    return game:has(2584)
  end,

  palette = function(tile, game, cell)
    local rank = RANK[tile]
    if not rank then return base.palette(tile, game, cell) end
    return { fill = FILLS[math.min(rank, #FILLS)], glow = tile == 2584, rank = rank }
  end,

  examples = {
    "1 1 1 1 -> 2 2 . . +4",
    "2 2 . . -> 2 2 . . +0",
    "3 2 1 . -> 5 1 . . +5",
    "2 5 . 8 -> 2 13 . . +13",
  },
}
