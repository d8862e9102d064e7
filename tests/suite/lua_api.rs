//! The Lua API, tested through `pipe`.

use serde_json::{Value, json};

use crate::support::*;

/// Evaluates `expression` in the `click` hook of a mod with `fields`, on `board`.
#[track_caller]
fn evaluate_in_click(fields: &str, board: &str, expression: &str) -> Value {
    let mut pipe = PipeProcess::with_mod(&format!(
        "return {{ {fields} click = function(game) game.state.result = {expression} end }}"
    ));
    pipe.run(&format!("board {board};click 1"))["state"]["result"].clone()
}

/// Slides `line` left in a mod with `fields`. Returns the resulting line and the points, as in "4 . +4".
#[track_caller]
fn slide_line(fields: &str, line: &str) -> String {
    let width = line.split(' ').count();
    let mut pipe = PipeProcess::with_mod(&format!(
        "return {{ board = {{ width = {width}, height = 1 }}, start = false, playable = function() return true end, {fields} }}"
    ));
    let response = pipe.run(&format!("board {line};slide left"));
    format!("{} +{}", response["board"].as_str().unwrap(), response["score"])
}

#[test]
fn merge_result_replaces_the_pair() {
    for (body, line, expected) in [
        ("if a + b == 0 then return {} end", "2 -2 4 .", "4 . . . +0"),
        ("if a == b then return { a + 1, 1 } end", ". 2 2 3", "3 1 3 . +4"),
        ("return a .. b, -1.5", "a b c", "ab c . +-1.5"),
        ("return { b, a }", "1 2 3", "2 1 3 +3"),
        ("return { a, b }, 9", "1 2 3", "1 2 3 +0"),
        ("return a - b", "2 2 .", "0 . . +0"),
    ] {
        assert_eq!(slide_line(&format!("merge = function(a, b) {body} end"), line), expected, "{body}");
    }
}

const MERGE_LAST_THREE: &str = "merge_run = function(run) if #run == 3 then return 3, 'x', 1 end end";

#[test]
fn merge_run_receives_the_rest_of_the_segment() {
    assert_eq!(slide_line(MERGE_LAST_THREE, "2 2 4 . 8 16"), "4 x . . . . +5");
}

#[test]
fn merge_run_receives_only_adjacent_tiles_in_a_step_slide() {
    assert_eq!(slide_line(&format!("slide = 'step', {MERGE_LAST_THREE}"), "2 4 8 . 16"), "x . 16 . . +1");
}

#[test]
fn unchanged_merge_run_result_falls_back_to_merge() {
    assert_eq!(slide_line("merge_run = function(run) return 2, { run[1], run[2] } end", "2 2 4"), "4 4 . +4");
}

const FIXED_EIGHTS: &str = "fixed = function(tile) return tile == 8 end";

#[test]
fn step_slide_makes_one_change_per_segment() {
    for (line, expected) in
        [("2 . . 2 2", "2 . 2 2 . +0"), ("2 2 4 4 .", "4 4 4 . . +4"), (". 2 8 . 2", "2 . 8 2 . +0")]
    {
        assert_eq!(slide_line(&format!("slide = 'step', {FIXED_EIGHTS}"), line), expected, "{line}");
    }
}

#[test]
fn tile_can_merge_into_a_fixed_tile() {
    let fields = format!("{FIXED_EIGHTS}, merge = function(a, b) return a + b end");
    assert_eq!(slide_line(&fields, ". 8 . 2 4"), ". 10 4 . . +10");
}

#[test]
fn hooks_see_the_board_as_it_was_before_the_slide() {
    assert_eq!(
        slide_line("merge = function(a, b, game) return game:get(2) + game:get(4) end", ". 2 2 4 4"),
        "6 6 . . . +12"
    );
}

