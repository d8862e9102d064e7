---@meta
-- Type definitions of the lua2048 mod API, for lua-language-server. Put `---@type Mod` above a mod's `return {`.

---A finite number, a non-empty string, or a table with string keys whose values are numbers, strings or booleans.
---The type is `any` because each mod defines its own kinds of tile.
---@alias Tile any

---A cell number. Cells are numbered from 1 in reading order, including walls.
---@alias Cell integer

---@alias Direction "left"|"right"|"up"|"down"|"up-left"|"up-right"|"down-left"|"down-right"|string

---A key in the config's notation, such as "q" or "ctrl+1", or a list of keys.
---@alias Keys string|string[]

---@alias Start fun(game: Game)
---@alias Spawn fun(game: Game, move: Move?): Tile?, Cell?
---@alias MergePair fun(a: Tile, b: Tile, game: Game): Tile|Tile[]?, number?
---@alias MergeRun fun(run: Tile[], game: Game): integer?, Tile|Tile[]?, number?
---@alias Fixed fun(tile: Tile, game: Game): boolean?
---@alias Allow fun(game: Game, direction: Direction): boolean?
---@alias After fun(game: Game, move: Move)
---@alias Verdict fun(game: Game): boolean|string?
---@alias Question fun(game: Game): boolean?
---@alias Palette fun(tile: Tile, game: Game, cell: Cell?): Look?
---@alias Hud fun(game: Game): HudEntry[]?
---@alias Tick fun(game: Game): number?
---@alias Click fun(game: Game, cell: Cell)
---@alias Targets fun(game: Game): Cell[]|false?
---@alias Ask fun(game: Game): Prompt|false?
---@alias Choose fun(game: Game, index: integer, choice: Choice)
---@alias Floor fun(game: Game, cell: Cell): Look|false?
---@alias Status fun(game: Game): string|false?
---@alias Opponent fun(game: Game): boolean?
---@alias Rate fun(game: Game): number|false?
---@alias TestCase fun(t: Test)

---The table that a mod's main file returns. Each field replaces the one below it in the stack, and `false` removes it.
---@class (exact) Mod
---@field name? string The title, shown above the board and in the mod picker. Default: the file name.
---@field description? string A one-sentence summary of the rules.
---@field modifier? boolean True if the mod stacks on any game. The picker then offers it as a switch.
---@field api? integer The API version that the mod requires. Default: 1.
---@field board? Board The shape of the board. Default: 4x4.
---@field slide? "full"|"step"|false Whether tiles slide as far as possible or by one cell. Default: "full".
---@field permanent_profile? boolean If true, undo in the window does not revert `game.profile`.
---@field free_moves? boolean If true, a move that changes nothing counts as a turn, provided that a cell is empty.
---@field start? Start|false Sets up a new game. Default: spawns two tiles.
---@field spawn? Spawn|false Returns the new tile and optionally its cell. `move` is nil for the initial tiles.
---@field merge? MergePair|false Called when `b` runs into `a`. Returns the result and optionally the points, or nil.
---@field merge_run? MergeRun|false Called before `merge`. Returns the consumed count, result and points, or nil.
---@field fixed? Fixed|false Returns true if the tile does not slide.
---@field allow? Allow|false Returns true to permit the move. Default: every direction is permitted.
---@field after_move? After|false Runs after the slide and before the spawn.
---@field after_spawn? After|false Runs after the spawn.
---@field win? Verdict|false Returns true or a message if the game is won. It is not called again after a win.
---@field lose? Verdict|false Returns true or a message to end the game.
---@field playable? Question|false Called when no move is legal. Returns true to continue the game.
---@field palette? Palette|false Returns the appearance of a tile. `cell` is nil if the tile is not on the board.
---@field hud? Hud|false Returns the boxes to show beside the score.
---@field tick? Tick|false Runs every `tick_ms` milliseconds. It can return the delay until the next tick.
---@field tick_ms? number|false The interval between ticks, in milliseconds. Default: 1000.
---@field click? Click|false Runs when the player clicks a cell or selects it with the keyboard.
---@field targets? Targets|false Returns the cells that can be clicked now, or nil to allow any cell.
---@field prompt? Ask|false Returns a question that the player must answer before play continues, or nil.
---@field choose? Choose|false Runs when the player answers the prompt.
---@field after_sync? Start|false Runs after the window has given this game a newer `game.profile`.
---@field finish? Start|false Runs when the game ends. It can change only `game.profile`.
---@field floor? Floor|false Returns the appearance of a cell, or nil for a plain cell.
---@field status? Status|false Returns a line of text that replaces the description, or nil.
---@field rate? Rate|false Evaluates the position for the computer player. A higher number is better.
---@field opponent? Opponent|false Returns true if the next input is made by an opponent, who wants the game to be lost.
---@field actions? Action[]|false The mod's buttons.
---@field examples? string[] Lines before and after a slide to the left, such as "2 2 4 . -> 4 4 . . +4".
---@field tests? table<string, TestCase> Test functions by name, which `check` runs.
---@field help? string|string[] The full rules, in paragraphs, for the help screen.
---@field author? string
---@field version? string
---@field theme? string|false The name of a theme that suits the mod.

