//! The sandbox: resource limits, isolation, and errors for misuse of the API.

use lua2048::common::{BoardSize, Error, ErrorKind};
use lua2048::engine::{Input, Rules, StartParameters, TurnContext, turn};
use lua2048::script::{LuaRules, discard_prints};
use serde_json::json;

use crate::support::*;

const BUDGET_EXCEEDED: &str = "ran too long";

/// Code that fails both in a hook and while a file loads, with a part of the expected message.
const RESOURCE_EXHAUSTION_CASES: [(&str, &str); 15] = [
    ("while true do end", BUDGET_EXCEEDED),
    ("while true do pcall(function() while true do end end) end", BUDGET_EXCEEDED),
    ("pcall(function() while true do end end)", BUDGET_EXCEEDED),
    ("xpcall(error, function() while true do end end)", BUDGET_EXCEEDED),
    ("local function f() pcall(f) pcall(f) end f()", BUDGET_EXCEEDED),
    ("local function f() return f() + 1 end f()", "stack overflow"),
    ("while true do print('x') end", BUDGET_EXCEEDED),
    ("local s = ('x'):rep(2e6) while true do local _ = s:upper() end", BUDGET_EXCEEDED),
    ("local t = {} while true do t[#t + 1] = ('x'):rep(1e5) .. #t end", "out of memory"),
    ("local s = 'x' while true do s = s .. s end", "out of memory"),
    ("string.find(('a'):rep(40), ('a*'):rep(40) .. 'b')", BUDGET_EXCEEDED),
    ("string.find(('a'):rep(8e6), ('a'):rep(4e6) .. 'b', 1, true)", "past the limit"),
    (
        "local t, a, b = {}, ('x'):rep(4e6) .. 1, ('x'):rep(4e6) .. 2 for i = 1, 2e5 do t[i] = i % 2 == 0 and a or b end table.sort(t)",
        BUDGET_EXCEEDED,
    ),
    ("while true do table.move({}, 1, 2e9, 2) string.rep('', 2e9) end", BUDGET_EXCEEDED),
    ("error(setmetatable({}, { __tostring = function() while true do end end }))", ""),
];

const API_MISUSE_CASES: [(&str, &str); 25] = [
    ("while true do game:spawn() end", BUDGET_EXCEEDED),
    ("while true do game:slide('left') game:slide('right') end", BUDGET_EXCEEDED),
    ("for i = 1, math.huge do game:set(1, { n = i }) end", BUDGET_EXCEEDED),
    ("game.state.me = game.state", "game.state.me refers to a table that contains it"),
    ("game.state.a = { b = { 1, print } }", "game.state.a.b[2] is a function"),
    ("game.state.n = 0 / 0", "game.state.n is NaN"),
    ("game.state[1.5] = 1", "1.5 as a key"),
    ("game.state.t = setmetatable({}, {})", "metatable"),
    ("game.state.t = table.create(10001, 0)", "10,000 values"),
    ("local t = game.state for _ = 1, 33 do t.t = {} t = t.t end", "32 tables deep"),
    ("game.state.s = ('x'):rep(2e6)", "1 MB"),
    ("game:set(1, 0 / 0)", "`game:set` got NaN"),
    ("game:set(1, '')", "expected a tile"),
    ("game:set(1, { {} })", "expected a tile"),
    ("game:set(1, { a = {} })", "whose `a` is an empty table"),
    ("game:set(17, 2)", "no cell 17"),
    ("game:place(2, 0)", "no cell 0"),
    ("game:get('1')", "`game:get` got the string \\\"1\\\""),
    ("game:slide('sideways')", "unknown direction"),
    ("game.score = math.huge", "finite"),
    ("game.moves = 0", "only `score`, `state` and `profile`"),
    ("game.has(2)", "write `game:has(...)`"),
    ("game:hsa(2)", "did you mean `has`"),
    ("count = 1", "cannot set the global `count`"),
    ("string.upper = nil", "readonly"),
];

