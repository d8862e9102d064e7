-- After Threes! by Sirvo, as modelled in Robert Xiao's threes-ai and Angela Li's threesjs.

local function any(list)
  return list[math.random(#list)]
end

local function worth(tile)
  if type(tile) ~= "number" or tile < 3 then return 0 end
  return tile < 6 and 3 or 3 * worth(tile / 2)
end

local function count_score(game)
  local total = 0
  for _, tile in game:tiles() do total = total + worth(tile) end
  game.score = total
end

-- Drawing at random shuffles the deck, and leaves no order in the state for a hint to peek at.
local function draw(deck)
  if #deck == 0 then
    for i = 1, 12 do deck[i] = i % 3 + 1 end
  end
  return table.remove(deck, math.random(#deck))
end

-- The tiles that may come next: a card, or now and then up to three bonus tiles.
local function foretell(game)
  if game:max() < 48 or math.random(21) > 1 then return { draw(game.state.deck) } end
  local bonuses = { 6 }
  while bonuses[#bonuses] * 2 <= game:max() / 8 do table.insert(bonuses, bonuses[#bonuses] * 2) end
  local first = math.random(math.max(1, #bonuses - 2))
  return { bonuses[first], bonuses[first + 1], bonuses[first + 2] }
end

---@type Mod
return {
  name = "Threes",
  description = "Tiles move one cell at a time. 1 and 2 make 3, and from there twins add up.",
  help = [[
    A move shifts each line by one cell. A 1 merges only with a 2, to make 3. From 3 up, equal tiles merge.

    The next tile is shown, and enters behind a line that moved. Once you have a 48, a larger one may come.

    The score is what the board is worth: 3 points for a 3, and three times as much for each doubling.
  ]],
  slide = "step",
  win = false,
  after_spawn = count_score,

  start = function(game)
    game.state.deck = {}
    game.state.next = foretell(game)
    for _ = 1, 9 do game:spawn() end
    count_score(game)
  end,

  -- The tile enters behind one of the lines that moved.
  spawn = function(game, move)
    local tile, doors = any(game.state.next), {}
    game.state.next = foretell(game)
    for _, line in ipairs(move and move.lines or {}) do
      if not game:get(line[#line]) then table.insert(doors, line[#line]) end
    end
    return tile, #doors > 0 and any(doors) or nil
  end,

  merge = function(a, b)
    if (a == 1 and b == 2) or (a == 2 and b == 1) or (a == b and worth(a) > 0) then
      return a + b, worth(a + b) - worth(a) - worth(b)
    end
  end,

  -- No rank: blue and red are part of the rules, so themes leave them alone.
  palette = function(tile, game, cell)
    if tile == 1 then return { fill = "#4fb3ef", text = "white" } end
    if tile == 2 then return { fill = "#f45d79", text = "white" } end
    if worth(tile) > 0 then return { fill = "white", text = "#2b2b33" } end
    return base.palette(tile, game, cell)
  end,

  hud = function(game)
    local entries = {}
    for i, tile in ipairs(game.state.next) do entries[i] = { label = "Next", tile = tile } end
    return entries
  end,

  examples = {
    "2 1 3 3 -> 3 3 3 . +3",
    "1 1 2 2 -> 1 3 2 . +3",
    "6 6 6 6 -> 12 6 6 . +9",
    ". 3 . 3 -> 3 . 3 . +0",
    "2 2 . 1 -> 2 2 1 . +0",
  },
}
