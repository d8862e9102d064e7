//! The profile belongs to the player and the game mod. Only undo within one game lowers it.

use std::fs;

use lua2048::app::Event;
use lua2048::model::LaunchOptions;
use lua2048::settings::Overrides;
use serde_json::{Value, json};

use crate::support::*;

/// The solutions of the first levels of `puzzles`, each at par.
const SOLUTIONS: [&str; 5] = ["left", "up left", "right up left", "down right up left", "down left down left up"];
/// Each `c` earns a coin, and each `x` spends two.
const COINS: &str = "return { modifier = false, actions = {
    { name = 'earn', key = 'c', run = function(game) game.profile.coins = (game.profile.coins or 0) + 1 end },
    { name = 'spend', key = 'x', run = function(game) game.profile.coins = (game.profile.coins or 0) - 2 end } } }";
/// Each move earns a coin.
const COIN_PER_MOVE: &str =
    "return { after_move = function(game) game.profile.coins = (game.profile.coins or 0) + 1 end }";
/// An update of [`COINS`] that keeps the coins in a table, and adds one at each start.
const WALLET: &str = "return { modifier = false, start = function(game)
    base.start(game) game.profile.coins = game.profile.coins or { gold = 0 } game.profile.coins.gold += 1 end }";

fn create_puzzles_directory() -> TestDirectory {
    TestDirectory::with_config("mods = 'puzzles'")
}

/// Solves the open level and opens the next, `level_count` times.
fn solve_levels(window: &mut TestApp, level_count: usize) -> &mut TestApp {
    for _ in 0..level_count {
        let level = window.position().state.to_json()["level"].as_u64().unwrap();
        window.press(SOLUTIONS[level as usize - 1]).press("1");
    }
    window
}

fn get_profile(window: &TestApp) -> Value {
    window.position().profile.to_json()
}

fn count_stars(window: &TestApp) -> u64 {
    get_profile(window)["stars"].as_array().map_or(0, |stars| stars.iter().filter_map(Value::as_u64).sum())
}

#[test]
fn stars_earned_after_try_from_here_survive_a_restart() {
    let directory = create_puzzles_directory();
    let mut window = directory.open_app();
    solve_levels(&mut window, 2).press("ctrl+r left left").click("Try from here").press("n");
    solve_levels(&mut window, 2);
    drop(window);
    assert_eq!(count_stars(&directory.open_app()), 12);
}

#[test]
fn stars_earned_with_a_seed_survive_a_restart() {
    let directory = create_puzzles_directory();
    solve_levels(&mut directory.open_app(), 1);
    solve_levels(&mut directory.open_with_seed(1), 2);
    assert_eq!(count_stars(&directory.open_app()), 9);
}

#[test]
fn a_resumed_game_shows_the_stars_earned_elsewhere_as_its_score() {
    let directory = create_puzzles_directory();
    solve_levels(&mut directory.open_app(), 1);
    solve_levels(&mut directory.open_with_seed(1), 2);
    assert_eq!(directory.open_app().position().score.get(), 9.0);
}

#[test]
fn a_window_loads_the_stars_of_another_when_it_gets_the_focus() {
    let directory = create_puzzles_directory();
    let mut first = directory.open_app();
    solve_levels(&mut directory.open_app(), 3);
    first.send(Event::FocusChanged(true));
    assert_eq!(count_stars(&first), 9);
}

#[test]
fn a_stale_window_does_not_overwrite_the_stars_of_another() {
    let directory = create_puzzles_directory();
    let mut first = directory.open_app();
    solve_levels(&mut directory.open_app(), 3);
    solve_levels(&mut first, 1);
    drop(first);
    assert_eq!(count_stars(&directory.open_app()), 9);
}

#[test]
fn continuing_an_older_game_keeps_the_profile() {
    let directory = TestDirectory::with_mod(COINS);
    let mut window = directory.open_app();
    window.resize([540, 1400]).press("c n c c n t");
    let oldest_button =
        window.app.tree().nodes.iter().rfind(|layout_node| layout_node.node.label == "Continue").unwrap().rect.center();
    window.drag(oldest_button, oldest_button);
    assert_eq!(window.statistics().games.iter().position(|game| game.is_open), Some(0));
    assert_eq!(get_profile(&window), json!({ "coins": 3 }));
}

#[test]
fn undo_across_new_game_keeps_the_profile() {
    let directory = TestDirectory::with_mod(COINS);
    directory.open_app().press("c n");
    directory.open_with_seed(1).press("c c");
    assert_eq!(get_profile(directory.open_app().press("u u n")), json!({ "coins": 3 }));
}

