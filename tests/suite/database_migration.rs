//! Databases of older formats. Earlier releases wrote the fixtures, so they must never be regenerated.

use std::fs;

use lua2048::model::LaunchOptions;
use lua2048::settings::Overrides;
use rusqlite::Connection;

use crate::support::*;

/// The current board of the `classic` game in `saves-1.sqlite`.
const FORMAT_1_BOARD: &str = "8 . . 2/. 2 . ./. . . ./. . . .";

fn copy_fixture(name: &str, config: &str) -> TestDirectory {
    let directory = TestDirectory::with_config(config);
    fs::create_dir_all(directory.data_directory()).unwrap();
    fs::copy(format!("{PROJECT_ROOT}/tests/fixtures/{name}"), directory.database_path()).unwrap();
    directory
}

#[test]
fn format_1_keeps_the_history_of_a_game() {
    let directory = copy_fixture("saves-1.sqlite", "");
    let mut window = directory.open_app();
    let assert_position = |window: &TestApp, board: &str, score: f64| {
        assert_eq!(window.board(), board);
        assert_eq!(window.position().score.get(), score);
        assert_eq!(window.best_score(), 28.0);
        assert_eq!(window.state_json(), "{}");
    };
    assert_position(&window, FORMAT_1_BOARD, 8.0);
    assert_position(window.press("ctrl+y"), ". . 8 2/. . . 2/. . . 2/. . . .", 8.0);
    assert_position(window.press("u u u u"), ". . . ./. . . 4/. . . 4/. 2 8 8", 28.0);
}

#[test]
fn format_1_keeps_the_state_of_a_game_with_modifiers() {
    let directory = copy_fixture("saves-1.sqlite", "options.falling.ms = 600");
    let mods = Some(["falling", "rocks", "powerups"].map(String::from).into());
    let overrides = Overrides { mods, ..Overrides::default() };
    let mut window = TestApp::new(LaunchOptions { overrides, ..directory.launch_options() });
    let assert_position = |window: &TestApp, mode: &str| {
        assert_eq!(window.board(), ". . rock {falling=1,value=4}/. . . ./. . . ./. . . ./4 . . 4");
        assert_eq!(window.position().score.get(), 8.0);
        assert_eq!(window.best_score(), 8.0);
        assert_eq!(window.state_json(), format!(r#"{{"mode":"{mode}","next":8,"removes":1,"swaps":1}}"#));
    };
    assert_position(&window, "remove");
    assert_position(window.press("u"), "swap");
    assert!(fs::exists(window.export_replay()).unwrap());
}

#[test]
fn format_1_is_not_migrated_while_an_older_release_has_it_open() {
    let directory = copy_fixture("saves-1.sqlite", "");
    let older_release = Connection::open(directory.database_path()).unwrap();
    let read_version = || older_release.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).unwrap();
    older_release.pragma_update(None, "journal_mode", "WAL").unwrap();
    assert_eq!(read_version(), 1);

    let mut window = directory.open_app();
    assert_eq!(window.board(), FORMAT_1_BOARD);
    let expected = window.press(EIGHT_MOVES).position();
    assert_contains_all(window.notice_text(), &["an older lua2048"]);
    assert_eq!(read_version(), 1);
    drop(older_release);
    window.wait_until("the database is migrated", |window| window.notice_text().contains("works again"));
    drop(window);
    assert_eq!(directory.open_app().position(), expected);
}

#[test]
fn format_2_keeps_the_history_of_a_game() {
    let directory = copy_fixture("saves-2.sqlite", "mods = 'puzzles'");
    let mut window = directory.open_app();
    let assert_position = |window: &TestApp, board: &str| {
        assert_eq!(window.board(), board);
        assert_eq!(window.position().profile.to_json().to_string(), r#"{"stars":[3,3,3,3]}"#);
    };
    assert_position(&window, "32 16 128/. . 64/. . 16");
    assert_position(window.press("u u u u"), ". 64 64/. . ./. . .");
}

#[test]
fn reading_a_write_protected_file_of_format_2_does_not_change_it() {
    let directory = TestDirectory::from_release_0e3bba4("mods = 'puzzles'");
    let expected_bytes = fs::read(directory.database_path()).unwrap();
    directory.set_database_read_only(true);
    assert_eq!(directory.open_app().position().score.get(), 15.0);
    assert_eq!(fs::read(directory.database_path()).unwrap(), expected_bytes);
}

#[test]
fn a_recovery_file_of_format_2_is_imported_with_its_profile() {
    let directory = TestDirectory::from_release_0e3bba4("mods = 'puzzles'");
    fs::rename(directory.database_path(), directory.data_directory().join("unsaved-00000001.sqlite")).unwrap();
    assert_eq!(directory.open_app().position().score.get(), 15.0);
    let entries = fs::read_dir(directory.data_directory()).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(entries.filter(|path| path.is_file()).collect::<Vec<_>>(), [directory.database_path()]);
}