#[test]
fn a_turn_calls_its_hooks_in_order() {
    let mut pipe = PipeProcess::with_mod(
        "local function log(name) return function(game, move)
           game.state.log = (game.state.log or '') .. name .. game.moves .. (move and move.direction or '') .. ' ' end end
         return { start = log('start'), after_move = log('move'), spawn = log('spawn'), after_spawn = log('after'), playable = function() return true end }",
    );
    assert_eq!(pipe.run_on_board(". 2 . .", "move left")["state"]["log"], "start0 move1left spawn1left after1left ");
    assert_eq!(pipe.run("slide right")["moves"], 1);
}

#[test]
fn move_table_describes_the_slide() {
    let response = PipeProcess::with_mod("return { after_move = function(game, move) game.state = move end }")
        .run_on_board("2 2 4 4/. . . 8", "move right");
    let merges = json!([{ "cell": 4, "cells": [4, 3], "points": 8, "from": [4, 4], "into": [8] }, { "cell": 3, "cells": [2, 1], "points": 4, "from": [2, 2], "into": [4] }]);
    assert_eq!(
        response["state"],
        json!({ "direction": "right", "points": 12, "lines": [[4, 3, 2, 1]], "merges": merges })
    );
}

#[test]
fn game_methods_work_on_a_map() {
    let (map, board) =
        ("board = { map = '..#\\n...', directions = { 'left', 'up', 'up-left' } },", "2 . #/. {value=8} x");
    for (expression, expected) in [
        ("{ game.width, game.height, game:max(), game:xy(6) }", json!([3, 2, 8, 3, 2])),
        ("game:cells()", json!([1, 2, 4, 5, 6])),
        ("game:empty()", json!([2, 4])),
        ("game:directions()", json!(["left", "up", "up-left"])),
        ("game:lines('up')", json!([[1, 4], [2, 5], [6]])),
        ("game:neighbors(5)", json!([1, 2, 4, 6])),
        ("{ game:cell(3, 1) == nil, game:cell(0, 1) == nil, game:cell(2, 2) }", json!([true, true, 5])),
        (
            "{ game:get(3) == nil, game:get(nil) == nil, game:get(99) == nil, game:get(6) }",
            json!([true, true, true, "x"]),
        ),
        ("{ game:has({ value = 8 }), game:has(8), game:has(2.0), game:has('x') }", json!([true, false, true, true])),
        (
            "{ game:can_slide('left'), game:can_slide('up-left'), game:slide('left') ~= nil, game:slide('left') == nil }",
            json!([true, true, true, true]),
        ),
        ("{ value(2), value('x'), value({ value = 3 }), value({ value = 'x' }), value(nil) }", json!([2, 0, 3, 0, 0])),
        (
            "{ game:place(4, 2), game:place(4, 2), game:place(4) == nil, game:place(nil) == nil }",
            json!([2, 4, true, true]),
        ),
        (
            "(function() local seen = {} for cell in game:tiles() do game:set(6, nil) table.insert(seen, cell) end return seen end)()",
            json!([1, 5, 6]),
        ),
        (
            "(function() local step = game:tiles() return { step(), (step()), (step()), step() == nil, step() == nil } end)()",
            json!([1, 5, 6, true, true]),
        ),
    ] {
        assert_eq!(evaluate_in_click(map, board, expression), expected, "{expression}");
    }
}

#[test]
fn equal_table_tiles_share_one_frozen_table() {
    let mut pipe = PipeProcess::with_mod(
        "return { click = function(game)
           if game.state.kept then game.state.same = game.state.kept == game:get(2) else game.state.kept = game:get(1) end
           game.state.frozen = not pcall(function() game:get(1).n = 2 end)
         end }",
    );
    let response = pipe.run_on_board("{n=1,on=true} {on=true,n=1.0} -0 \"4\"", "click 1;click 1");
    assert_eq!(response["state"], json!({ "frozen": true, "kept": { "n": 1, "on": true }, "same": true }));
    assert_eq!(response["board"], pad_board("{n=1,on=true} {n=1,on=true} 0 \"4\""));
}