#[test]
fn undo_within_a_game_reverts_what_it_earned() {
    let directory = TestDirectory::with_mod(COINS);
    directory.open_app().press("c c c u");
    assert_eq!(get_profile(directory.open_app().press("u n")), json!({ "coins": 1 }));
}

#[test]
fn undo_within_a_game_refunds_what_it_spent() {
    assert_eq!(get_profile(TestDirectory::with_mod(COINS).open_app().press("c c c x u n")), json!({ "coins": 3 }));
}

#[test]
fn redo_after_a_restart_restores_what_undo_reverted() {
    let directory = TestDirectory::with_mod(COINS);
    directory.open_app().press("c c c u u");
    assert_eq!(get_profile(directory.open_app().press("ctrl+y ctrl+y n")), json!({ "coins": 3 }));
}

#[test]
fn undo_removes_no_stars_in_puzzles() {
    let directory = create_puzzles_directory();
    let mut window = directory.open_app();
    solve_levels(&mut window, 2).press("u u");
    assert_eq!(window.position().state.to_json()["level"], 2);
    assert_eq!(window.position().score.get(), 6.0);
    assert_eq!(count_stars(window.press("n")), 6);
}

#[test]
fn changing_the_stack_key_keeps_the_stars() {
    let directory = create_puzzles_directory();
    solve_levels(&mut directory.open_app(), 2);
    for config in ["mods = 'puzzles'\nsize = '5x5'", "mods = ['puzzles', 'powerups']", "mods = ['puzzles', 'test']"] {
        directory.write("mods/test.lua", "return {}");
        directory.write("config.toml", config);
        assert_eq!(count_stars(&directory.open_app()), 6, "{config}");
    }
}

#[test]
fn an_update_that_moves_a_wall_keeps_the_profile() {
    let build_mod_with_map = |map: &str| COINS.replace("modifier = false", &format!("board = {{ map = '{map}' }}"));
    let directory = TestDirectory::with_mod(&build_mod_with_map("#../.../..."));
    directory.open_app().press("c c");
    directory.write("mods/test.lua", build_mod_with_map(".#./.../..."));
    assert_eq!(get_profile(&directory.open_app()), json!({ "coins": 2 }));
}

#[test]
fn installing_the_played_zip_keeps_its_game() {
    let directory = TestDirectory::new();
    let source = directory.write("../coins.lua", COINS);
    assert_eq!(directory.run(&["pack", source.to_str().unwrap()]).exit_code, 0);
    let zip = source.with_extension("zip").display().to_string();
    let overrides = Overrides { mods: Some(vec![zip.clone()]), ..Overrides::default() };
    let expected =
        TestApp::new(LaunchOptions { overrides, ..directory.launch_options() }).press("c left up c").position();
    assert_eq!(directory.run(&["install", &zip]).exit_code, 0);
    directory.write("config.toml", "mods = 'coins'");
    assert_eq!(directory.open_app().position(), expected);
}

fn run_autoplay(window: &mut TestApp) -> &mut TestApp {
    window.press("ctrl+p enter");
    (0..12).for_each(|_| _ = window.advance_ms(300));
    window
}

/// Lets autoplay solve some levels, and then restarts.
fn restart_after_autoplay(directory: &TestDirectory) -> TestApp {
    assert!(count_stars(run_autoplay(&mut directory.open_app())) > 0);
    directory.open_app()
}

#[test]
fn autoplay_earns_no_stars() {
    let directory = create_puzzles_directory();
    assert_eq!(count_stars(restart_after_autoplay(&directory).press("n")), 0);
}

#[test]
fn autoplay_sets_no_best_score() {
    let directory = create_puzzles_directory();
    let mut window = restart_after_autoplay(&directory);
    window.press("n backspace right");
    assert_eq!(window.best_score(), count_stars(&window) as f64);
}

#[test]
fn redoing_the_moves_of_autoplay_earns_nothing() {
    let directory = TestDirectory::with_mod(COIN_PER_MOVE);
    let mut window = directory.open_with_seed(1);
    run_autoplay(window.press("left up")).press("escape ctrl+u ctrl+y ctrl+y");
    assert_eq!(window.position().move_count, 4);
    assert_eq!(get_profile(window.press("n")), json!({ "coins": 2 }));
}

