---@type Mod
return {
  name = "Double",
  description = "Two tiles arrive after each move.",
  help = [[
    Each move brings two new tiles, so the board fills twice as fast.
  ]],
  modifier = true,

  -- There is no move at the start, which stays as it is.
  spawn = function(game, move)
    if move then game:place(base.spawn(game, move)) end
    return base.spawn(game, move)
  end,
}