/// Stacks a mod that removes `slide` on one that sets it and removes `win`. The second stores values of `base`.
fn start_two_mod_stack() -> PipeProcess {
    let directory = TestDirectory::with_files(&[
        ("mods/a.lua", "return { win = false, slide = 'step' }"),
        (
            "mods/b.lua",
            "return { slide = false, start = function(game) base.start(game) game.state = {
               allow = base.allow(game, 'left'), playable = base.playable(game), action_count = #base.actions,
               has_nil_results = base.win(game) == nil and base.hud(game) == nil,
               slide = base.slide, tick_ms = base.tick_ms, free_moves = base.free_moves, board = base.board,
               is_writable = pcall(function() base.board.width = 1 end) } end }",
        ),
    ]);
    PipeProcess::in_directory(directory, "--mod a --mod b --size 3x1")
}

#[test]
fn base_has_a_default_for_every_field() {
    let expected = json!({
        "allow": true, "playable": false, "action_count": 0, "has_nil_results": true,
        "slide": "step", "tick_ms": 1000, "free_moves": false, "is_writable": false,
        "board": { "directions": ["left", "right", "up", "down"], "height": 1, "width": 3 },
    });
    assert_eq!(start_two_mod_stack().run("show")["state"], expected);
}

#[test]
fn false_removes_an_inherited_data_field() {
    assert_eq!(start_two_mod_stack().run("board . . 2048;slide left")["board"], "2048 . .");
}

#[test]
fn false_removes_an_inherited_hook() {
    assert_eq!(start_two_mod_stack().run("board . . 2048;slide left;show")["won"], false);
}

/// Installs a mod that stores its four options in the state, and a config that sets two of them.
fn install_mod_with_options() -> TestDirectory {
    let code = "local values = { option('n', 1, { min = 0, max = 9 }), option('on', false), option('way', 'a', { choices = { 'a', 'B' } }), option('text', '') }
                return { start = function(game) base.start(game) game.state.values = values end }";
    TestDirectory::with_files(&[("mods/test.lua", code), ("config.toml", "[options.test]\nn = 2.5\nway = 'b'")])
}

#[test]
fn config_overrides_an_option_default() {
    let mut pipe = PipeProcess::in_directory(install_mod_with_options(), "--mod test");
    assert_eq!(pipe.run("show")["state"]["values"], json!([2.5, false, "B", ""]));
}

#[test]
fn set_flag_overrides_a_configured_option() {
    let flags = "--mod test --set test.n=7 --set test.on=true --set test.text=12";
    let mut pipe = PipeProcess::in_directory(install_mod_with_options(), flags);
    assert_eq!(pipe.run("show")["state"]["values"], json!([7, true, "B", "12"]));
}

#[test]
fn invalid_set_flag_is_rejected() {
    for (assignment, expected_message) in [
        ("test.n=10", "from 0 to 9"),
        ("test.on=1", "true or false"),
        ("test.wya=a", "did you mean `way`"),
        ("hex.radius=1", "no mod `hex`"),
    ] {
        let output = install_mod_with_options().run(&["pipe", "--mod", "test", "--set", assignment]);
        assert_eq!(output.exit_code, 1);
        assert_contains_all(output.stderr, &[expected_message]);
    }
}

/// Wins with a 4, and loses on the second move.
const SHORT_GAME_MOD: &str = "return { win = function(game) return game:has(4) and 'yes' end,
    lose = function(game) return game.moves == 2 and 'no' end, tick = function(game) game.score = 99 end }";

fn play_until_lost() -> PipeProcess {
    let mut pipe = PipeProcess::with_mod(SHORT_GAME_MOD);
    assert_eq!(pipe.run_on_board("2 2 . .", "move left;move right")["message"], "no");
    pipe
}