---The stack below this mod, as a read-only table. Each undefined field has a default value.
---@class (exact) Base
---@field name string
---@field description string?
---@field api integer
---@field board Board The board, with the size that the player chose. It always lists its `directions`.
---@field slide "full"|"step"
---@field permanent_profile boolean
---@field free_moves boolean
---@field start Start
---@field spawn Spawn
---@field merge MergePair
---@field merge_run MergeRun
---@field fixed Fixed
---@field allow Allow
---@field after_move After
---@field after_spawn After
---@field win Verdict
---@field lose Verdict
---@field playable Question
---@field palette Palette
---@field hud Hud
---@field tick Tick
---@field tick_ms number
---@field click Click
---@field targets Targets
---@field prompt Ask
---@field choose Choose
---@field after_sync Start
---@field finish Start
---@field floor Floor
---@field status Status
---@field rate Rate
---@field opponent Opponent
---@field actions Action[]

---@type Base
base = nil

---A rectangle (`width` and `height`), a `map`, or a free layout (`cells`).
---@class (exact) Board
---@field width? integer
---@field height? integer
---@field map? string Rows of `.` for a cell and `#` for a wall.
---@field shape? "square"|"hex"
---@field cells? { x: number, y: number }[] The cell centers, measured in cell widths.
---@field directions? (Direction|FreeDirection)[] Names for a rectangle or a map, and tables for a free layout.

---@class (exact) FreeDirection
---@field name string
---@field key? Keys
---@field lines Cell[][] Each line starts at the wall that the tiles move toward.

---@class (exact) Action
---@field name string
---@field key? Keys
---@field enabled? Question Returns true if the action can be used now. Default: always enabled.
---@field active? Question Returns true to show the button as switched on.
---@field run fun(game: Game)

---@class (exact) Look
---@field fill? string The background: a CSS color, or a key of the theme's `[colors]`.
---@field text? string The text color. Default: a color that is readable on `fill`.
---@field label? string|number
---@field caption? string|number Small text under the label.
---@field image? string The path of a PNG, JPEG, WebP or GIF file in the mod's directory.
---@field glow? number|boolean The strength of the glow, from 0 to 1. True means 1.
---@field tier? integer The order of a tile with no numeric value, from 1. It determines the best tile. Default: `rank`.
---@field rank? number The tile's index in a theme's `ramp`, from 1. Omit it to keep your colors in every theme.
---@field ring? string|boolean The color of a frame, or true for the theme's cursor color.
---@field badge? string|number Short text in a corner.
---@field bar? number The level of a gauge, from 0 to 1.

---@class (exact) Prompt
---@field title string
---@field text? string
---@field choices Choice[] A list of 1 to 64 choices, at least one of which must be enabled.

---@class (exact) Choice
---@field label string|number
---@field text? string
---@field tile? Tile
---@field enabled? boolean False disables the choice. Default: true.
---@field id? any Any value of your own, for use in `choose`.

---@class (exact) Effect
---@field cell? Cell The cell where the effect appears. Default: the whole board.
---@field text? string|number
---@field color? string
---@field burst? boolean
---@field shake? boolean
---@field sound? string A WAV or Ogg file in the mod's directory, or "move", "merge", "blocked", "win" or "lose".

---@class (exact) Sliding
---@field direction Direction
---@field cell Cell The cell where the result of a merge would land or, in `fixed`, the tile's cell.

---@class (exact) HudEntry
---@field label? string
---@field text? string|number
---@field tile? Tile

---@class (exact) Move
---@field direction Direction
---@field points number
---@field merges Merge[]
---@field lines Cell[][] The lines that changed, front first.

---@class (exact) Merge
---@field cell Cell The cell of the first result tile, or the cell where it would be if there is none.
---@field from Tile[] The consumed tiles.
---@field into Tile[] The result tiles.
---@field cells Cell[] The cells where the consumed tiles were, front first.
---@field points number

---@class (exact) OptionLimits
---@field min? number
---@field max? number
---@field step? number The value must be a multiple of `step`, so 1 requires an integer.
---@field choices? (number|string|boolean)[]
---@field help? string

