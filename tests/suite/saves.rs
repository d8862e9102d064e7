//! Resuming games and their undo history, across restarts and between windows.

use lua2048::app::Event;
use lua2048::engine::Position;
use lua2048::model::LaunchOptions;
use lua2048::settings::Overrides;

use crate::support::*;

/// Plays eight moves, undoes two, and restarts. Returns the new window and the position after each move.
fn restart_after_undo(directory: &TestDirectory) -> (TestApp, Vec<Position>) {
    directory.write("config.toml", "mods = 'threes'");
    let mut window = directory.open_with_seed(1);
    let positions = EIGHT_MOVES.split(' ').map(|key| window.press(key).position()).collect();
    window.press("u u");
    drop(window);
    (directory.open_app(), positions)
}

#[test]
fn a_game_resumes_at_its_current_step() {
    let directory = TestDirectory::new();
    let (window, positions) = restart_after_undo(&directory);
    assert_eq!(window.position(), positions[5]);
}

#[test]
fn the_history_survives_a_restart() {
    let directory = TestDirectory::new();
    let (mut window, positions) = restart_after_undo(&directory);
    assert_eq!(window.press("ctrl+y ctrl+y ctrl+y").position(), positions[7]);
    assert_eq!(window.press("u u u ctrl+z").position(), positions[3]);
}

#[test]
fn repeating_an_undone_move_spawns_the_same_tile() {
    let directory = TestDirectory::new();
    let (mut window, positions) = restart_after_undo(&directory);
    assert_eq!(window.press("u u left").position(), positions[4]);
}

#[test]
fn undo_crosses_earlier_games_after_a_restart() {
    let directory = TestDirectory::new();
    let mut window = directory.open_with_board(". 8 16 32/64 128 256 8/8 16 32 64/64 128 256 8");
    let initial = window.position();
    let game_over = window.press("left").position();
    window.advance_ms(2000);
    let newest = window.click("Try again").press("n").position();
    drop(window);
    let mut window = directory.open_app();
    assert_eq!(window.position(), newest);
    assert_eq!(window.press("u u").position(), game_over);
    assert_eq!(window.press("u u u").position(), initial);
    assert_eq!(window.press("ctrl+y ctrl+y ctrl+y").position(), newest);
}

#[test]
fn redo_returns_to_a_new_game_after_a_restart() {
    let directory = TestDirectory::new();
    let mut window = directory.open_with_seed(1);
    let old_game = window.press(EIGHT_MOVES).position();
    let new_game = window.press("n").position();
    window.press("u");
    drop(window);
    let mut window = directory.open_app();
    assert_eq!(window.position(), old_game);
    assert_eq!(window.press("ctrl+y").position(), new_game);
}

#[test]
fn a_move_removes_the_redo_link_to_a_new_game() {
    let directory = TestDirectory::new();
    let mut window = directory.open_with_seed(1);
    let move_count = window.press(EIGHT_MOVES).position().move_count;
    assert_eq!(window.press("n u left ctrl+y").position().move_count, move_count + 1);
}

#[test]
fn a_blocked_move_preserves_redo_in_a_timed_game() {
    let directory = TestDirectory::with_config("mods = 'survival'");
    let mut window = directory.open_with_board("2 . . .");
    let expected = window.press("right").position();
    window.press("u left").advance_ms(60_000);
    assert_eq!(window.press("ctrl+y").position(), expected);
}

#[test]
fn a_seeded_game_does_not_replace_the_saved_one() {
    let directory = TestDirectory::new();
    let saved = directory.open_app().press(EIGHT_MOVES).position();
    assert_eq!(directory.open_with_seed(1).press("n left up").position().move_count, 2);
    assert_eq!(directory.open_app().position(), saved);
}