#[test]
fn win_message_is_reported_once() {
    let mut pipe = PipeProcess::with_mod(SHORT_GAME_MOD);
    let response = pipe.run_on_board("2 2 . .", "move left");
    assert_eq!(response["won"], true);
    assert_eq!(response["message"], "yes");
    assert_eq!(pipe.run("show")["message"], Value::Null);
}

#[test]
fn lost_game_ignores_input() {
    let mut pipe = play_until_lost();
    for input in ["move left", "slide left", "tick", "click 1"] {
        let response = pipe.run(input);
        assert_eq!(response["changed"], false, "{input}");
        assert_eq!(response["over"], true, "{input}");
        assert_eq!(response["message"], Value::Null, "{input}");
    }
}

#[test]
fn undo_resumes_a_lost_game() {
    assert_eq!(play_until_lost().run("undo")["over"], false);
}

#[test]
fn board_command_does_not_trigger_a_win() {
    assert_eq!(play_until_lost().run_on_board("4 . . .", "show")["won"], false);
}

const TICK_SCORE_MOD: &str = "return { tick = function(game) game.score = game.score + 1 end, click = function() end }";

/// Plays a tick, a move and two more ticks. Also returns the response of `show` after those.
fn play_move_with_ticks() -> (PipeProcess, Value) {
    let mut pipe = PipeProcess::with_mod(TICK_SCORE_MOD);
    let response = pipe.run_on_board("2 . . .", "tick;move right;tick;tick;click 1;show");
    (pipe, response)
}

#[test]
fn undo_keeps_the_ticks_before_the_first_input() {
    assert_eq!(PipeProcess::with_mod(TICK_SCORE_MOD).run_on_board("2 . . .", "tick;undo")["score"], 1);
}

#[test]
fn undo_reverts_an_input_with_its_ticks() {
    let (mut pipe, _) = play_move_with_ticks();
    assert_eq!(pipe.run("undo")["score"], 1);
}

#[test]
fn redo_returns_to_the_position_before_undo() {
    let (mut pipe, before_undo) = play_move_with_ticks();
    assert_eq!(pipe.run("undo;move left;redo;show"), before_undo);
}

#[test]
fn undo_restores_the_rng() {
    let (mut pipe, before_undo) = play_move_with_ticks();
    assert_eq!(pipe.run("undo;move right")["board"], before_undo["board"]);
}

#[test]
fn tick_discards_the_redo_history() {
    let (mut pipe, _) = play_move_with_ticks();
    assert_eq!(pipe.run("undo;tick;redo")["changed"], false);
}

#[test]
fn new_game_can_be_undone() {
    let mut pipe = PipeProcess::new("");
    let old_game = pipe.run_on_board("2 2 . .", "move left;show");
    let new_game = pipe.run("new;show");
    assert_eq!(pipe.run("undo;show"), old_game);
    assert_eq!(pipe.run("redo;show"), new_game);
}

#[test]
fn board_command_cannot_be_undone() {
    let mut pipe = PipeProcess::new("");
    pipe.run_on_board("2 2 . .", "move left;new");
    assert_eq!(pipe.run_on_board("8 . . .", "undo")["board"], pad_board("8 . . ."));
}

const RANDOM_SLIDE_HOOKS: &str = "merge = function(a, b) if math.random() < 0.2 then return a + b end end,
    allow = function() return math.random() < 0.9 end, fixed = function() return math.random() < 0.1 end";
const RANDOM_QUERY_HOOKS: &str =
    "hud = function() return { { label = 'x', text = math.random() } } end, win = function() math.random() end";

fn cycle_directions() -> impl Iterator<Item = &'static str> {
    ["left", "down", "right", "up"].into_iter().cycle().take(200)
}