/// Returns a window whose game was synchronized with a newer profile partway, and then reached 12 stars.
fn play_synchronized_game(directory: &TestDirectory) -> TestApp {
    solve_levels(&mut directory.open_app(), 1);
    solve_levels(&mut directory.open_with_seed(1), 2);
    let mut window = directory.open_app();
    solve_levels(&mut window, 3);
    window
}

#[test]
fn the_replay_of_a_synchronized_game_verifies() {
    let directory = create_puzzles_directory();
    let path = play_synchronized_game(&directory).export_replay();
    assert_eq!(directory.run(&["replay", &path, "--verify"]).stdout, "Verified: score 12 in 10 moves\n");
}

#[test]
fn a_synchronized_game_stays_ranked() {
    let directory = create_puzzles_directory();
    let mut window = play_synchronized_game(&directory);
    directory
        .write("mods/classic.lua", read_project_file("mods/classic.lua") + "-- An edit that forces a verification.");
    assert_eq!(window.reload().best_score(), 12.0);
}

#[test]
fn new_game_offers_a_fresh_profile_after_an_incompatible_update() {
    let directory = TestDirectory::with_mod(COINS);
    let mut window = directory.open_app();
    window.press("c c");
    directory.write("mods/test.lua", WALLET);
    assert!(window.reload().press("n").find_rect("Start with fresh progress?").is_some());
    assert_eq!(get_profile(window.press("enter n")), json!({ "coins": { "gold": 2 } }));
    assert_eq!(window.error_text(), "");
}

#[test]
fn a_stack_with_no_saved_game_offers_a_fresh_profile_too() {
    let directory = TestDirectory::with_mod(COINS);
    directory.open_app().press("c c");
    directory.write("mods/test.lua", WALLET);
    directory.write("config.toml", "mods = 'test'\nsize = 5");
    let mut window = directory.open_app();
    assert_contains_all(window.error_text(), &["New Game offers a fresh start"]);
    assert_eq!(get_profile(window.press("n enter")), json!({ "coins": { "gold": 1 } }));
}

#[test]
fn a_replaced_profile_can_be_restored() {
    let directory = TestDirectory::with_mod(COINS);
    directory.open_app().press("c c");
    directory.write("mods/test.lua", WALLET);
    directory.open_app().press("n enter");
    directory.write("mods/test.lua", COINS);
    assert_eq!(get_profile(directory.open_app().press("t").click("Restore")), json!({ "coins": 2 }));
}

#[test]
fn deleting_a_history_keeps_the_profile() {
    let directory = TestDirectory::with_mod(COINS);
    directory.open_app().press("c c t").click("Delete all").click("Delete");
    assert_eq!(get_profile(&directory.open_app()), json!({ "coins": 2 }));
}

#[test]
fn progress_made_under_a_lock_survives_exit() {
    let directory = TestDirectory::with_mod(COINS);
    let mut window = directory.open_app();
    let lock = directory.lock_database();
    window.press("c c");
    drop((window, lock));
    assert_eq!(get_profile(&directory.open_with_seed(1)), json!({ "coins": 2 }));
}

#[test]
fn progress_made_under_a_lock_without_a_move_survives_exit() {
    let directory = TestDirectory::with_mod(WALLET);
    let mut window = directory.open_app();
    let lock = directory.lock_database();
    assert_eq!(get_profile(window.press("n")), json!({ "coins": { "gold": 2 } }));
    drop((window, lock));
    assert_eq!(get_profile(&directory.open_app()), json!({ "coins": { "gold": 2 } }));
}

#[cfg(unix)]
#[test]
fn the_profile_is_saved_again_if_the_database_is_deleted_during_a_game() {
    let directory = TestDirectory::with_mod(COINS);
    let mut window = directory.open_app();
    window.press("c c");
    fs::remove_dir_all(directory.data_directory()).unwrap();
    window.press("left up");
    drop(window);
    assert_eq!(get_profile(&directory.open_with_seed(1)), json!({ "coins": 2 }));
}

/// The fixture has 6 stars in the saved game, 15 in one with a seed, and 3 on another size.
#[test]
fn migration_gives_the_furthest_profile() {
    let directory = TestDirectory::from_release_0e3bba4("mods = 'puzzles'");
    assert_eq!(count_stars(&directory.open_app()), 15);
}

#[test]
fn migration_keeps_the_games_with_other_profiles() {
    let directory = TestDirectory::from_release_0e3bba4("mods = 'puzzles'");
    assert_eq!(directory.open_app().app.model().services.store.read_records(|_| true).len(), 5);
}
