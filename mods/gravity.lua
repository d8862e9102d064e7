-- A grid lists its directions by name, a free layout as tables.
local names, usual = {}, nil
for i, way in ipairs(base.board.directions) do
  names[i] = type(way) == "table" and way.name or way
  if usual ~= "down" then usual = names[i] end
end

local direction = option("direction", usual, { choices = names, help = "The way that tiles fall" })

---@type Mod
return {
  name = "Gravity",
  description = "After every move, all tiles fall " .. direction .. ".",
  help = [[
    After each move and its new tile, all tiles slide once more in one direction, and merge as they would in a move of
    yours.
  ]],
  modifier = true,

  start = function(game)
    base.start(game)
    game:slide(direction)
  end,

  after_spawn = function(game, move)
    base.after_spawn(game, move)
    game:slide(direction)
  end,
}