#[test]
fn each_stack_key_has_a_separate_saved_game() {
    let directory = TestDirectory::new();
    let configs = ["", "size = 5", "mods = 'rocks'", "mods = 'rocks'\noptions.rocks.count = 2"];
    let open_with_config = |config: &str| {
        directory.write("config.toml", config);
        directory.open_app()
    };
    let positions = configs.map(|config| {
        let mut window = open_with_config(config);
        assert_eq!(window.position().move_count, 0, "{config}");
        assert_eq!(window.best_score(), 0.0, "{config}");
        window.press(EIGHT_MOVES).position()
    });
    for (config, expected) in configs.into_iter().zip(positions) {
        let window = open_with_config(config);
        assert_eq!(window.position(), expected, "{config}");
        assert_eq!(window.best_score(), expected.score.get(), "{config}");
    }
}

#[test]
fn mods_with_the_same_file_name_have_separate_games() {
    let directory = TestDirectory::new();
    let open_mod_in = |subdirectory: &str| {
        let path = directory.write(&format!("../{subdirectory}/mod.lua"), "return {}").display().to_string();
        let overrides = Overrides { mods: Some(vec![path]), ..Overrides::default() };
        TestApp::new(LaunchOptions { overrides, ..directory.launch_options() })
    };
    let expected = open_mod_in("a").press(EIGHT_MOVES).position();
    assert_eq!(open_mod_in("b").position().move_count, 0);
    assert_eq!(open_mod_in("a").position(), expected);
}

#[test]
fn two_windows_each_resume_their_game() {
    let directory = TestDirectory::new();
    let (mut first, mut second) = (directory.open_app(), directory.open_app());
    for _ in 0..3 {
        first.press(EIGHT_MOVES);
        second.press("left up");
    }
    let positions = [first.position(), second.position()];
    let best_score = first.best_score().max(second.best_score());
    drop((first, second));
    let reopened = [directory.open_app(), directory.open_app()];
    for (window, expected) in reopened.iter().zip(positions) {
        assert_eq!(window.position(), expected);
        assert_eq!(window.best_score(), best_score);
    }
}

#[test]
fn a_second_window_shows_the_best_score_of_the_first() {
    let directory = TestDirectory::new();
    let (mut first, mut second) = (directory.open_with_seed(1), directory.open_app());
    let best_score = first.press(EIGHT_MOVES).best_score();
    assert!(best_score > 0.0);
    second.send(Event::FocusChanged(true));
    assert_eq!(second.best_score(), best_score);
}

#[test]
fn a_replaced_game_can_be_continued_in_another_window() {
    let directory = TestDirectory::new();
    let mut first = directory.open_app();
    let expected = first.press(EIGHT_MOVES).position();
    first.press("n");
    assert_eq!(directory.open_app().press("t").click("Continue").position(), expected);
}

#[test]
fn unchanged_state_is_not_stored_for_each_step() {
    let directory = TestDirectory::with_mod(
        "return { board = { width = 8, height = 8 }, start = function(game) base.start(game) game.state.book = {}
           for page = 1, 500 do game.state.book[page] = string.rep('x', 995) .. page end end,
           after_move = function(game) game.state.last = game.moves end }",
    );
    assert!(directory.open_with_seed(1).press(&[EIGHT_MOVES; 13].join(" ")).position().move_count >= 100);
    let file_bytes = directory.database_path().metadata().unwrap().len();
    assert!(file_bytes < 2_000_000, "the database has {file_bytes} bytes");
}

#[test]
fn a_step_of_a_large_board_is_stored_compactly() {
    let directory = TestDirectory::with_mod(
        "return { board = { width = 32, height = 32 }, win = false, start = function(game)
           for cell = 1, 1024 do game:set(cell, cell % 3 > 0 and 2 ^ math.random(40) or nil) end end }",
    );
    let position = directory.open_with_seed(1).press_without_waiting(&[EIGHT_MOVES; 25].join(" ")).position();
    assert_eq!(position.move_count, 200);
    let bytes_per_step = directory.database_path().metadata().unwrap().len() / position.move_count;
    assert!(bytes_per_step < 1500, "a step takes {bytes_per_step} bytes");
}
