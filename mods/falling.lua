-- After 2048-Tetris, by Prateek Agarwal.
-- The one falling tile is a table, { falling = 1, value = n }. Landed tiles are numbers.

local ms = option("ms", 700, { min = 100, max = 5000, help = "Milliseconds for the first step down" })

local function is_landed(tile) return type(tile) == "number" end
local function is_falling(tile) return type(tile) == "table" and tile.falling == 1 end

local function falling_cell(game)
  for cell, tile in game:tiles() do
    if is_falling(tile) then return cell end
  end
end

local function roll()
  local tenth = math.random(10)
  return tenth <= 7 and 2 or tenth <= 9 and 4 or 8
end

local function is_lost(game)
  for x = 1, game.width do
    if is_landed(game:get(game:cell(x, 1))) then return true end
  end
end

local function land(game)
  local falling = falling_cell(game)
  if falling then game:set(falling, value(game:get(falling))) end
  for _, column in ipairs(game:lines("down")) do
    local lowest_gap = 1
    for height, cell in ipairs(column) do
      local tile = game:get(cell)
      if is_landed(tile) and lowest_gap < height then
        game:set(cell, nil)
        game:set(column[lowest_gap], tile)
        lowest_gap = lowest_gap + 1
      elseif tile then
        lowest_gap = height + 1
      end
    end
  end
end

---@type Mod
return {
  name = "Falling",
  description = "Steer each falling tile into its equal, and keep the top row clear. Reach 2048.",
  help = [[
    One tile falls at a time. Steer it left and right, or drop it with down. It merges with an equal tile that it runs
    into. The game ends when a tile comes to rest in the top row. Reach 2048.
  ]],
  board = { width = 4, height = 5 },
  slide = "step",
  tick_ms = ms,
  fixed = is_landed,
  lose = is_lost,
  win = function(game) return game:max() >= 2048 end,
  playable = function() return true end,
  allow = function(_, way) return way == "left" or way == "right" or way == "down" end,
  hud = function(game) return { { label = "Next", tile = game.state.next } } end,

  start = function(game)
    game.state.next = roll()
    game:spawn()
  end,

  spawn = function(game)
    local doors = {}
    for _, cell in ipairs(game:empty()) do
      if cell <= game.width then table.insert(doors, cell) end
    end
    if falling_cell(game) or #doors == 0 then return end
    local tile = { falling = 1, value = game.state.next }
    game.state.next = roll()
    return tile, doors[math.random(#doors)]
  end,

  merge = function(a, b)
    if is_landed(a) and is_falling(b) and a == value(b) then return { falling = 1, value = 2 * a } end
  end,

  after_move = function(game, move)
    local dropping = move.direction == "down"
    while dropping do dropping = game:slide("down") ~= nil end
  end,

  -- The lower the tile, the sooner the next tick.
  tick = function(game)
    if not game:slide("down") then
      land(game)
      if not is_lost(game) then game:spawn() end
    end
    local _, y = game:xy(falling_cell(game) or 1)
    return math.floor(ms * 0.9 ^ (y - 1))
  end,

  palette = function(tile, game, cell)
    if not is_falling(tile) then return base.palette(tile, game, cell) end
    local look = base.palette(value(tile), game, cell) or {}
    return { fill = look.fill, text = look.text, rank = look.rank, glow = true }
  end,

  examples = {
    ". . . {falling=1,value=2} -> . . {falling=1,value=2} . +0",
    "2 2 . {falling=1,value=2} -> 2 2 {falling=1,value=2} . +0",
    "4 2 {falling=1,value=2} 8 -> 4 {falling=1,value=4} . 8 +4",
  },
}
