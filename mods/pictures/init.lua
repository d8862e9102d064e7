-- A folder mod: its images lie beside this file.

local PICTURES = {
  [2] = { image = "seed.png", fill = "#f3e9d8" },
  [4] = { image = "sprout.png", fill = "#e8f0d0" },
  [8] = { image = "tulip.png", fill = "#fbdfe0" },
  [16] = { image = "mushroom.png", fill = "#f9d9b0" },
  [32] = { image = "apple.png", fill = "#cfe8b4" },
  [64] = { image = "tree.png", fill = "#bfe5dc" },
  [128] = { image = "house.png", fill = "#fbe69a" },
  [256] = { image = "mountain.png", fill = "#a9d5f2" },
  [512] = { image = "moon.png", fill = "#3d4a80" },
  [1024] = { image = "planet.png", fill = "#4a2f6b" },
  [2048] = { image = "sun.png", fill = "#1f6fb5", glow = 1 },
}

---@type Mod
return {
  name = "Pictures",
  description = "The classic rules in pictures: grow a seed into the sun.",
  help = [[
    Equal pictures merge into the next one, just as numbers do in classic. Start from a seed, and reach the sun.
  ]],

  palette = function(tile, game, cell)
    local picture = PICTURES[tile]
    if not picture then return base.palette(tile, game, cell) end
    return { image = picture.image, fill = picture.fill, glow = picture.glow, label = "", caption = tostring(tile) }
  end,

  examples = { "2 2 4 4 -> 4 8 . . +12" },
}
