-- After Isotopic 256, by James Donnelly.
-- A stable tile is its mass. An unstable one is a table, { value = mass, fuse = moves left }.

local ELEMENTS = {
  [2] = { label = "H", fill = "#e6f1f2", rank = 1 },
  [4] = { label = "He", fill = "#c5e4ea", rank = 2 },
  [8] = { label = "Be", fill = "#c9e265", rank = 3, fuse = 6 },
  [16] = { label = "O", fill = "#74bfd6", rank = 4 },
  [32] = { label = "P", fill = "#f6c445", rank = 5, fuse = 24 },
  [64] = { label = "Ni", fill = "#3179ad", rank = 6 },
  [128] = { label = "Sn", fill = "#f58b54", rank = 7, fuse = 96 },
  [256] = { label = "No", fill = "#5b3f9e", rank = 8 },
}

local function element(mass)
  if mass <= 256 then return ELEMENTS[mass] end
  return { label = "?", fill = "#3c3a32", rank = math.log(mass) / math.log(2), fuse = 81 }
end

local function fuse(tile)
  return type(tile) == "table" and element(value(tile)) and tile.fuse or 0
end

---@type Mod
return {
  name = "Isotopic",
  description = "Equal atoms fuse, but glowing ones vanish when their count runs out. Reach 256.",
  help = [[
    Equal atoms fuse into one of twice the mass. A glowing atom is unstable: its caption counts the moves until it
    vanishes. Fusing one in time pays extra for each move that it had left. Reach a mass of 256.
  ]],
  board = { width = 3, height = 3 },

  merge = function(a, b)
    if value(a) ~= value(b) or not element(value(a)) then return end
    local mass = 2 * value(a)
    local lifetime = element(mass).fuse
    return lifetime and { value = mass, fuse = lifetime } or mass, mass + 2 * (fuse(a) + fuse(b))
  end,

  after_move = function(game)
    for cell, tile in game:tiles() do
      local left = fuse(tile) - 1
      if left >= 0 then game:set(cell, left > 0 and { value = value(tile), fuse = left } or nil) end
    end
  end,

  win = function(game)
    return game:has(256)
  end,

  palette = function(tile, game, cell)
    local known, left = element(value(tile)), fuse(tile)
    if not known then return base.palette(tile, game, cell) end
    local caption = value(tile) .. (left > 0 and " · " .. left .. " left" or "")
    return { label = known.label, caption = caption, fill = known.fill, glow = left > 0, rank = known.rank }
  end,

  examples = {
    "2 2 2 -> 4 2 . +4",
    "4 . 4 -> {fuse=6,value=8} . . +8",
    "{fuse=1,value=8} {fuse=5,value=8} . -> 16 . . +28",
  },
}
