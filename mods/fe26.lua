-- After Fe[26], by Dimitar Dimitrov and Kevin O'Connor. Points are twice theirs, to keep them whole.
-- A stable tile is its mass. An unstable one is a table, { value = mass, fuse = moves left }.

local NUCLEI = {}
for rank, nucleus in ipairs({
  { 1, "H", "#f4ecdf" }, { 2, "D", "#f3dfb8" }, { 3, "He", "#f8cf7d" }, { 4, "He", "#f9b248" },
  { 7, "Be", "#d9dd7a" }, { 8, "Be", "#b4d66b" }, { 12, "C", "#f58b54" }, { 16, "O", "#d9503f" },
  { 20, "Ne", "#cf3f6c" }, { 24, "Mg", "#7d7468" }, { 28, "Si", "#a73e8c" }, { 32, "S", "#7d46a3" },
  { 36, "Ar", "#5753b3" }, { 40, "Ca", "#3768b5" }, { 44, "Ti", "#1f7ca3" }, { 48, "Cr", "#1c8585" },
  { 52, "Fe", "#3c7f5c" }, { 56, "Fe", "#363b45" },
}) do
  NUCLEI[nucleus[1]] = { label = nucleus[2], fill = nucleus[3], rank = rank }
end

-- By the lighter mass, then the heavier.
local FUSIONS = { [1] = { 2, 3 }, [3] = { [3] = 4, [4] = 7 }, [4] = {}, [12] = { [12] = 20 }, [16] = { [16] = 28 } }
for _, mass in ipairs({ 4, 8, 12, 16, 20, 28, 32, 36, 40, 44, 48, 52 }) do FUSIONS[4][mass] = mass + 4 end

local UNSTABLE = {
  [7] = { shortest = 12, longest = 24, becomes = 4, points = -6 },
  [8] = { shortest = 4, longest = 8, becomes = 4, points = -8 },
  [20] = { shortest = 10, longest = 20, becomes = 16, points = -20 },
  [52] = { shortest = 8, longest = 16, becomes = 48, points = -52 },
  [56] = { shortest = 6, longest = 12, becomes = 56, points = 112 },
}

local function fuse(tile)
  return type(tile) == "table" and UNSTABLE[tile.value] and tile.fuse
end

---@type Mod
return {
  name = "Fe[26]",
  description = "Fuse H + H, H + D, then helium with nearly anything, as a star does. Glowing nuclei decay. Make iron.",
  help = [[
    Fuse nuclei as a star does, from hydrogen up to iron-56. The small number is the mass. These are all the fusions:

    - H + H makes D, and H + D makes He-3.
    - He-3 + He-3 makes He-4, and He-3 + He-4 makes Be-7.
    - He-4 + He-4 makes Be-8.
    - He-4 adds 4 to Be-8 (C), C (O), O (Ne) and Ne (Mg).
    - He-4 also adds 4 to Si (S), S (Ar), Ar (Ca), Ca (Ti), Ti (Cr), Cr (Fe-52) and Fe-52 (Ni).
    - C + C makes Ne, and O + O makes Si.

    Mg and Be-7 fuse with nothing, so the way up is O + O.

    Glowing nuclei decay when their count runs out, and that costs points: Be-7 and Be-8 into He-4, Ne into O, and
    Fe-52 into Cr. Ni decays into iron-56, which wins.
  ]],

  spawn = function()
    return math.random() < 0.9 and 1 or 2
  end,

  merge = function(a, b)
    local partners = FUSIONS[math.min(value(a), value(b))]
    local mass = partners and partners[math.max(value(a), value(b))]
    if not mass then return end
    local decay = UNSTABLE[mass]
    local made = decay and { value = mass, fuse = math.random(decay.shortest, decay.longest) } or mass
    return made, mass == 7 and 6 or mass
  end,

  after_spawn = function(game)
    local points = 0
    for cell, tile in game:tiles() do
      local left, decay = fuse(tile), UNSTABLE[value(tile)]
      if left and left > 1 then
        game:set(cell, { value = value(tile), fuse = left - 1 })
      elseif left then
        game:set(cell, decay.becomes)
        points = points + decay.points
      end
    end
    game.score = math.max(0, game.score + points)
  end,

  win = function(game)
    return game:has(56)
  end,

  palette = function(tile, game, cell)
    local mass, left = value(tile), fuse(tile)
    local known = NUCLEI[mass]
    if not known then return base.palette(tile, game, cell) end
    local label = left and mass == 56 and "Ni" or known.label
    local caption = mass .. (left and " · " .. left .. " left" or "")
    return { label = label, caption = caption, fill = known.fill, glow = left and 1 or 0, rank = known.rank }
  end,

  examples = {
    "1 1 2 1 -> 2 3 . . +5",
    "2 2 3 3 -> 2 2 4 . +4",
    "{fuse=3,value=8} 4 16 16 -> 12 28 . . +40",
    "24 4 {fuse=2,value=20} . -> 24 24 . . +24",
  },
}
