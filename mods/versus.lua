-- Two players at one board. `game.state.pending` is the tile that the placer has yet to put down.

local function is_placing(game)
  return game.state.pending ~= nil and #game:empty() > 0
end

---@type Mod
return {
  name = "Versus",
  description = "For two: one slides for the goal. The other clicks an empty cell for each new tile, to jam the board.",
  help = [[
    Two players share one board. The slider moves as in classic, and wins by reaching the goal. After each move, the
    placer clicks an empty cell for the next tile, and wins once the slider cannot move.
  ]],

  spawn = function(game, move)
    if not move then return base.spawn(game) end
    game.state.pending = base.spawn(game, move) or nil
  end,

  opponent = is_placing,

  allow = function(game, direction)
    return not is_placing(game) and base.allow(game, direction)
  end,

  playable = function(game)
    return is_placing(game) or base.playable(game)
  end,

  click = function(game, cell)
    if game.state.pending and not game:get(cell) then
      game:place(game.state.pending, cell)
      game.state.pending = nil
    end
  end,

  targets = function(game)
    return is_placing(game) and game:empty() or {}
  end,

  status = function(game)
    if is_placing(game) then return "Placer: click an empty cell." end
    for _, direction in ipairs(game:directions()) do
      if game:can_slide(direction) then return game.moves > 0 and "Slider: make a move." end
    end
    return base.win(game) and "Slider wins." or "Placer wins: the slider cannot move."
  end,

  win = function(game)
    return base.win(game) and "Slider wins"
  end,

  hud = function(game)
    local turn = { label = "Turn", text = is_placing(game) and "Placer" or "Slider" }
    return { turn, game.state.pending and { label = "Next", tile = game.state.pending } }
  end,

  examples = { "2 2 . . -> 4 . . . +4" },
}
