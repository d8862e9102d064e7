//! The Lua console and its text input.

use lua2048::app::Event;
use lua2048::model::PlatformRequest;

use super::checks::*;
use crate::support::*;

fn open_console(directory: &TestDirectory) -> TestApp {
    let mut ui = directory.open_app();
    ui.press("f12");
    ui
}

/// Opens the console in a game that has a best score, after a line that only reads the game.
fn open_console_after_query(directory: &TestDirectory) -> (TestApp, f64) {
    let mut ui = directory.open_with_seed(1);
    let best_score = ui.press("left up right down left up").best_score();
    ui.press("f12").type_line("game:max()");
    ui.press("right down");
    (ui, best_score)
}

#[test]
fn read_only_line_keeps_the_game_ranked() {
    let directory = TestDirectory::new();
    let (ui, earlier_best_score) = open_console_after_query(&directory);
    assert!(ui.best_score() > earlier_best_score);
}

#[test]
fn endless_loop_leaves_the_position_unchanged() {
    let directory = TestDirectory::new();
    let mut ui = open_console(&directory);
    let before = ui.position();
    ui.type_line("while true do end");
    assert_eq!(ui.position(), before);
}

#[test]
fn edit_is_an_undoable_step_that_sets_no_best_score() {
    let directory = TestDirectory::new();
    let (mut ui, _) = open_console_after_query(&directory);
    let before = ui.position();
    ui.type_line("goal = 2048");
    ui.type_line("game:set(1, goal) game.score = 1e6");
    assert!(ui.position().is_won);
    assert_eq!(ui.best_score(), before.score.get());
    assert_eq!(ui.press("ctrl+z").position(), before);
}

#[test]
fn tab_completes_a_name() {
    let directory = TestDirectory::new();
    let mut ui = open_console(&directory);
    ui.send(Event::Text("game.sc".into()));
    ui.press("tab").type_line(" = 64");
    assert_eq!(ui.position().score.get(), 64.0);
}

#[test]
fn line_can_require_a_module_of_the_mod() {
    let directory = TestDirectory::with_files(&[
        ("config.toml", "mods = 'test'"),
        ("mods/test/odds.lua", "return { lucky = 64 }"),
        ("mods/test/init.lua", "return { start = function(game) game:place(2, 2) end }"),
    ]);
    let mut ui = open_console(&directory);
    ui.type_line("game.score = require('odds').lucky");
    assert_eq!(ui.position().score.get(), 64.0);
}

#[test]
fn line_can_be_a_pipe_command() {
    let directory = TestDirectory::with_mod("return { start = function(game) game:place(2, 2) end }");
    let mut ui = open_console(&directory);
    ui.type_line("slide left");
    assert_eq!(ui.board(), pad_board("2 . . ."));
}

#[test]
fn inspector_lists_all_of_a_large_state() {
    let directory = TestDirectory::with_mod(
        "return { start = function(game) game:place(2, 2) game.state.deck = table.create(900, 7) end }",
    );
    assert_has_node(&mut open_console(&directory), "  [900] = 7");
}

/// Types `game.score = 123` with a pasted line break and a correction, and selects `12` with the keyboard.
fn type_and_select_digits(ui: &mut TestApp) {
    ui.send(Event::Text("game.score = 13\r\n".into()));
    ui.press("end backspace 2 3 left shift+left shift+left");
}

#[test]
fn clipboard_shortcuts_send_platform_requests() {
    let directory = TestDirectory::new();
    let mut ui = open_console(&directory);
    type_and_select_digits(&mut ui);
    ui.press("ctrl+c ctrl+v");
    assert_eq!(ui.app.take_output().requests, [PlatformRequest::CopyText("12".into()), PlatformRequest::PasteText]);
}

#[test]
fn input_method_commits_text_over_the_selection() {
    let directory = TestDirectory::new();
    let mut ui = open_console(&directory);
    type_and_select_digits(&mut ui);
    ui.send(Event::Text("45".into()));
    ui.send(Event::Preedit("ろく".into()));
    ui.send(Event::Preedit(String::new()));
    ui.send(Event::Text("6".into()));
    assert_eq!(ui.press("enter").position().score.get(), 4563.0);
}

#[test]
fn pointer_selects_a_recalled_line() {
    let directory = TestDirectory::new();
    let mut ui = open_console(&directory);
    ui.type_line("game.score = 4563");
    let input = ui.press("ctrl+up").find_rect("Console").unwrap();
    let y = input.center()[1];
    ui.drag([input.x as f32 + 2.0, y], [input.right() as f32 - 2.0, y]);
    assert_eq!(ui.press("ctrl+x").app.take_output().requests, [PlatformRequest::CopyText("game.score = 4563".into())]);
}
