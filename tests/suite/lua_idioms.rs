//! Common Lua idioms in rules, and the errors that `check` reports for them.

use std::collections::BTreeSet;

use lua2048::engine::{CellId, TurnContext};

use crate::support::*;

fn run_check(code: &str) -> CommandOutput {
    TestDirectory::with_files(&[("mods/test.lua", code)]).run(&["check", "test"])
}

#[test]
fn require_follows_lua_naming_conventions() {
    let directory = TestDirectory::with_files(&[
        (
            "mods/test/init.lua",
            "local all = { require('lib.tools'), require('lib/tools'), require('lib'), require('test.lib'), require('vendor.far'), require('math').pi > 3 }
             return { start = function(game) base.start(game) game.state.all = all end }",
        ),
        ("mods/test/lib/tools.lua", "local load = loadstring or load return (...)"),
        ("mods/test/lib/init.lua", "return require((...) .. '.tools')"),
        ("mods/test/vendor/far.lua", "local function now() return os.clock() end"),
    ]);
    assert_eq!(directory.run(&["check", "test"]).stderr, "");
    let results = PipeProcess::in_directory(directory, "--mod test").run("show")["state"]["all"].to_string();
    assert_eq!(results, r#"["lib.tools","lib.tools","lib.tools","lib.tools",true,true]"#);
}

#[test]
fn class_style_hooks_are_called() {
    for code in [
        "local M = { name = 'x' }\nfunction M:merge(a, b) return a == b and a + b, #self.name end\nreturn M",
        "local M = {} function M:merge(a, b) return a + b, 1 end function M.after_move(game) assert(game.moves) end return M",
        "local M = {}\nM.merge = function(self, a, b) return a == b and a + b, 1 end\nreturn M",
        "local Game = {} Game.__index = Game\nfunction Game:merge(a, b) return a == b and a + b, 1 end\nreturn setmetatable({}, Game)",
    ] {
        assert_eq!(PipeProcess::with_mod(code).run_on_board("2 2 . .", "move left")["score"], 1, "{code}");
    }
}

#[test]
fn unavailable_name_error_suggests_an_alternative() {
    for (line, expected_message) in [
        ("math.randomseed(os.time())", "delete this line"),
        ("io.write('x')", "`io` is not available: a mod has no files"),
        ("package.path = package.path .. ';lib/?.lua'", "`require` searches from the mod's directory"),
        ("local kind = math.type(1)", "`x % 1 == 0`"),
        ("local f = load('return 1')", "cannot run text as code"),
        ("local n = math.floor(shufle({}))", "`shufle` is nil"),
    ] {
        assert_contains_all(
            TestDirectory::with_mod(&format!("\n{line}\nreturn {{}}")).run(&["pipe"]).stderr,
            &["test.lua:2: ", expected_message],
        );
    }
}

#[test]
fn check_finds_errors_that_normal_play_misses() {
    for (code, expected_message) in [
        (
            "local total = 1\nreturn { lose = function(game) return game.moves < 0 and totl > total end }",
            "did you mean `total`",
        ),
        (
            "local function a() return b() end\nlocal function b() end return { lose = function(game) return game.moves < 0 and a() and b() end }",
            "`b` is not in reach",
        ),
        ("return { lose = function(game) return game.moves < 0 and math.flor(1) end }", "did you mean `floor`"),
        (
            "local n = option('n', 4, { min = 0, max = 9 })\nreturn { board = { width = n, height = 4 } }",
            "with --set test.n=0",
        ),
        (
            "return { tests = { ['it adds'] = function(t)\n assert(t:play('show').score == 1) end } }",
            "the test `it adds` fails",
        ),
        ("return { tests = { quiet = function() return 1 == 2 end } }", "returned false"),
        ("return { targets = function(game) return game:empty() end }", "nothing without a `click`"),
        ("return { tests = { loops = function(t) while true do end end } }", "ran too long"),
        (
            "return { after_move = function(game) local seen = {} for cell in game:tiles() do seen[{ cell }] = cell end
               for _, cell in seen do game.score = cell end end }",
            "Write `pairs(seen)`",
        ),
    ] {
        let output = run_check(code);
        assert_eq!(output.exit_code, 1, "{code}");
        assert_contains_all(output.stderr, &["test.lua:", expected_message]);
    }
}

#[test]
fn check_notes_an_unreached_hook() {
    let output = run_check("return { choose = function() end }");
    assert_eq!(output.exit_code, 0);
    assert_contains_all(output.stdout, &["never reached `choose`"]);
}

