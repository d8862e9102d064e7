//! Games that were played before their rules changed.

use lua2048::store::{GameRecord, Statistics, Verification};

use crate::support::*;

const TEN_MOVES: &str = "left up right down left up right down left up";

/// The rules differ only from the seventh move on, so the start of a game is valid under all of them.
fn build_mod(bonus: u32, board: &str) -> String {
    format!("return {{ {board} after_move = function(game) if game.moves > 6 then game.score += {bonus} end end }}")
}

/// Plays two games under `old_code`, and reopens under `new_code`. Returns the scores, highest first.
fn play_and_update(directory: &TestDirectory, old_code: &str, new_code: &str) -> (TestApp, [f64; 2]) {
    directory.write("mods/test.lua", old_code);
    let mut window = directory.open_with_seed(1);
    let first = window.press(TEN_MOVES).press(TEN_MOVES).position().score.get();
    let second = window.press("n").press(TEN_MOVES).position().score.get();
    window.press("n");
    drop(window);
    directory.write("mods/test.lua", new_code);
    (directory.open_app(), [first.max(second), first.min(second)])
}

/// Asserts that games played under `old_code` are listed, ranked and watchable under `new_code`.
fn assert_games_are_retained(old_code: &str, new_code: &str) {
    let directory = TestDirectory::with_mod("");
    let (mut window, [best_score, second]) = play_and_update(&directory, old_code, new_code);
    let summary = format!("2 games · 0 wins · best {best_score}");
    assert_contains_all(window.press("t").accessible_text(), &[&summary, "moves · earlier rules"]);
    assert_contains_all(
        window.click("Ten best").accessible_text(),
        &[&format!("1. {best_score} points"), &format!("2. {second} points")],
    );
    window.click("Watch").press("right shift+right shift+right shift+right");
    assert_eq!(window.position().score.get(), best_score);
    assert_eq!(window.error_text(), "");
}

#[test]
fn games_stay_listed_after_a_rule_changes() {
    assert_games_are_retained(&build_mod(10, ""), &build_mod(1, ""));
}

#[test]
fn games_stay_listed_after_the_default_of_an_option_changes() {
    let build_with_default =
        |bonus| build_mod(7, "").replace("return", &format!("local n = option('n', {bonus}) return")).replace('7', "n");
    assert_games_are_retained(&build_with_default(10), &build_with_default(1));
}

#[test]
fn games_stay_listed_after_a_wall_moves() {
    let build_with_map = |map| build_mod(10, &format!("board = {{ map = '{map}/..../..../....' }},"));
    assert_games_are_retained(&build_with_map("#..."), &build_with_map("...#"));
}

#[test]
fn games_stay_listed_after_the_default_size_changes() {
    let build_with_side = |side| build_mod(10, &format!("board = {{ width = {side}, height = {side} }},"));
    assert_games_are_retained(&build_with_side(4), &build_with_side(5));
}

#[test]
fn games_stay_listed_after_the_default_radius_of_hex_changes() {
    let hex = read_project_file("mods/hex.lua");
    assert_games_are_retained(&hex, &hex.replacen("option(\"radius\", 2", "option(\"radius\", 3", 1));
}

#[test]
fn the_valid_start_of_an_earlier_game_sets_no_best_score() {
    let directory = TestDirectory::with_mod("");
    assert_eq!(play_and_update(&directory, &build_mod(10, ""), &build_mod(1, "")).0.best_score(), 0.0);
}

#[test]
fn an_edit_in_mid_game_keeps_the_best_score_of_that_game() {
    let directory = TestDirectory::with_mod(&build_mod(10, ""));
    let mut window = directory.open_with_seed(1);
    let best_score = window.press(TEN_MOVES).best_score();
    directory.write("mods/test.lua", build_mod(1, ""));
    assert_eq!(window.reload().best_score(), best_score);
    assert_eq!(window.press(TEN_MOVES).best_score(), best_score);
    assert_contains_all(window.press("n t").accessible_text(), &[&format!("|best {best_score}|")]);
}

#[test]
fn a_second_update_keeps_the_best_score_under_the_first_rules() {
    let create_verification = |version: &str, valid_step_count, best_score| Verification {
        rules_version: version.to_owned(),
        valid_step_count,
        best_score,
    };
    // Under version 2, the player undid all but 3 steps of a game from version 1, and played on.
    let mut record = GameRecord {
        step_index: 49,
        step_count: 50,
        earlier_verification: Some(create_verification("1", 3, Some(5000.0))),
        verification: Some(create_verification("2", 50, Some(300.0))),
        ..GameRecord::default()
    };
    record.set_verification(create_verification("3", 3, None));
    let groups = Statistics::from_records(vec![record], "3").earlier_rules;
    let mut best_scores: Vec<_> = groups.iter().filter_map(|group| group.totals.best_score).collect();
    best_scores.sort_by(f64::total_cmp);
    assert_eq!(best_scores, [300.0, 5000.0]);
}

#[test]
fn an_earlier_game_cannot_be_reviewed() {
    let directory = TestDirectory::with_mod("");
    let (mut window, _) = play_and_update(&directory, &build_mod(10, ""), &build_mod(1, ""));
    assert_contains_all(
        window.press("t").click("Watch").press("v").error_text(),
        &["the rules have changed since it began"],
    );
}

#[test]
fn the_picker_shows_the_best_score_under_earlier_rules() {
    let directory = TestDirectory::with_mod("");
    let (mut window, [best_score, _]) = play_and_update(&directory, &build_mod(10, ""), &build_mod(1, ""));
    assert!(window.press("m").find_rect(&format!("Earlier best {best_score}")).is_some());
}

/// In the fixture, that release had already replaced the game's best score of 92 with an incorrect 16.
#[test]
fn migration_recovers_the_best_score_under_earlier_rules() {
    let directory = TestDirectory::from_release_0e3bba4("mods = 'bonus'");
    let mut window = directory.open_app();
    assert_eq!(window.best_score(), 0.0);
    assert_contains_all(window.press("t").accessible_text(), &["1 game · 0 wins · best 92"]);
}

#[test]
fn toggling_a_modifier_restores_the_order_that_has_the_records() {
    let directory = TestDirectory::with_config("mods = ['rocks', 'double']");
    let mut window = directory.open_with_seed(1);
    let best_score = window.press(TEN_MOVES).best_score();
    window.press("m").click("Modifiers").click("Rocks").click("Rocks").press("escape");
    assert!(best_score > 0.0);
    assert_eq!(window.best_score(), best_score);
}

#[test]
fn the_best_tile_of_town_is_its_highest_building() {
    let directory = TestDirectory::with_config("mods = 'town'");
    let board = format!("hut . bush . hut ./grass . tree . bush .{}", "/. . . . . .".repeat(4));
    let window = TestApp::new(lua2048::model::LaunchOptions { board: Some(board), ..directory.launch_options() });
    assert_eq!(window.app.model().game.as_ref().unwrap().session().record().best_tile, "hut");
}

#[test]
fn tiles_with_no_order_have_no_best_tile() {
    let directory = TestDirectory::with_mod(
        "return { merge = false, spawn = function() return math.random(2) == 1 and 'leaf' or 'twig' end }",
    );
    assert_contains_all(directory.open_with_seed(1).press(TEN_MOVES).press("t").accessible_text(), &["Best tile: –"]);
}