#[test]
fn failed_hook_rolls_back_its_turn() {
    for (code, expected_message) in RESOURCE_EXHAUSTION_CASES.iter().chain(&API_MISUSE_CASES) {
        let mut pipe = PipeProcess::with_mod(&format!(
            "return {{ after_spawn = function(game, move) if move.direction == 'left' then game.state.x = 1\n{code} end end }}"
        ));
        let expected = pipe.run_on_board(". 2 2 .", "move right");
        let before = pipe.run("undo;show");
        let mut response = pipe.send("move left");
        assert_contains_all(
            response.as_object_mut().unwrap().remove("error").expect(code),
            &["test.lua:", expected_message],
        );
        assert_eq!(response, before, "{code}");
        assert_eq!(pipe.run("move right"), expected, "{code}");
    }
}

#[test]
fn resource_exhaustion_fails_the_load() {
    for (code, expected_message) in RESOURCE_EXHAUSTION_CASES {
        assert_contains_all(get_load_error(&format!("{code} return {{}}")), &["test.lua", expected_message]);
    }
}

#[test]
fn infinite_loop_is_reported_at_its_line() {
    assert_contains_all(&run_in_tick("while true do end")["error"], &["test.lua:2: "]);
}

/// Fills the memory with data that outlives the hook, which is on line 2.
const MEMORY_LEAK_MOD: &str = "local leak = {}
    return { click = function() while true do leak = { leak, ('x'):rep(99) .. #leak } end end }";

#[test]
fn memory_exhaustion_is_reported_at_its_hook() {
    assert_contains_all(&PipeProcess::with_mod(MEMORY_LEAK_MOD).send("click 1")["error"], &["test.lua:2: "]);
}

#[test]
fn play_continues_after_a_memory_leak() {
    let mut pipe = PipeProcess::with_mod(MEMORY_LEAK_MOD);
    assert!(pipe.send("click 1").get("error").is_some());
    assert_eq!(pipe.run_on_board(". 2 2 .", "move left")["score"], 4);
}

#[test]
fn oversized_allocation_names_its_hook() {
    assert_contains_all(&run_in_tick("local _ = ('x'):rep(1e9)")["error"], &["in `tick`: out of memory"]);
}

#[test]
fn invalid_hook_behavior_fails_the_turn() {
    for (field, expected_message) in [
        ("spawn = function(_, move) return move and true or 2 end", "`spawn` returned true; expected a tile"),
        ("spawn = function(_, move) return 2, move and 'a' end", "expected a cell's number"),
        ("spawn = function(game, move) return move and game:spawn(move) or 2 end", "16 other hooks"),
        ("merge = function() return print end", "`merge` returned a function; expected a tile"),
        ("merge = function() return { 1, 2, 3 } end", "`merge` returned 3 tiles"),
        ("merge = function() return 4, 'many' end", "as points the string"),
        ("merge_run = function() return 3, 4 end", "`merge_run` returned 3; expected nothing, or a count from 2 to 2"),
        ("win = function(game) return game.moves > 0 and 1 end", "`win` returned 1; expected true, a message"),
        ("allow = function(game) return game.moves == 0 or 'yes' end", "`allow` returned the string"),
        (
            "merge = function(a, b, game) game:set(1, 2) end",
            "`merge` only reads the game; make changes in `after_move`",
        ),
        ("lose = function(game) if game.moves > 0 then game.score = 1 end end", "`lose` only reads"),
        ("win = function(game) if game.moves > 0 then game.state.x = 1 end end", "`win` only reads"),
    ] {
        let mut pipe = PipeProcess::with_mod(&format!("return {{ {field} }}"));
        pipe.send(&format!("board {}", pad_board(". 2 2 .")));
        let response = pipe.send("move left");
        assert_contains_all(&response["error"], &["test.lua:1: ", expected_message]);
        assert_eq!(response["board"], pad_board(". 2 2 ."));
    }
}

#[test]
fn unsafe_globals_are_absent() {
    let names = "os io debug coroutine buffer vector package load loadstring dofile loadfile getfenv setfenv collectgarbage gcinfo newproxy";
    let code = format!(
        "return {{ start = function(game) for name in ('{names}'):gmatch('%S+') do game.state[name] = type(_G[name]) ~= 'nil' or nil end end }}"
    );
    assert_eq!(PipeProcess::with_mod(&code).run("show")["state"], json!({}));
}

#[track_caller]
fn get_load_error(code: &str) -> Error {
    LuaRules::load(build_mod_stack(&[code]), discard_prints()).err().expect("the mod should fail to load")
}

#[test]
fn bytecode_is_rejected() {
    assert_contains_all(get_load_error("\u{6}\u{3} bytecode"), &["bytecode"]);
}

#[test]
fn one_mod_cannot_change_the_globals_of_another() {
    let mut context = TurnContext::default();
    let rules = load_mod_stack(&["value = nil return { }", "return { spawn = function() return value(8) end }"]);
    StartParameters::from_seed(0).start_game(&*rules, &mut context).unwrap();
    assert_eq!(context.position.cells.max_value(), 8.0);
}

#[cfg(unix)]
#[test]
fn file_access_is_confined_to_the_mod_directory() {
    for (path, expected_message) in [
        ("../secret", "outside the mod's directory"),
        ("/etc/secret", "outside the mod's directory"),
        ("./link", "link to outside"),
        ("./away/secret", "unknown file"),
        ("./nothing", "unknown file"),
    ] {
        let directory = TestDirectory::with_files(&[
            ("mods/secret.lua", "return {}"),
            ("mods/a/init.lua", &format!("return require('{path}')")),
            ("mods/b/init.lua", &format!("return {{ palette = function() return {{ image = '{path}.png' }} end }}")),
        ]);
        directory.write("mods/secret.png", std::fs::read(format!("{PROJECT_ROOT}/assets/icon.png")).unwrap());
        for (target, link) in
            [("secret.lua", "a/link.lua"), ("secret.png", "b/link.png"), ("", "a/away"), ("", "b/away")]
        {
            std::os::unix::fs::symlink(directory.path("mods").join(target), directory.path("mods").join(link)).unwrap();
        }
        assert_contains_all(directory.run(&["pipe", "--mod", "a"]).stderr, &["init.lua:1", expected_message]);
        assert_contains_all(
            directory.run(&["screenshot", "out.png", "--mod", "b"]).stderr,
            &["init.lua:1", expected_message],
        );
    }
}

#[test]
fn oversized_image_is_rejected_before_decoding() {
    let directory = TestDirectory::with_files(&[(
        "mods/b/init.lua",
        "return { palette = function() return { image = 'big.png' } end }",
    )]);
    let mut header = Vec::new();
    png::Encoder::new(&mut header, 60_000, 60_000).write_header().unwrap().write_chunk(png::chunk::IDAT, &[0]).unwrap();
    directory.write("mods/b/big.png", header);
    assert_contains_all(
        directory.run(&["screenshot", "out.png", "--mod", "b"]).stderr,
        &["60000x60000 exceeds the limit"],
    );
}

#[test]
fn heaviest_bundled_stack_uses_under_two_percent_of_the_steps() {
    let mod_names = ["cascade", "fe26", "evil", "gravity", "rocks", "double", "diagonal", "powerups"];
    let rules = LuaRules::load(
        lua2048::common::ModStack { size: Some(BoardSize::new(32, 32).unwrap()), ..build_mod_stack(&mod_names) },
        discard_prints(),
    )
    .unwrap();
    let mut context = TurnContext::default();
    StartParameters::from_seed(0).start_game(&*rules, &mut context).unwrap();
    let cells = (0..1024)
        .map(|cell| (cell % 9 > 0).then(|| ["1", "2", "3", "4", "{fuse=3,value=8}"][cell % 5].parse().unwrap()));
    context.position.cells = cells.collect::<Vec<_>>().into();
    for direction in rules.config().layout.direction_ids() {
        rules.with_shared_budget(|| {
            turn::play_input(&*rules, &mut context, &Input::Move(direction)).unwrap();
            assert!((1e-6..0.02).contains(&rules.used_step_fraction()), "{}", rules.used_step_fraction());
        });
    }
}

/// Each program compares huge strings many times, with no loop or call in between.
fn create_slow_straight_line_programs() -> [String; 2] {
    let strings = "local a = ('x'):rep(2e7) local b, r = a .. 'y'";
    [format!("{strings} {}", "r=a<b ".repeat(150_000)), format!("{strings} {}", "r=rawlen(a)<1 or a<b ".repeat(40_000))]
}

#[test]
fn slow_straight_line_code_is_stopped_during_a_load() {
    for code in create_slow_straight_line_programs() {
        assert_eq!(get_load_error(&format!("{code} return {{}}")).kind, ErrorKind::BudgetExceeded);
    }
}

#[test]
fn slow_straight_line_code_is_stopped_inside_pcall() {
    for code in create_slow_straight_line_programs() {
        let rules = load_mod_stack(&[&format!("return {{ start = function() pcall(function() {code} end) end }}")]);
        let error = StartParameters::from_seed(0).start_game(&*rules, &mut TurnContext::default()).unwrap_err();
        assert_eq!(error.kind, ErrorKind::BudgetExceeded);
    }
}

/// The main thread has a stack of 1 MB on Windows.
#[test]
fn deep_nesting_does_not_overflow_a_small_stack() {
    let nest = |depth: usize, suffix: &str, suffix_count: usize| {
        format!(
            "local a = 1 return {}a{}",
            "(".repeat(depth),
            format!("{})", suffix.repeat(suffix_count)).repeat(depth)
        )
    };
    let sources = [
        nest(20, "+a", 900),
        nest(400, "+a", 550),
        nest(400, ".a", 550),
        nest(400, "()", 550),
        nest(2000, "", 0),
        format!("return {}{}", "{".repeat(990), "}".repeat(990)),
        format!("{} return 1", "if x then ".repeat(5000)),
        "local function f() return (('x'):gsub('.', f)) end f()".to_owned(),
        "local function f() table.sort({ 1, 2 }, f) end f()".to_owned(),
        "local t = setmetatable({}, {}) getmetatable(t).__index = function(_, k) return t[k] end return t.x".to_owned(),
        "local function f() local ok, why = pcall(f) error(why, 0) end f()".to_owned(),
        "return ('a'):rep(3000):match(('a?'):rep(3000))".to_owned(),
    ];
    let load_all = move || sources.map(|code| get_load_error(&code));
    for error in std::thread::Builder::new().stack_size(1 << 20).spawn(load_all).unwrap().join().unwrap() {
        assert_contains_all(error, &["test.lua"]);
    }
}

#[test]
fn sleeping_does_not_count_toward_the_time_limit() {
    let code = "for _ = 1, 3 do print() for _ = 1, 100 do end end return {}";
    let sleep_on_print = std::rc::Rc::new(|_: &str| std::thread::sleep(std::time::Duration::from_millis(400)));
    assert!(LuaRules::load(build_mod_stack(&[code]), sleep_on_print).is_ok());
}

/// Asserts that `check` reports exactly one error for a mod whose line 2 is `field`.
#[track_caller]
fn assert_check_warns(field: &str, expected_message: &str) {
    let code = format!("return {{\n{field} }}");
    let output = TestDirectory::with_files(&[("mods/test.lua", &code)]).run(&["check", "test"]);
    assert_contains_all(output.stderr, &["test.lua:2", expected_message]);
    assert_contains_all(output.stdout, &["1 problem."]);
}

#[test]
fn aliased_state_table_causes_a_warning() {
    assert_check_warns(
        "start = function(game) base.start(game) game.state.all = { { bag = {} } } game.state.me = game.state.all[1] end",
        "game.state.all[1] and game.state.me are one table",
    );
}

#[test]
fn tile_with_a_metatable_causes_a_warning() {
    assert_check_warns(
        "spawn = function() return setmetatable({ value = 2 }, {}) end",
        "`spawn` returned a tile with a metatable",
    );
}

#[test]
fn error_in_a_misordered_stack_names_the_order() {
    let response = PipeProcess::new("--mod powerups --mod threes").send("show");
    assert_contains_all(&response["error"], &["the game goes first: put `threes` before the modifier `powerups`"]);
}

#[test]
fn game_that_drops_a_modifier_hook_causes_an_order_warning() {
    assert_eq!(load_mod_stack(&["rocks", "threes"]).warnings().len(), 1);
}

#[test]
fn game_that_keeps_the_modifier_hooks_causes_no_order_warning() {
    assert_eq!(load_mod_stack(&["rocks", "versus"]).warnings().len(), 0);
}

#[test]
fn mod_can_override_a_standard_global() {
    let directory = TestDirectory::with_files(&[
        ("mods/m/init.lua", "require('own') return { spawn = function() return math.floor(value(1)) end }"),
        ("mods/m/own.lua", "math = { floor = function(n) return 3 * n end } function value() return 7 end"),
        ("config.toml", "mods = 'm'"),
    ]);
    assert_eq!(directory.open_app().position().cells.max_value(), 21.0);
}

/// Runs `code` as the `tick` hook, on line 2 of the mod.
fn run_in_tick(code: &str) -> serde_json::Value {
    PipeProcess::with_mod(&format!("return {{ tick = function(game)\n{code}\nend }}")).send("tick")
}

#[test]
fn coordinates_instead_of_a_cell_are_an_error() {
    for call in [
        "set(2, 3, 64)",
        "set(2, 3, nil)",
        "place(64, 2, 3)",
        "get(2, 3)",
        "xy(2, 3)",
        "neighbors(2, 3)",
        "move_tile(1, 1, 2, 2)",
    ] {
        assert_contains_all(
            &run_in_tick(&format!("game:{call}"))["error"],
            &["test.lua:2: too many arguments", "`game:cell(x, y)`"],
        );
    }
}

#[test]
fn an_argument_to_a_method_without_parameters_is_an_error() {
    assert_contains_all(&run_in_tick("if game:empty(3) then end")["error"], &["`game:empty()`: expected 0, got 1"]);
}

#[test]
fn coordinates_returned_by_spawn_are_an_error() {
    let output = TestDirectory::with_mod("return { spawn = function() return 2, 3, 4 end }").run(&["pipe"]);
    assert_contains_all(output.stderr, &["`spawn` returned 3 values", "`game:cell(x, y)`"]);
}

#[test]
fn a_table_tile_passed_to_game_spawn_is_an_error() {
    assert_contains_all(&run_in_tick("game:spawn({ value = 8 })")["error"], &["`game:place` takes a tile"]);
}

#[test]
fn a_third_argument_to_math_random_is_an_error() {
    assert_contains_all(&run_in_tick("math.random(2, 4, 8)")["error"], &["at most 2 arguments, but got 3"]);
}

#[test]
fn using_game_board_as_the_list_of_tiles_is_an_error() {
    for code in ["game.board[1] = 64", "local b = game.board b[1] = 64", "print(game.board[1])", "print(#game.board)"] {
        assert_contains_all(&run_in_tick(code)["error"], &["test.lua:2: `game.board`", "`game:set(cell, tile)`"]);
    }
}

#[test]
fn assigning_a_field_of_game_board_is_an_error() {
    for code in
        ["game.board.width = 5", "game. board.width = 5", "game.board.width += 1", "game.board.directions[1] = 'up'"]
    {
        assert_contains_all(
            &run_in_tick(code)["error"],
            &["test.lua:2: `game.board` is a copy", "`game:set_board(board)`"],
        );
    }
}

#[test]
fn an_edited_copy_of_game_board_can_be_set() {
    let response = run_in_tick("local board = game.board board.width += 1 game:set_board(board)");
    assert_eq!(split_board_cells(&response).len(), 20);
}

#[test]
fn game_board_can_be_stored_in_the_state() {
    assert_eq!(run_in_tick("game.state.saved = game.board")["state"]["saved"]["width"], 4);
}

#[test]
fn pcall_returns_a_host_error_as_a_string() {
    let response = run_in_tick("local _, message = pcall(function() game:set(17, 2) end) game.state.message = message");
    assert_contains_all(response["state"]["message"].as_str().unwrap(), &["test.lua:2: there is no cell 17"]);
}

#[test]
fn xpcall_passes_a_host_error_as_a_string() {
    let response = run_in_tick("local _, kind = xpcall(require, type, 'missing') game.state.kind = kind");
    assert_eq!(response["state"]["kind"], "string");
}

#[test]
fn pcall_preserves_a_table_raised_by_the_mod() {
    assert_eq!(run_in_tick("game.score = select(2, pcall(error, { code = 7 })).code")["score"], 7);
}

#[test]
fn pcall_preserves_all_results() {
    assert_eq!(run_in_tick("game.score = select('#', pcall(function(...) return ... end, 1, nil, nil))")["score"], 4);
}

/// Fills the memory, and then the stack on which mlua stores its references, so that it cannot grow.
const EXHAUST_REFERENCES: &str = "local survivors, tile = {}, { value = 2, id = 0 }
    local function store_new_tile() tile.id += 1 game:set(1, tile) game:get(1) end
    for _ = 1, 2000 do store_new_tile() end
    for index = 1, 100000 do
      local small_table, closure = { value = 2, id = index }, function() return index end
      if index % 20 == 0 then survivors[#survivors + 1] = { small_table, closure } end
    end
    local blocks, block_count = table.create(3000, false), 0
    local function allocate_block(size) block_count += 1 blocks[block_count] = table.create(size) end
    for _, size in { 60000, 2000 } do while pcall(allocate_block, size) do end end
    while pcall(store_new_tile) do end
    for _ = 1, 5 do pcall(store_new_tile) end";

#[test]
fn a_host_call_with_no_memory_for_references_fails_the_turn() {
    let mut pipe = PipeProcess::with_mod(&format!(
        "return {{ tick = function(game) {EXHAUST_REFERENCES} while true do store_new_tile() end end }}"
    ));
    let error = pipe.send("tick")["error"].to_string();
    // A slow machine reaches the time limit before the memory is full.
    assert!(error.contains("out of memory") || error.contains(BUDGET_EXCEEDED), "{error}");
    assert_eq!(pipe.run_on_board(". 2 2 .", "move left")["score"], 4);
}

fn count_order_warnings(game_files: &[(&str, &str)]) -> usize {
    let directory = TestDirectory::with_files(game_files);
    let mut stack = lua2048::content::ContentLoader::new(&directory.path("")).load_stack_with_base_mod("test").unwrap();
    stack.mods.insert(1, crate::support::build_mod_stack(&["rocks"]).mods.remove(1));
    LuaRules::load(stack, discard_prints()).unwrap().warnings().len()
}

#[test]
fn calling_base_from_a_module_causes_no_order_warning() {
    let main_file = ("mods/test/init.lua", "return { start = require('setup') }");
    let module = ("mods/test/setup.lua", "return function(game) base.start(game) end");
    assert_eq!(count_order_warnings(&[main_file, module]), 0);
}

#[test]
fn calling_base_through_an_alias_causes_no_order_warning() {
    let code = "local parent = base return { start = function(game) parent.start(game) end }";
    assert_eq!(count_order_warnings(&[("mods/test.lua", code)]), 0);
}

#[test]
fn a_base_call_in_a_comment_does_not_suppress_the_order_warning() {
    let code = "return { start = function(game) --[[ base.start(game) ]] game:place(base.spawn(game)) end }";
    assert_eq!(count_order_warnings(&[("mods/test.lua", code)]), 1);
}