#[test]
fn check_notes_a_character_without_a_glyph() {
    let output = run_check("return { palette = function() return { label = '\\u{10FFF0}' } end }");
    assert_eq!(output.exit_code, 0);
    assert_contains_all(output.stdout, &["U+10FFF0"]);
}

#[test]
fn check_stacks_a_mod_on_the_preceding_game() {
    let directory = TestDirectory::with_files(&[(
        "mods/mine.lua",
        "return { merge = function(a, b) return a == b and a + b end, after_move = function(game) game:lines('up-left') end }",
    )]);
    assert_eq!(directory.run(&["check", "mine"]).exit_code, 1);
    let output = directory.run(&["check", "hex", "mine"]);
    assert_eq!(output.exit_code, 0);
    assert_contains_all(output.stdout, &["ok    mine on hex"]);
}

#[test]
fn generated_luau_types_compile() {
    let directory = TestDirectory::new();
    directory.run(&["init"]);
    let types = directory.read("types/lua2048.d.luau");
    assert_contains_all(
        &types,
        &["  xy: (self: Game, cell: Cell) -> (number, number),", "  merges: ({ Merge }),", "declare base"],
    );
    directory.write("mods/test.lua", types.split("\ndeclare").next().unwrap().to_owned() + "return {}");
    assert_eq!(directory.run(&["pipe", "--mod", "test"]).stderr, "");
}

fn score_merge(code: &str) -> serde_json::Value {
    PipeProcess::with_mod(code).run_on_board("2 2 . .", "move left")["score"].clone()
}

#[test]
fn a_method_is_recognized_in_any_layout() {
    let long_comment = format!("M.merge = function(--[[{}]] self, a, b)", "\n".repeat(40));
    for header in [
        "M.merge = function(\n  self,\n  a, b\n)",
        "M.merge =\n  function(self, a, b)",
        "M['merge'] = function(self, a, b)",
        "function M\n  :merge(a, b)",
        "function M:merge<T>(a, b)",
        "@native\nfunction M:merge(a, b)",
        "local note = [[\nit's ]] function M:merge(a, b)",
        &long_comment,
    ] {
        let code = format!("local M = {{ name = 'x' }}\n{header} return a + b, #self.name end\nreturn M");
        assert_eq!(score_merge(&code), 1, "{header}");
    }
}

#[test]
fn a_comment_does_not_make_a_hook_a_method() {
    assert_eq!(score_merge("return { merge = function(a, b) -- not merge(self, a, b)\n return a + b, 1 end }"), 1);
}

#[test]
fn check_reports_two_errors_on_one_line() {
    let output = run_check("return { lose = function(game) return game.moves < 0 and math.flor(game:hsa(2)) end }");
    assert_contains_all(output.stderr, &["did you mean `floor`", "did you mean `has`"]);
}

#[test]
fn check_reports_an_error_on_the_line_where_play_fails() {
    let output = run_check("return { after_move = function(game) game:set(99, 2) print(math.flor(1)) end }");
    assert_contains_all(output.stderr, &["no cell 99", "did you mean `floor`"]);
}

#[test]
fn check_deduplicates_an_error_that_it_finds_twice() {
    assert_contains_all(
        run_check("return { after_move = function(game) game:place(64, 2, 3) end }").stdout,
        &["1 problem."],
    );
}

#[test]
fn check_reports_extra_arguments_in_unreached_code() {
    let output =
        run_check("return { after_move = function(game) if game.moves < 0 then game:place(64, 2, 3) end end }");
    assert_contains_all(output.stderr, &["too many arguments for `game:place(tile, cell)`"]);
}

#[test]
fn check_reports_extra_arguments_to_a_test_command() {
    assert_contains_all(
        run_check("return { tests = { seeded = function(t) t:play('new', 5) end } }").stderr,
        &["too many arguments"],
    );
}

/// Loads a mod whose main file requires `requirer`, which contains `code`. Returns its result or error.
fn resolve_from(requirer: &str, code: &str) -> String {
    let directory =
        TestDirectory::with_files(&[("mods/test/init.lua", &format!("return {{ name = require('./{requirer}') }}"))]);
    for file in ["util.lua", "lib/util.lua", "lib/a/part.luau", "top.lua", "twice.lua", "twice.luau"] {
        directory.write(&format!("mods/test/{file}"), format!("return '{file}'"));
    }
    directory.write(&format!("mods/test/{requirer}"), code);
    let stack = lua2048::content::ContentLoader::new(&directory.path("")).load_stack_with_base_mod("test").unwrap();
    let rules = lua2048::script::LuaRules::load(stack, lua2048::script::discard_prints());
    rules.map_or_else(|error| error.to_string(), |rules| rules.title())
}

