-- After Ivens' 2048 tutorial of 2019. It goes well with the theme `even-odds`.

---@type Mod
return {
  name = "Even odds",
  description = "A 4 comes as often as a 2, and there is no goal: play until nothing moves.",
  help = [[
    Equal tiles merge as usual, but a new tile is a 4 as often as a 2. There is no goal: play until nothing moves.
  ]],
  win = false,

  spawn = function()
    return math.random() < 0.5 and 2 or 4
  end,

  palette = function(tile, game, cell)
    local look = base.palette(tile, game, cell)
    if type(tile) ~= "number" or not look then return look end
    return {
      fill = tile == 512 and "#99cc00" or look.fill,
      text = tile <= 4 and "black" or "white",
      glow = look.glow,
      rank = look.rank,
    }
  end,

  examples = { "2 2 4 8 -> 4 4 8 . +4" },
}