#[test]
fn query_hooks_do_not_advance_the_rng() {
    let mut without_queries = PipeProcess::with_mod(&format!("return {{ {RANDOM_SLIDE_HOOKS} }}"));
    let mut with_queries = PipeProcess::with_mod(&format!("return {{ {RANDOM_SLIDE_HOOKS}, {RANDOM_QUERY_HOOKS} }}"));
    for direction in cycle_directions() {
        let is_over = with_queries.run("show")["over"] == true;
        let command = if is_over { "new".to_owned() } else { format!("move {direction}") };
        assert_eq!(without_queries.run(&command)["board"], with_queries.run(&command)["board"]);
    }
}

#[test]
fn legal_moves_are_accurate_with_random_hooks() {
    let mut pipe = PipeProcess::with_mod(&format!("return {{ {RANDOM_SLIDE_HOOKS}, {RANDOM_QUERY_HOOKS} }}"));
    for direction in cycle_directions() {
        let response = pipe.run("show");
        if response["over"] == true {
            pipe.run("new");
        } else {
            let is_legal = response["legal"].as_array().unwrap().contains(&json!(direction));
            assert_eq!(pipe.run(&format!("move {direction}"))["changed"], is_legal);
        }
    }
}

#[test]
fn enabled_action_prevents_game_over() {
    let mut pipe = PipeProcess::with_mod(
        "return { actions = { { name = 'give up', enabled = function(game) return not game.state.done end, run = function(game) game.state.done = true end } } }",
    );
    assert_eq!(pipe.run("board 2 4 2 4/4 2 4 2/2 4 2 4/4 2 4 2")["actions"], json!(["give up"]));
    assert_eq!(pipe.run("act give up")["over"], true);
    assert_eq!(pipe.run_on_board("2 . . .", "act give up;act give up")["changed"], false);
}

#[test]
fn hud_error_does_not_roll_back_the_turn() {
    let mut pipe =
        PipeProcess::with_mod("return { hud = function(game) if game.moves > 0 then error('oops') end end }");
    pipe.run_on_board("2 2 . .", "show");
    let response = pipe.send("move left");
    assert_eq!(response["score"], 4);
    assert_contains_all(&response["error"], &["test.lua:1: oops"]);
}

#[test]
fn module_runs_once_with_the_globals_of_its_mod() {
    let directory = TestDirectory::with_files(&[
        (
            "mods/test/init.lua",
            "LOADS = 0 local a, b = require('./lib/odds'), require('./lib/../lib/odds.lua') return { spawn = function() return a.tile + LOADS + (a == b and 0 or 100) end }",
        ),
        ("mods/test/lib/odds.lua", "LOADS = LOADS + 1 return { tile = base.board.width }"),
    ]);
    assert!(
        split_board_cells(&PipeProcess::in_directory(directory, "--mod test").run("show"))
            .iter()
            .all(|cell| matches!(*cell, "." | "5"))
    );
}

#[test]
fn invalid_command_is_rejected_without_effect() {
    let mut pipe = PipeProcess::new("");
    let before = pipe.run("show");
    for (command, expected_message) in [
        ("mvoe left", "did you mean `move`"),
        ("move lfet", "did you mean `left`"),
        ("click 17", "no cell 17"),
        ("click x", "number of a cell"),
        ("act swap", "unknown action"),
        ("new -1", "whole number"),
        ("undo 2", "no argument"),
        ("board 2 2", "needs 4 rows"),
        ("board # . . ./. . . ./. . . ./. . . .", "not a wall"),
        ("board 2x . . ./. . . ./. . . ./. . . .", "`2x` is not a tile"),
        ("", "unknown command"),
    ] {
        let mut response = pipe.send(command);
        assert_contains_all(response.as_object_mut().unwrap().remove("error").unwrap(), &[expected_message]);
        assert_eq!(response, before);
    }
}