#[test]
fn require_follows_luau_path_rules() {
    for (requirer, path, expected) in [
        ("lib/a.lua", "./util", "lib/util.lua"),
        ("lib/a.lua", "../util", "util.lua"),
        ("lib/a.luau", "./a/part", "lib/a/part.luau"),
        ("lib/a.luau", "@self/part", "lib/a/part.luau"),
        ("lib/init.luau", "./util", "util.lua"),
        ("lib/init.luau", "@self/util", "lib/util.lua"),
        ("lib/a/init.lua", "../util", "util.lua"),
    ] {
        assert_eq!(resolve_from(requirer, &format!("return require('{path}')")), expected, "{path} in {requirer}");
    }
}

#[test]
fn require_in_an_init_file_falls_back_to_its_own_directory() {
    assert_eq!(resolve_from("lib/a/init.luau", "return require('./part')"), "lib/a/part.luau");
}

#[test]
fn a_library_of_many_modules_loads_within_the_budget() {
    let code = "for index = 1, 200 do require('./library/source/module_' .. index) end return {}";
    let directory = TestDirectory::with_files(&[("mods/test/init.lua", code)]);
    for index in 1..=200 {
        directory.write(&format!("mods/test/library/source/module_{index}.luau"), "return {}");
    }
    assert_eq!(directory.run(&["pipe", "--mod", "test"]).stderr, "");
}

#[test]
fn require_resolves_a_plain_name_from_the_mod_directory() {
    assert_eq!(resolve_from("lib/a.lua", "return require('util')"), "util.lua");
}

#[test]
fn require_through_pcall_is_relative_to_the_calling_module() {
    assert_eq!(resolve_from("lib/a.lua", "return select(2, pcall(require, './util'))"), "lib/util.lua");
}

#[test]
fn require_suggests_the_path_of_a_module_in_the_mod_directory() {
    assert_contains_all(
        resolve_from("lib/a.lua", "return require('./top')"),
        &["a.lua:1: ", "write `require(\"top\")`"],
    );
}

#[test]
fn require_rejects_a_module_with_both_extensions() {
    assert_contains_all(resolve_from("a.lua", "return require('./twice')"), &["both `twice.lua` and `twice.luau`"]);
}

#[test]
fn require_rejects_an_unknown_alias() {
    assert_contains_all(resolve_from("a.lua", "return require('@pkg/util')"), &["unknown alias `@pkg`"]);
}

#[test]
fn an_error_in_a_luau_file_has_its_location() {
    let message = resolve_from("a.luau", "\nerror('failed')");
    assert!(message.ends_with("a.luau:2: failed"), "{message}");
    assert!(!message.contains("init.lua"), "{message}");
}

const RANDOM_LABELS: &str = "local function get_appearance() return { label = math.random(1e9) } end
    return { palette = get_appearance, floor = get_appearance }";

#[test]
fn math_random_in_palette_differs_by_cell() {
    let (rules, mut context, tile) = (load_mod_stack(&[RANDOM_LABELS]), TurnContext::default(), "2".parse().unwrap());
    let labels: BTreeSet<_> = (0..16)
        .map(|index| rules.get_tile_appearance(&mut context, &tile, Some(CellId(index))).unwrap().label)
        .collect();
    assert_eq!(labels.len(), 16);
}

#[test]
fn math_random_in_palette_differs_by_hud_tile() {
    let (rules, mut context) = (load_mod_stack(&[RANDOM_LABELS]), TurnContext::default());
    let [first, second] =
        ["2", "4"].map(|tile| rules.get_tile_appearance(&mut context, &tile.parse().unwrap(), None).unwrap());
    assert_ne!(first, second);
}

#[test]
fn math_random_in_floor_differs_by_cell() {
    let (rules, mut context) = (load_mod_stack(&[RANDOM_LABELS]), TurnContext::default());
    assert_ne!(
        rules.get_floor_appearance(&mut context, CellId(0)),
        rules.get_floor_appearance(&mut context, CellId(1))
    );
}

#[test]
fn math_random_in_palette_does_not_advance_the_rng() {
    let (rules, mut context) = (load_mod_stack(&[RANDOM_LABELS]), TurnContext::default());
    rules.get_tile_appearance(&mut context, &"2".parse().unwrap(), Some(CellId(0))).unwrap();
    assert_eq!(context.position.rng, TurnContext::default().position.rng);
}

#[test]
fn check_reports_an_error_in_opponent() {
    assert_contains_all(
        run_check("return { opponent = function(game) return game.state.side.name end }").stderr,
        &["test.lua:1", "nil"],
    );
}
