local ms = option("ms", 2000, { min = 200, max = 60000, help = "Milliseconds between tiles" })

---@type Mod
return {
  name = "Survival",
  description = "Tiles keep coming, whether you move or not.",
  help = [[
    A new tile also arrives by the clock. The clock stands while a menu is open, and after an undo until your next
    move.
  ]],
  modifier = true,
  tick_ms = ms,

  -- Passing on the delay lets a game with a clock of its own keep its pace.
  tick = function(game)
    local delay = base.tick(game)
    if #game:empty() > 0 then game:spawn() end
    return delay
  end,
}