---@class Game
---@field score number
---@field moves integer The number of moves. It includes the current move from `after_move` onward.
---@field width integer
---@field height integer
---@field state table<string|integer, any> Plain data that is saved, restored by undo and preserved across reloads.
---@field profile table<string|integer, any> Data like `state` that persists across games.
---@field board Board A copy of the board's shape, in the format that `set_board` accepts. It contains no tiles.
---@field sliding Sliding? The slide in progress, or nil outside a slide.
local game = {}

---Returns the tile in `cell`, or nil if `cell` is empty, a wall or out of range.
---@param cell Cell?
---@return Tile?
function game:get(cell) end

---Returns whether `tile` is on the board. Table tiles are compared by their contents.
---@param tile Tile
---@return boolean
function game:has(tile) end

---Returns the highest tile value, or 0 if the board is empty.
---@return number
function game:max() end

---Returns all cells except walls, in ascending order.
---@return Cell[]
function game:cells() end

---Returns the empty cells, in ascending order.
---@return Cell[]
function game:empty() end

---Returns an iterator for `for cell, tile in game:tiles() do`. It visits the board as it was at the time of the call.
---@return fun(): Cell, Tile
function game:tiles() end

---Returns the cell at `x` and `y`, or nil for a wall or a position outside the board.
---@param x integer
---@param y integer
---@return Cell?
function game:cell(x, y) end

---Returns the coordinates of `cell`, starting at 1 in the top left corner.
---@param cell Cell
---@return integer x, integer y
function game:xy(cell) end

---Returns the names of the directions, in the board's order.
---@return Direction[]
function game:directions() end

---Returns the lines of `direction`, split at walls. Each line is a list of cells, front first.
---@param direction Direction
---@return Cell[][]
function game:lines(direction) end

---Returns the cells that are adjacent to `cell` on any line, in ascending order.
---@param cell Cell
---@return Cell[]
function game:neighbors(cell) end

---Returns whether a slide in `direction` would change the board.
---@param direction Direction
---@return boolean
function game:can_slide(direction) end

---Puts `tile` in `cell`. A `tile` of nil clears the cell.
---@param cell Cell
---@param tile Tile?
function game:set(cell, tile) end

---Adds `tile` in the same way as a spawn: in `cell` if it is empty, and otherwise in a random empty cell.
---@param tile Tile?
---@param cell Cell?
---@return Cell? # The cell used, or nil if `tile` is nil or the board is full.
function game:place(tile, cell) end

---Calls the stack's `spawn` hook and places its result.
---@param move Move?
---@return Cell?
function game:spawn(move) end

---Performs only the slide and adds its points, regardless of `allow`.
---@param direction Direction
---@return Move? # Nil if nothing changed.
function game:slide(direction) end

---Moves the tile in `from` to `to` with an animation, replacing any tile there.
---@param from Cell
---@param to Cell
---@param result Tile? The tile that it becomes at `to`.
function game:move_tile(from, to, result) end

---Moves several tiles, given as `{ from, to, result }` entries. All tiles are removed before any is placed.
---@param list any[][]
function game:move_tiles(list) end

---Changes the board's shape. Tiles keep their x and y, or their cell number if either board is a free layout.
---@param board Board
function game:set_board(board) end

---Shows a cosmetic effect, which is not saved.
---@param effect Effect
function game:effect(effect) end

---@class Test
---@field game Game The current game, which the test can read or change.
local test = {}

---Runs one `pipe` command. If the command fails, it raises the error.
---@param command string
---@return any # The response, as a table.
function test:play(command) end

---Starts a new game with the tiles in `text`.
---@param text string
---@return any # The response, as a table.
function test:board(text) end

---Replaces the `spawn` hook for the rest of the test: `tiles` spawn in order, and after that nothing spawns.
---@param tiles Tile[]
function test:spawns(tiles) end

---Declares a setting and returns the player's value for it. Call it while the file loads.
---@param key string
---@param default number|string|boolean
---@param limits OptionLimits?
---@return any # A value of the same type as `default`.
function option(key, default, limits) end

---Returns a number tile itself, the numeric `value` field of a table tile, or otherwise 0.
---@param tile Tile?
---@return number
function value(tile) end

-- The additions of Luau to the Lua 5.1 library that mods commonly use.

---Returns a shallow copy of `original`. The copy is never frozen.
---@generic T: table
---@param original T
---@return T
function table.clone(original) end

---Makes `original` read-only and returns it.
---@generic T: table
---@param original T
---@return T
function table.freeze(original) end

---@param list table
---@param item any
---@return integer?
function table.find(list, item) end

---@param list table
---@return any ...
function table.unpack(list) end

---@param text string
---@param separator string?
---@return string[]
function string.split(text, separator) end

---@param x number
---@return integer
function math.round(x) end

---@param x number
---@param low number
---@param high number
---@return number
function math.clamp(x, low, high) end

---@type table<string, function>
bit32 = nil

---@type table<string, any>
utf8 = nil
