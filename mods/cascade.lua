-- After a jQuery game from a CSDN tutorial of 2021. It goes well with the theme `cascade`.

local FILLS = {
  "white", "antiquewhite", "#dcf7b7", "#06ff45", "#87e9e3", "#5688e4",
  "#b1a2f0", "#da7dea", "#e8f444", "#f3c73f", "#f97c39", "#f84b4b",
}

local function two_or_four()
  return math.random() < 0.5 and 2 or 4
end

---@type Mod
return {
  name = "Cascade",
  description = "Merges run on until nothing moves, and every key brings two new tiles.",
  help = [[
    Equal tiles merge as usual, but the slide repeats until nothing moves, so one key can set off a chain.

    Every key brings two new tiles, even one that moves nothing. There is no goal.
  ]],
  free_moves = true,
  win = false,

  after_move = function(game, move)
    repeat
      local slid = game:slide(move.direction)
    until not slid
  end,

  -- The start asks twice, with no move, so it gets two tiles as well.
  spawn = function(game, move)
    if move then game:place(two_or_four()) end
    return two_or_four()
  end,

  palette = function(tile, game, cell)
    local look = base.palette(tile, game, cell)
    if type(tile) ~= "number" or not (look and look.rank) then return look end
    return { fill = FILLS[math.min(look.rank, #FILLS)], text = "black", rank = look.rank }
  end,

  -- An example is one pass. In play, the second of these goes on to 16.
  examples = {
    "2 2 2 2 -> 4 4 . . +8",
    "2 2 4 8 -> 4 4 8 . +4",
  },
}
