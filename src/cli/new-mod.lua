-- A mod stands on classic 2048, so it lists only the rules that it changes.
-- Save this file while you play, and the game goes on under the new rules. F12 opens a console.

-- An option is a number, string or boolean that players can set.
local goal = option("goal", 512, { min = 8, help = "The tile that wins" })

---@type Mod
return {
  name = "New mod",
  description = "Now and then an 8 arrives. Reach " .. goal .. ".",

  -- The tile that arrives after each move. `base` holds the rules below this mod.
  spawn = function(game, move)
    if math.random() < 0.1 then return 8 end
    return base.spawn(game, move)
  end,

  -- `b` runs into `a`. Return the tile that they make, or nothing to keep them apart.
  merge = function(a, b, game)
    return base.merge(a, b, game)
  end,

  -- Return true, or a message.
  win = function(game)
    return game:max() >= goal
  end,

  -- A tile's look. Any CSS colour will do.
  palette = function(tile, game, cell)
    if tile == 8 then return { fill = "teal", text = "white" } end
    return base.palette(tile, game, cell)
  end,

  -- Lines slid to the left, and their points. `lua2048 check` holds the rules to them.
  examples = {
    "8 8 2 . -> 16 2 . . +16",
  },
}
