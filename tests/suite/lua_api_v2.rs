//! The additions of version 2 of the Lua API, tested through `pipe`.

use serde_json::{Value, json};

use crate::support::*;

pub const SHOP: &str = "return {
  start = function(game) base.start(game) game.profile.games = (game.profile.games or 0) + 1 end,
  after_move = function(game) game.state.asking = game.score > 0 and not game.state.bought end,
  prompt = function(game) return game.state.asking and { title = 'Shop', choices = {
    { label = 'Grow', text = 'One more column', id = 'grow' }, { label = 'Dear', enabled = false }, { label = 'Nothing' } } } end,
  choose = function(game, index, choice)
    game.state.asking, game.state.bought, game.profile.last = nil, true, { index, choice.id or false, { tile = game:get(1) } }
    if choice.id then game:set_board({ width = game.width + 1, height = game.height }) end
  end,
  tick = function(game) game.score += 1 end,
  actions = { { name = 'cheat', run = function(game) game.score += 1 end } },
}";

/// Runs `body` as the `click` hook on a board that begins with `top_rows`, and returns the response.
#[track_caller]
fn run_in_click(top_rows: &str, body: &str) -> Value {
    let mut pipe = PipeProcess::with_mod(&format!("return {{ click = function(game) {body} end }}"));
    pipe.run_on_board(top_rows, "show");
    pipe.send("click 1")
}

/// Plays [`SHOP`] until its prompt is open. Also returns the response of `show` at that point.
fn open_shop_prompt() -> (PipeProcess, Value) {
    let mut pipe = PipeProcess::with_mod(SHOP);
    let response = pipe.run_on_board("2 2 . .", "move left;show");
    (pipe, response)
}

#[test]
fn response_describes_the_open_prompt() {
    let choices = json!([
        { "label": "Grow", "text": "One more column", "enabled": true },
        { "label": "Dear", "text": null, "enabled": false },
        { "label": "Nothing", "text": null, "enabled": true }
    ]);
    let (_, response) = open_shop_prompt();
    assert_eq!(response["prompt"], json!({ "title": "Shop", "text": null, "choices": choices }));
}

#[test]
fn open_prompt_leaves_no_other_legal_input() {
    let (_, response) = open_shop_prompt();
    for field in ["legal", "actions", "targets"] {
        assert_eq!(response[field], json!([]), "{field}");
    }
}

#[test]
fn choice_closes_the_prompt_without_counting_as_a_move() {
    let (mut pipe, _) = open_shop_prompt();
    let response = pipe.run("choose 3;show");
    assert_eq!(response["prompt"], Value::Null);
    assert_eq!(response["moves"], 1);
}

#[test]
fn input_rejected_by_a_prompt_has_no_effect() {
    let (mut pipe, before_choice) = open_shop_prompt();
    let after_choice = pipe.run("choose 3;show");
    pipe.run("undo");
    for input in ["move right", "slide right", "tick", "click 1", "act cheat", "choose 2", "choose 0", "choose 999"] {
        assert_eq!(pipe.run(input), before_choice, "{input}");
    }
    assert_eq!(pipe.run("redo;choose 1"), after_choice);
}

#[test]
fn invalid_prompt_fails_the_turn() {
    for (prompt, expected_message) in [
        ("{ choices = { { label = 'a' } } }", "`title`"),
        ("{ title = 't', choices = {} }", "0 choices"),
        ("{ title = 't', choices = { { lable = 'a' } } }", "did you mean `label`"),
        ("{ title = 't', choices = { { label = 'a', enabled = false } } }", "no choice that is enabled"),
    ] {
        let mut pipe = PipeProcess::with_mod(&format!(
            "return {{ prompt = function(game) return game.moves > 0 and {prompt} end }}"
        ));
        pipe.run_on_board("2 2 . .", "show");
        let response = pipe.send("move left");
        assert_contains_all(&response["error"], &["test.lua:1: ", expected_message]);
        assert_eq!(response["moves"], 0);
    }
}

#[test]
fn profile_carries_over_to_a_new_game() {
    assert_eq!(PipeProcess::with_mod(SHOP).run("new;new 5")["profile"], json!({ "games": 3 }));
}

#[test]
fn undo_restores_the_profile() {
    assert_eq!(PipeProcess::with_mod(SHOP).run("new;new 5;undo")["profile"], json!({ "games": 2 }));
}

#[test]
fn board_command_starts_from_the_current_profile() {
    let mut pipe = PipeProcess::with_mod(SHOP);
    pipe.run("new;new 5;undo");
    assert_eq!(pipe.run_on_board("2 . . .", "show")["profile"], json!({ "games": 3 }));
}

/// Starts a game that the next move loses, with `body` as its `finish` hook.
fn start_game_with_finish_hook(body: &str) -> PipeProcess {
    let mut pipe = PipeProcess::with_mod(&format!(
        "return {{ lose = function(game) return game.moves > 0 end, finish = function(game) {body} end }}"
    ));
    pipe.run_on_board("2 2 . .", "show");
    pipe
}