#[test]
fn load_error_has_its_location() {
    for (code, expected_message) in [
        ("return {\n  spwan = print,\n}", ":2: unknown field `spwan`; did you mean `spawn`?"),
        ("return {\n  api = 3, warp = 1 }", ":2: `test` needs api 3"),
        ("return {\n  merge = 4 }", ":2: `merge` is 4; expected a function"),
        ("local x = 1", "the file returned nil"),
        ("for i = 1, 2 do\n  goto done\nend", "use `continue` for `goto`"),
        ("return { board = { width = 33, height = 32 } }", "exceeds the limit of 1024 cells"),
        ("return { board = { widht = 3 } }", "did you mean `width`"),
        ("return { board = { map = '..\\n.' } }", "row 2 of the `map` has 1 cells"),
        ("return { board = { width = 2, height = 2, directions = { 'upleft' } } }", "did you mean `up-left`"),
        (
            "return { board = { cells = { { x = 0, y = 0 } }, directions = { { name = 'a', lines = { { 1 }, { 1 } } } } } }",
            "cell 1 is twice",
        ),
        ("return { actions = { { name = 'a', key = 'ctlr+a', run = print } } }", "did you mean `ctrl`"),
        ("option('n', 1, { mni = 0 })", "did you mean `min`"),
        ("math.randomseed(1)", "--seed"),
        ("return { start = function() error('no') end }", ":1: no"),
    ] {
        let output = TestDirectory::with_files(&[("mods/test.lua", code)]).run(&["pipe", "--mod", "test"]);
        assert_eq!(output.exit_code, 1, "{code}");
        assert_eq!(output.stdout, "", "{code}");
        assert_contains_all(output.stderr, &["test.lua:", expected_message]);
    }
}

#[test]
fn size_flag_is_rejected_for_a_free_layout() {
    let output = TestDirectory::new().run(&["pipe", "--mod", "hex", "--size", "5"]);
    assert_contains_all(output.stderr, &["needs a rectangular board", "`hex` is a free layout"]);
}

#[test]
fn configured_size_is_ignored_for_a_free_layout() {
    let mut pipe = PipeProcess::in_directory(TestDirectory::with_files(&[("config.toml", "size = 5")]), "--mod hex");
    assert_eq!(split_board_cells(&pipe.run("show")).len(), 19);
}

#[test]
fn print_writes_escaped_text_to_stderr() {
    let output = TestDirectory::with_files(&[("mods/test.lua", "print('a\\27[2J', { 1, x = 'y' }, nil) return {}")])
        .run_with_stdin(&["pipe", "--mod", "test"], "show\n");
    assert_eq!(output.stderr, "a\\u{1b}[2J\t{1, x = \"y\"}\tnil\n");
    assert_eq!(output.stdout.lines().count(), 1);
}

const RANDOM_CLICK_MOD: &str = "return { click = function() math.random() end }";

#[test]
fn input_that_only_advances_the_rng_keeps_the_redo_history() {
    let mut pipe = PipeProcess::with_mod(RANDOM_CLICK_MOD);
    let before_undo = pipe.run_on_board("2 . . .", "move right;move down;show");
    assert_eq!(pipe.run("undo;click 1;redo;show"), before_undo);
}

#[test]
fn input_that_only_advances_the_rng_is_recorded() {
    let mut pipe = PipeProcess::with_mod(RANDOM_CLICK_MOD);
    let without_click = pipe.run_on_board("2 . . .", "move right;move down");
    let with_click = pipe.run("undo;click 1;move down");
    assert_ne!(with_click["board"], without_click["board"]);
    assert_eq!(pipe.run("undo;move down"), with_click);
}

#[test]
fn pairs_orders_table_keys_by_their_contents() {
    let order = "(function() local seen, order = {}, {} for _, tile in game:tiles() do seen[tile] = true end
                 for tile in pairs(seen) do table.insert(order, tile.n) end return order end)()";
    assert_eq!(
        evaluate_in_click("", &pad_board("{n=5} {n=3} {n=8} {n=1}/{n=7} {n=2} {n=6} {n=4}"), order),
        json!([1, 2, 3, 4, 5, 6, 7, 8])
    );
}
