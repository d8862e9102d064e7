local POWERS = {
  { name = "swap", key = "1", uses = "swaps", label = "Swaps",
    mark = option("swap_at", 256, { min = 2, help = "The tile that earns a swap" }) },
  { name = "remove", key = "2", uses = "removes", label = "Removes",
    mark = option("remove_at", 512, { min = 2, help = "The tile that earns a removal" }) },
}

local function copy(original)
  local result = {}
  for key, item in pairs(original or {}) do result[key] = item end
  return result
end

local function highest(tiles)
  local most = -math.huge
  for _, tile in ipairs(tiles) do most = math.max(most, value(tile)) end
  return most
end

local function is_target(game, cell)
  return value(game:get(cell)) > 0
end

local function is_ready(game, power)
  local targets = 0
  for cell in game:tiles() do targets = targets + (is_target(game, cell) and 1 or 0) end
  return game.state[power.uses] > 0 and targets >= 2
end

local function is_stuck(game)
  for _, direction in ipairs(game:directions()) do
    if game:can_slide(direction) then return false end
  end
  return true
end

local function set_mode(state, mode)
  state.mode, state.picked = mode, nil
end

local actions = copy(base.actions)
for _, power in ipairs(POWERS) do
  table.insert(actions, {
    name = power.name,
    key = power.key,
    enabled = function(game) return is_ready(game, power) end,
    active = function(game) return game.state.mode == power.name end,
    run = function(game) set_mode(game.state, game.state.mode ~= power.name and power.name or nil) end,
  })
end

---@type Mod
return {
  name = "Power-ups",
  description = "Swap two tiles or remove one. Big merges earn more uses.",
  help = [[
    Swap: press its button, then click two tiles to exchange them. Remove: press its button, then click a tile. Press
    the button again to cancel.

    You start with one use of each. Making a large tile earns another, up to two. A stuck game goes on while you have
    one left.
  ]],
  modifier = true,
  actions = actions,

  start = function(game)
    base.start(game)
    game.state.swaps, game.state.removes = 1, 1
  end,

  after_move = function(game, move)
    base.after_move(game, move)
    set_mode(game.state, nil)
    for _, merge in ipairs(move.merges) do
      for _, power in ipairs(POWERS) do
        if highest(merge.from) < power.mark and highest(merge.into) >= power.mark then
          game.state[power.uses] = math.min(2, game.state[power.uses] + 1)
        end
      end
    end
  end,

  click = function(game, cell)
    local state = game.state
    if not state.mode then return base.click(game, cell) end
    if not is_target(game, cell) then return end
    if state.mode == "remove" then
      game:set(cell, nil)
      game:effect({ cell = cell, burst = true })
      state.removes = state.removes - 1
      set_mode(state, nil)
    elseif state.picked ~= cell and is_target(game, state.picked) then
      game:move_tiles({ { state.picked, cell }, { cell, state.picked } })
      state.swaps = state.swaps - 1
      set_mode(state, nil)
    else
      state.picked = state.picked ~= cell and cell or nil
    end
  end,

  targets = function(game)
    if not game.state.mode then return base.targets(game) end
    local cells = {}
    for cell in game:tiles() do
      if is_target(game, cell) then table.insert(cells, cell) end
    end
    return cells
  end,

  status = function(game)
    if game.state.mode == "remove" then return "Pick a tile to remove" end
    if game.state.mode then return game.state.picked and "Pick two tiles: now the second" or "Pick two tiles" end
    local has_power = is_ready(game, POWERS[1]) or is_ready(game, POWERS[2])
    return base.status(game) or has_power and is_stuck(game) and "Nothing slides. Use a power-up."
  end,

  playable = function(game)
    return is_ready(game, POWERS[1]) or is_ready(game, POWERS[2]) or base.playable(game)
  end,

  palette = function(tile, game, cell)
    local look = copy(base.palette(tile, game, cell))
    if cell and cell == game.state.picked then look.ring = true end
    return look
  end,

  hud = function(game)
    local entries = copy(base.hud(game))
    for _, power in ipairs(POWERS) do
      table.insert(entries, { label = power.label, text = tostring(game.state[power.uses]) })
    end
    return entries
  end,
}
