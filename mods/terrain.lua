-- `game.state.terrain` has a { kind =, way = } for each special cell.

local count = option("count", 1, { min = 1, max = 4, step = 1, help = "Cells of each kind" })

local ARROWS = { left = "←", right = "→", up = "↑", down = "↓", ["up-left"] = "↖", ["up-right"] = "↗",
  ["down-left"] = "↙", ["down-right"] = "↘" }

local LOOKS = {
  gold = { fill = "#f2c94c80", ring = "#e0a91e", label = "×2", caption = "gold" },
  glue = { fill = "#8fc46680", ring = "#6aa040", label = "●", caption = "glue" },
  belt = { fill = "#7fb2e380", ring = "#4f86bb", caption = "belt" },
}

local function is_on(kind, game, cell)
  local spot = game.state.terrain[cell]
  return spot ~= nil and spot.kind == kind
end

-- The cell that is next from `cell` in that direction, if there is one.
local function ahead(game, cell, direction)
  for _, line in ipairs(game:lines(direction)) do
    local place = table.find(line, cell)
    if place then return line[place - 1] end
  end
end

local function lay(game, kind, cell)
  local ways = {}
  for _, direction in ipairs(game:directions()) do
    if ahead(game, cell, direction) then table.insert(ways, direction) end
  end
  if kind == "belt" and #ways == 0 then return end
  game.state.terrain[cell] = { kind = kind, way = kind == "belt" and ways[math.random(#ways)] or nil }
end

---@type Mod
return {
  api = 2,
  name = "Terrain",
  description = "Gold doubles points, glue holds its tile, and belts carry tiles on.",
  help = [[
    Each game has special cells in new places. A tile that stands on one shows its sign in a corner.

    - Gold: a merge that lands here scores double.
    - Glue: a tile that stops here stays. Others can still merge into it, so make it one worth keeping.
    - Belt: after each move it carries its tile one cell on, if that cell is empty.
  ]],
  modifier = true,

  start = function(game)
    game.state.terrain = {}
    base.start(game)
    local free = game:empty()
    for _ = 1, count do
      for _, kind in ipairs({ "gold", "belt", "glue" }) do
        if #free > 0 then lay(game, kind, table.remove(free, math.random(#free))) end
      end
    end
  end,

  fixed = function(tile, game)
    local sliding = game.sliding
    return sliding and is_on("glue", game, sliding.cell) or base.fixed(tile, game)
  end,

  after_move = function(game, move)
    for _, merge in ipairs(move.merges) do
      if merge.points > 0 and is_on("gold", game, merge.cell) then
        game.score = game.score + merge.points
        game:effect({ cell = merge.cell, text = "×2", color = LOOKS.gold.ring, burst = true })
      end
    end
    base.after_move(game, move)
    for from, spot in pairs(game.state.terrain) do
      local tile = spot.way and game:get(from)
      local to = tile and not base.fixed(tile, game) and ahead(game, from, spot.way)
      if to and not game:get(to) then game:move_tile(from, to) end
    end
  end,

  floor = function(game, cell)
    local spot = game.state.terrain[cell]
    if not spot then return base.floor(game, cell) end
    local look = table.clone(LOOKS[spot.kind])
    if spot.way then look.label, look.caption = ARROWS[spot.way] or "»", ARROWS[spot.way] and "belt" or spot.way end
    return look
  end,

  tests = {
    ["gold doubles, a belt carries and glue holds"] = function(t)
      t:board("2 2 . ./. . . 4/. . 8 ./. . . .")
      t:spawns({})
      t.game.state.terrain = { { kind = "gold" }, [5] = { kind = "belt", way = "down" }, [11] = { kind = "glue" } }
      local after = t:play("move left")
      assert(after.board == "4 . . ./. . . ./4 . 8 ./. . . ." and after.score == 8)
    end,
  },
}
