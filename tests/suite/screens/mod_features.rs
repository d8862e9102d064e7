//! Prompts, changing boards, profiles and floors on the game screen.

use std::fs;

use lua2048::app::Event;
use serde_json::json;

use super::checks::*;
use crate::lua_api_v2::SHOP;
use crate::support::*;

/// Plays the saved game of [`SHOP`] until its prompt is shown.
fn open_at_prompt(directory: &TestDirectory) -> TestApp {
    let mut ui = directory.open_app();
    while ui.position().score.get() == 0.0 {
        ui.press("left up right down");
    }
    ui.advance_ms(900);
    ui
}

/// Returns the number of the last choice, which [`SHOP`] stores in the profile.
fn get_last_choice(ui: &TestApp) -> serde_json::Value {
    ui.position().profile.to_json()["last"][0].clone()
}

#[test]
fn prompt_is_shown_below_the_board() {
    let directory = TestDirectory::with_mod(SHOP);
    let mut ui = open_at_prompt(&directory);
    assert!(ui.find_rect("Board").unwrap().bottom() <= ui.find_rect("Shop").unwrap().y);
}

#[test]
fn prompt_pauses_the_clock() {
    let directory = TestDirectory::with_mod(SHOP);
    let mut ui = open_at_prompt(&directory);
    let position = ui.position();
    ui.advance_ms(60_000);
    assert_eq!(ui.position(), position);
}

#[test]
fn choice_is_selected_by_pointer() {
    let directory = TestDirectory::with_mod(SHOP);
    assert_eq!(get_last_choice(open_at_prompt(&directory).click("Nothing")), 3);
}

#[test]
fn choice_is_selected_by_keyboard() {
    for (keys, expected_choice) in [("right enter", 3), ("enter", 1), ("2 3", 3)] {
        let directory = TestDirectory::with_mod(SHOP);
        assert_eq!(get_last_choice(open_at_prompt(&directory).press(keys)), expected_choice, "{keys}");
    }
}

#[test]
fn arrow_keys_stay_among_the_choices() {
    let directory = TestDirectory::with_mod(
        "return { prompt = function(game) return game.score == 0 and { title = '?', choices = { { label = 'a' } } } end,
           choose = function(game) game.score = 5 end }",
    );
    assert_eq!(directory.open_app().press("up up right enter").position().score.get(), 5.0);
}

/// Opens a second game at its prompt, so that it has started with a non-empty profile. Choice 1 enlarges the board.
fn open_second_game_at_prompt(directory: &TestDirectory) -> TestApp {
    open_at_prompt(directory).press("3 n");
    open_at_prompt(directory)
}

#[test]
fn board_change_is_undoable_after_a_restart() {
    let directory = TestDirectory::with_mod(SHOP);
    let mut ui = open_second_game_at_prompt(&directory);
    let before = ui.position();
    let after = ui.press("1").position();
    assert_eq!(after.cells.cell_count(), 20);
    (0..40).for_each(|_| _ = ui.advance_ms(16));
    drop(ui);
    let mut ui = directory.open_app();
    assert_eq!(ui.position(), after);
    assert_eq!(ui.press("u").position(), before);
    assert_eq!(ui.press("ctrl+y").position(), after);
}

#[test]
fn replay_reproduces_a_board_change_with_its_profile() {
    let directory = TestDirectory::with_mod(SHOP);
    let final_position = open_second_game_at_prompt(&directory).press("1").position();
    let mut ui = directory.open_app();
    let path = ui.press("ctrl+e").notice_text().split(" as ").nth(1).unwrap().to_owned();
    assert_contains_all(fs::read_to_string(&path).unwrap(), &["format = 2", "profile = "]);
    ui.send(Event::FileDropped(path.into()));
    assert_eq!(ui.press("shift+right shift+right shift+right").position(), final_position);
}

#[test]
fn seeded_game_shares_the_profile_of_the_saved_game() {
    let directory = TestDirectory::with_mod(SHOP);
    open_at_prompt(&directory).press("n n");
    assert_eq!(directory.open_with_seed(1).press("left up n n n").position().profile.to_json(), json!({ "games": 7 }));
    assert_eq!(directory.open_app().press("n").position().profile.to_json(), json!({ "games": 8 }));
}

#[test]
fn floor_is_visible_around_a_tile() {
    const NAVY: &str = "000080";
    let directory =
        TestDirectory::with_mod("return { floor = function(_, cell) return cell < 3 and { fill = 'navy' } end }");
    let mut ui = directory.open_with_board("2 . . .");
    let occupied_cell = ui.get_cell_rect(1);
    let empty_cell = ui.get_cell_rect(2);
    assert_eq!(ui.get_pixel_hex(occupied_cell.x - 3, occupied_cell.y + 50), NAVY, "beside the tile");
    assert_eq!(ui.get_pixel_hex(empty_cell.x + 50, empty_cell.y + 50), NAVY, "in the empty cell");
}

#[test]
fn ring_can_use_a_theme_color() {
    const ERROR_COLOR: &str = "b3362b";
    let directory =
        TestDirectory::with_mod("return { palette = function() return { fill = 'white', ring = 'error' } end }");
    let mut ui = directory.open_with_board("2 . . .");
    let tile = ui.get_cell_rect(1);
    assert_eq!(ui.get_pixel_hex(tile.x + 2, tile.y + 50), ERROR_COLOR);
}

#[test]
fn status_is_shown_in_any_window_size() {
    let directory = TestDirectory::with_mod("return { status = function() return 'Go' end }");
    let mut ui = directory.open_app();
    for size in [DEFAULT_WINDOW_SIZE, [260, 300]] {
        assert_has_node(ui.resize(size), "Go");
    }
}

#[test]
fn failing_palette_falls_back_to_the_default_tile() {
    const DEFAULT_TILE_COLOR: &str = "eee4da";
    let directory = TestDirectory::with_mod("return { palette = function() return { fill = 'gren' } end }");
    let mut ui = directory.open_with_board("32 32 . .");
    assert_eq!(ui.press("left").get_tile_color_hex(1), DEFAULT_TILE_COLOR);
    assert_contains_all(ui.error_text(), &["test.lua:1: ", "did you mean `green`"]);
}
