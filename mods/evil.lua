-- After Evil 2048, by AJ Richardson, which also chooses the tile. Here the game below does.

-- Whether `tile` could merge from `cell`, and the highest value beside it.
local function survey(game, cell, tile)
  local merges, highest = false, nil
  for _, beside in ipairs(game:neighbors(cell)) do
    local other = game:get(beside)
    if other then
      if base.merge(other, tile, game) then merges = true end
      highest = math.max(highest or -math.huge, value(other))
    end
  end
  return { cell = cell, merges = merges, highest = highest or 0 }
end

local function is_crueller(a, b)
  if a.merges ~= b.merges then return b.merges end
  if a.highest ~= b.highest then return a.highest > b.highest end
  return a.cell < b.cell
end

---@type Mod
return {
  name = "Evil",
  description = "Each new tile lands where it hurts most.",
  help = [[
    A new tile never lands at random. It takes a cell near the wall that you moved towards, where it cannot merge and
    stands beside your largest tiles.
  ]],
  modifier = true,

  spawn = function(game, move)
    local tile, cell = base.spawn(game, move)
    if not (tile and move) then return tile, cell end
    local worst
    for _, line in ipairs(game:lines(move.direction)) do
      for _, candidate in ipairs(line) do
        if not game:get(candidate) then
          local spot = survey(game, candidate, tile)
          if not worst or is_crueller(spot, worst) then worst = spot end
          break
        end
      end
    end
    return tile, worst and worst.cell
  end,
}