#[test]
fn finish_runs_once_per_game() {
    let mut pipe = start_game_with_finish_hook("game.profile.total = (game.profile.total or 0) + game.score");
    assert_eq!(pipe.run("move left;move right;new")["profile"], json!({ "total": 4 }));
}

#[test]
fn finish_can_change_only_the_profile() {
    for body in ["game.state.x = 1", "game.score = 1", "game:set(1, 2)", "game:effect({})"] {
        let response = start_game_with_finish_hook(body).send("move left");
        assert_contains_all(&response["error"], &["may change only `game.profile`"]);
    }
}

fn run_set_board(board: &str) -> Value {
    run_in_click("2 4 8 16/32 . . .", &format!("game:set_board({board})"))
}

#[test]
fn tiles_keep_their_coordinates_on_a_new_grid() {
    assert_eq!(run_set_board("{ map = '.#./...' }")["board"], "2 # 8/32 . .");
}

#[test]
fn tiles_keep_their_cell_numbers_on_a_new_free_layout() {
    let board = "{ cells = { { x = 0, y = 0 }, { x = 1, y = 0 }, { x = 2, y = 0 }, { x = 0, y = 1 }, { x = 1, y = 1 } }, directions = {
        { name = 'down', lines = {} }, { name = 'up', lines = {} }, { name = 'right', lines = {} }, { name = 'left', lines = { { 1, 2 } } } } }";
    assert_eq!(run_set_board(board)["board"], "2 4 8 16 32");
}

#[test]
fn setting_the_current_grid_changes_nothing() {
    assert_eq!(run_set_board("game.board")["changed"], false);
}

#[test]
fn setting_the_current_free_layout_changes_nothing() {
    let code = "return { click = function(game) game:set_board(game.board) end }";
    let mut pipe =
        PipeProcess::in_directory(TestDirectory::with_files(&[("mods/test.lua", code)]), "--mod hex --mod test");
    assert_eq!(pipe.run("click 1")["changed"], false);
}

#[test]
fn new_board_must_keep_the_directions() {
    let response = run_set_board("{ width = 2, height = 2, directions = { 'left' } }");
    assert_contains_all(&response["error"], &["keep the game's directions"]);
}

/// Plays a move whose `after_move` hook resizes the board to 5x2.
fn play_resizing_move() -> PipeProcess {
    let mut pipe = PipeProcess::with_mod(
        "return { after_move = function(game) game:set_board({ width = 5, height = 2 }) end, spawn = false,
           after_spawn = function(game, move)
             game.state = { move_lines = move.lines, second_line = game:lines('left')[2], width = game.board.width } end }",
    );
    pipe.run_on_board(". . . ./. . . 2", "move left");
    pipe
}

#[test]
fn move_table_keeps_the_cell_numbers_of_the_old_board() {
    let expected = json!({ "move_lines": [[5, 6, 7, 8]], "second_line": [6, 7, 8, 9, 10], "width": 5 });
    assert_eq!(play_resizing_move().run("show")["state"], expected);
}

#[test]
fn play_continues_on_the_new_board() {
    let mut pipe = play_resizing_move();
    assert_eq!(pipe.run("move right")["board"], ". . . . ./. . . . 2");
    assert_contains_all(&pipe.send("click 11")["error"], &["no cell 11"]);
}

#[test]
fn undo_restores_the_old_board() {
    assert_eq!(play_resizing_move().run("move right;undo;undo")["board"], pad_board(". . . ./. . . 2"));
}

/// Merges only to the right, scores the number of the merge's cell, and fixes the tile in cell 6.
const SLIDING_MOD: &str = "return { spawn = false, allow = function(game) return game.sliding == nil end,
    merge = function(a, b, game) return game.sliding.direction == 'right' and a + b, game.sliding.cell end,
    fixed = function(_, game) return game.sliding.cell == 6 end,
    after_move = function(game, move) game.state = { points = move.points, cells = move.merges[1].cells, sliding = game.sliding } end }";

#[test]
fn sliding_field_gives_the_current_cell() {
    let response = PipeProcess::with_mod(SLIDING_MOD).run_on_board("2 . 4 ./. 8 . .", "move right");
    assert_eq!(response["board"], pad_board(". . . 6/. 8 . ."));
    assert_eq!(response["state"], json!({ "points": 4, "cells": [3, 1] }));
}

#[test]
fn sliding_field_gives_the_current_direction() {
    let mut pipe = PipeProcess::with_mod(SLIDING_MOD);
    pipe.run_on_board("2 . 4 .", "move right");
    assert_eq!(pipe.run_on_board("2 4 . .", "slide left")["changed"], false);
}

/// Allows no move. Each tile is a target, listed twice, and a click removes it.
const TARGETS_MOD: &str = "return { allow = function() return false end, click = function(game, cell) game:set(cell, nil) end,
    targets = function(game) local all = {} for cell in game:tiles() do all = { cell, cell, unpack(all) } end return all end }";

#[test]
fn targets_are_normalized_to_a_sorted_set() {
    assert_eq!(PipeProcess::with_mod(TARGETS_MOD).run_on_board("2 . 4 .", "click 2")["targets"], json!([1, 3]));
}

