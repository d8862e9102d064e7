-- `pay` is asked about each merge, and returns what that is worth now, or nothing if the relic has no say.
-- `begin` runs as each round begins. `needs` is how many rounds some run must have cleared for it to be offered.

local function made(merge)
  return value(merge.into[1])
end

local function is_corner(game, cell)
  local x, y = game:xy(cell)
  return (x == 1 or x == game.width) and (y == 1 or y == game.height)
end

---@class Relic
---@field pay? fun(points: number, merge: Merge, game: Game, move: Move): number|false?
---@field [string] any

---@type Relic[]
return {
  { name = "Crumbs", sign = "●", fill = "#b5835a", text = "Each 4 that you make pays 20 more.",
    pay = function(points, merge) return made(merge) == 4 and points + 20 end },
  { name = "Elbow room", sign = "□", fill = "#4aa3a2", text = "Each merge pays 1 more for every empty cell.",
    pay = function(points, _, game) return points + #game:empty() end },
  { name = "Anvil", sign = "■", fill = "#66707d", text = "Each 8 or 16 that you make pays triple.",
    pay = function(points, merge) return (made(merge) == 8 or made(merge) == 16) and points * 3 end },
  { name = "Cornerstone", sign = "◆", fill = "#c7703a", text = "Merges in a corner pay double.",
    pay = function(points, merge, game) return is_corner(game, merge.cell) and points * 2 end },
  { name = "West wind", sign = "←", fill = "#5b9bd5", text = "Moves to the left pay double.",
    pay = function(points, _, _, move) return move.direction == "left" and points * 2 end },
  { name = "Twins", sign = "♥", fill = "#d9577e", text = "With two or more merges in a move, each pays double.",
    pay = function(points, _, _, move) return #move.merges > 1 and points * 2 end },
  { name = "Hourglass", sign = "▼", fill = "#c9a227", text = "Each round has 10 more moves.",
    begin = function(game) game.state.left = game.state.left + 10 end },
  { name = "Hot streak", sign = "▲", fill = "#e2553d", text = "From the third merging move in a row, all pays double.",
    pay = function(points, _, game) return game.state.streak >= 3 and points * 2 end },
  { name = "Crown", sign = "★", fill = "#8a5cc7", needs = 2, text = "Making 64 or more pays triple.",
    pay = function(points, merge) return made(merge) >= 64 and points * 3 end },
  { name = "Clover", sign = "✓", fill = "#4c9f50", needs = 3, text = "One merge in four pays five times.",
    pay = function(points) return math.random(4) == 1 and points * 5 end },
  { name = "Second wind", sign = "↑", fill = "#3f7fb0", needs = 4, text = "Making 32 or more gives 2 moves back.",
    pay = function(_, merge, game)
      if made(merge) < 32 then return end
      game.state.left = game.state.left + 2
      game:effect({ cell = merge.cell, text = "+2 moves", color = "#3f7fb0" })
    end },
  { name = "Gold mine", sign = "☀", fill = "#dd9a1f", needs = 5, text = "New tiles are twice as large." },
  { name = "Annex", sign = "→", fill = "#7a8f3c", needs = 6, text = "The board grows by a column.",
    take = function(game)
      local wider = { width = game.width + 1, height = game.height }
      if game.board.width and wider.width * wider.height <= 1024 then game:set_board(wider) end
    end },
  { name = "Last stand", sign = "!", fill = "#a3323c", needs = 7, text = "The last 8 moves of a round pay four times.",
    pay = function(points, _, game) return game.state.left < 8 and points * 4 end },
}
