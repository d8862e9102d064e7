//! Best scores and saved games while their mods are edited.

use std::fs;

use crate::support::*;

const CLASSIC_PATH: &str = "mods/classic.lua";

/// Shadows the bundled `classic` with a copy in which `old` is replaced by `new`.
fn edit_classic(directory: &TestDirectory, old: &str, new: &str) {
    let code = read_project_file(CLASSIC_PATH);
    assert_contains_all(&code, &[old]);
    directory.write(CLASSIC_PATH, code.replace(old, new));
}

fn build_mod(start: &str, after_move: &str) -> String {
    format!(
        "return {{ start = function(game) base.start(game) {start} end, after_move = function(game) {after_move} end }}"
    )
}

#[test]
fn a_game_stays_ranked_after_a_color_changes() {
    let directory = TestDirectory::new();
    let mut window = directory.open_with_seed(1);
    window.press(EIGHT_MOVES);
    edit_classic(&directory, "eee4da", "123456");
    let score = window.reload().press(EIGHT_MOVES).position().score.get();
    assert_eq!(window.best_score(), score);
}

#[test]
fn an_undone_best_score_survives_a_color_change() {
    let directory = TestDirectory::new();
    let expected =
        directory.open_with_seed(1).press(EIGHT_MOVES).press(EIGHT_MOVES).press("u u u u u u u u right n").best_score();
    edit_classic(&directory, "eee4da", "123456");
    let mut window = directory.open_app();
    assert_eq!(window.best_score(), expected);
    assert_eq!(window.press("t").statistics().ranked_totals.game_count, 1);
}

/// Plays a game whose scoring changes partway. Returns the window and the best score before that change.
fn play_with_mixed_rules(directory: &TestDirectory) -> (TestApp, f64) {
    let mut window = directory.open_with_seed(1);
    let best_score = window.press(EIGHT_MOVES).press(EIGHT_MOVES).position().score.get();
    edit_classic(directory, "return a + b", "return a + b, 1000");
    assert!(window.reload().press(EIGHT_MOVES).position().score.get() > 1000.0);
    (window, best_score)
}

#[test]
fn moves_after_a_rule_change_set_no_best_score() {
    let directory = TestDirectory::new();
    let (mut window, expected) = play_with_mixed_rules(&directory);
    assert_eq!(window.best_score(), expected);
    fs::remove_file(directory.path(CLASSIC_PATH)).unwrap();
    assert_eq!(window.reload().best_score(), expected);
}

#[test]
fn a_game_with_mixed_rules_cannot_be_exported() {
    let directory = TestDirectory::new();
    let (mut window, _) = play_with_mixed_rules(&directory);
    assert_contains_all(window.press("ctrl+e").error_text(), &["the rules have changed"]);
}

#[test]
fn the_best_score_follows_the_current_rules() {
    let directory = TestDirectory::new();
    let mut window = directory.open_with_seed(1);
    let original_best = window.press(EIGHT_MOVES).best_score();
    edit_classic(&directory, "and 2 or 4", "and 4096 or 4096");
    let edited_best = window.reload().press("n").press(EIGHT_MOVES).best_score();
    assert!(edited_best > 8000.0);

    fs::remove_file(directory.path(CLASSIC_PATH)).unwrap();
    assert_eq!(window.reload().best_score(), original_best);
    drop(window);
    let mut window = directory.open_app();
    let totals = window.press("t").statistics().ranked_totals;
    assert_eq!(window.best_score(), original_best);
    assert_eq!(totals.game_count, 1);
    assert_eq!(totals.best_score, Some(original_best));

    edit_classic(&directory, "and 2 or 4", "and 4096 or 4096");
    assert_eq!(window.reload().best_score(), edited_best);
}

#[test]
fn a_key_added_to_start_is_in_every_earlier_step_after_a_restart() {
    let directory = TestDirectory::with_mod(&build_mod("game.state.shop = { open = true }", ""));
    let mut window = directory.open_with_seed(1);
    window.press("left up right");
    let start = "game.state.shop = { open = true, coins = 5 } game.state.lives = 3";
    directory.write("mods/test.lua", build_mod(start, "game.state.lives += game.state.shop.coins"));
    window.reload().press("down");
    drop(window);
    let mut window = directory.open_app();
    assert_eq!(window.press("u u u").state_json(), r#"{"lives":3,"shop":{"coins":5,"open":true}}"#);
    assert_eq!(window.press("up").position().move_count, 2);
    assert_eq!(window.error_text(), "");
}

#[test]
fn an_added_key_that_the_mod_has_cleared_stays_cleared() {
    let directory = TestDirectory::with_mod(&build_mod("", ""));
    let mut window = directory.open_with_seed(1);
    window.press("left up");
    directory.write("mods/test.lua", build_mod("game.state.gift = 1", "game.state.gift = nil"));
    assert_eq!(window.reload().state_json(), r#"{"gift":1}"#);
    assert_eq!(window.press("right down u").state_json(), "{}");
    drop(window);
    assert_eq!(directory.open_app().press("ctrl+y u").state_json(), "{}");
}

#[test]
fn an_override_that_becomes_the_default_keeps_the_game() {
    let build_code = |default: u32| format!("option('n', {default}) return {{}}");
    let directory = TestDirectory::with_config("mods = 'test'\n[options.test]\nn = 2\n");
    directory.write("mods/test.lua", build_code(1));
    let mut window = directory.open_app();
    let expected = window.press(EIGHT_MOVES).position();
    directory.write("mods/test.lua", build_code(2));
    assert_eq!(window.reload().position(), expected);
    assert_eq!(window.click("Mods").click("Options").click("Reset n").position(), expected);
    let config = directory.read("config.toml");
    assert!(!config.contains("n ="), "{config}");
}