#[test]
fn game_without_moves_ends_when_no_target_remains() {
    let response = PipeProcess::with_mod(TARGETS_MOD).run_on_board("2 . 4 .", "click 2;click 3;click 1");
    assert_eq!(response["over"], true);
    assert_eq!(response["targets"], json!([]));
}

#[test]
fn target_outside_the_board_is_an_error() {
    let response = PipeProcess::with_mod("return { targets = function() return { 17 } end }").send("show");
    assert_contains_all(&response["error"], &["no cell 17"]);
}

#[test]
fn move_tile_methods_rearrange_the_board() {
    for (body, board) in [
        ("game:move_tile(1, 2)", ". 2 8 ."),
        ("game:move_tile(1, 4) game:move_tile(2, 4, 'x')", ". . 8 x"),
        ("game:move_tile(1, 1) game:move_tile(2, 2, 16)", "2 16 8 ."),
        ("game:move_tiles({ { 1, 2 }, { 2, 3 }, { from = 3, to = 1, result = 9 } })", "9 2 4 ."),
    ] {
        assert_eq!(run_in_click("2 4 8 .", body)["board"], pad_board(board), "{body}");
    }
}

#[test]
fn moving_from_an_empty_cell_is_an_error() {
    assert_contains_all(&run_in_click("2 4 8 .", "game:move_tile(4, 1)")["error"], &["cell 4 has no tile"]);
}

#[test]
fn effects_are_reported_without_a_change() {
    let response = run_in_click(
        "2 . . .",
        "game:effect{ cell = 2, text = 5, burst = false, color = 'accent', sound = 'win' } game:effect{}",
    );
    let effects = json!([{ "cell": 2, "text": 5, "color": "accent", "burst": false, "sound": "win" }, {}]);
    assert_eq!(response["effects"], effects);
    assert_eq!(response["changed"], false);
}

#[test]
fn effects_per_turn_are_limited() {
    assert_eq!(
        run_in_click("2 . . .", "for _ = 1, 300 do game:effect{} end")["effects"].as_array().unwrap().len(),
        256
    );
}

#[test]
fn invalid_effect_fails_the_turn() {
    for (field, expected_message) in [
        ("txet = 1", "`text`"),
        ("color = 'gren'", "`green`"),
        ("sound = 'x.wav'", "x.wav"),
        ("shake = 1", "true or false"),
    ] {
        let response = run_in_click("2 . . .", &format!("game:effect{{}} game:effect{{ {field} }}"));
        assert_contains_all(&response["error"], &[expected_message]);
        assert_eq!(response["effects"], json!([]));
    }
}

fn get_best_input(code: &str) -> Value {
    PipeProcess::with_mod(code).run_on_board("2 . . ./. . . 4", "hint")["best"].clone()
}

#[test]
fn hint_finds_a_winning_click() {
    let code = "return { click = function(game, cell) if cell == 7 then game:set(1, 2048) end end }";
    assert_eq!(get_best_input(code), "click 7");
}

#[test]
fn hint_finds_a_winning_tick() {
    assert_eq!(get_best_input("return { tick = function(game) game:set(2, 2048) end }"), "tick");
}

#[test]
fn hint_maximizes_the_rate_hook() {
    let code = "return { spawn = false, rate = function(game) return game:get(13) and 1 or 0 end }";
    assert_eq!(get_best_input(code), "move down");
}

#[test]
fn hint_has_no_direction_during_a_prompt() {
    let (mut pipe, _) = open_shop_prompt();
    assert_eq!(pipe.run("hint")["hint"], Value::Null);
}

#[test]
fn hints_solve_every_puzzle_at_par() {
    let mut pipe = PipeProcess::new("--mod puzzles");
    let mut response = pipe.run("hint");
    for _ in 0..400 {
        if response["won"] == false {
            response = pipe.run(&format!("{};hint", response["best"].as_str().unwrap()));
        }
    }
    assert_eq!(response["won"], true);
    assert_eq!(response["score"], 90);
}

#[test]
fn board_command_uses_the_layout_from_one_start_call() {
    let directory =
        TestDirectory::with_mod("return { start = function(game) print('start') game:set_board({ map = '.#.' }) end }");
    let output = directory.run_with_stdin(&["pipe"], "board 2 # 4\n");
    assert_contains_all(&output.stdout, &[r#""board":"2 # 4""#]);
    assert_eq!(output.stderr, "start\nstart\n");
}

#[test]
fn infinite_loop_of_host_calls_is_stopped() {
    for call in [
        "game:set_board({ width = 32 - n % 2, height = 32 })",
        "game:move_tiles({ { 1, 2 }, { 2, 1 } })",
        "game:effect({ text = string.rep('x', 5000) })",
        "local _ = game.board",
    ] {
        assert_contains_all(
            &run_in_click("2 4 . .", &format!("for n = 1, math.huge do {call} end"))["error"],
            &["ran too long"],
        );
    }
}

#[test]
fn function_in_the_profile_is_an_error() {
    assert_contains_all(&run_in_click("2 . . .", "game.profile.f = print")["error"], &["game.profile.f"]);
}
