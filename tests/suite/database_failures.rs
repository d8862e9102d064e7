//! Saving while the database is locked, write-protected, deleted, replaced or corrupt.

use std::fs;

use rusqlite::Connection;

use crate::support::*;

const EIGHT_UNDOS: &str = "u u u u u u u u";

fn list_data_files(directory: &TestDirectory) -> Vec<String> {
    let entries = fs::read_dir(directory.data_directory()).unwrap().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().is_file());
    let mut names: Vec<_> = files.map(|entry| entry.file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn count_data_files(directory: &TestDirectory, prefix: &str) -> usize {
    list_data_files(directory).iter().filter(|name| name.starts_with(prefix)).count()
}

fn execute_sql(directory: &TestDirectory, sql: &str) {
    Connection::open(directory.database_path()).unwrap().execute_batch(sql).unwrap();
}

fn wait_until_saving_resumes(window: &mut TestApp) {
    window.wait_until("saving resumes", |window| window.notice_text().contains("works again"));
}

#[test]
fn the_database_is_one_file_after_exit() {
    let directory = TestDirectory::new();
    directory.open_app().press(EIGHT_MOVES);
    assert_eq!(list_data_files(&directory), ["saves.sqlite"]);
}

#[test]
fn restoring_a_backup_restores_its_game() {
    let directory = TestDirectory::new();
    let expected = directory.open_app().press(EIGHT_MOVES).position();
    let backup = fs::read(directory.database_path()).unwrap();
    assert_ne!(directory.open_app().press(EIGHT_MOVES).position(), expected);
    fs::write(directory.database_path(), backup).unwrap();
    assert_eq!(directory.open_app().position(), expected);
}

#[cfg(unix)]
#[test]
fn the_open_game_is_saved_again_after_the_data_directory_is_deleted() {
    let directory = TestDirectory::new();
    let mut window = directory.open_app();
    let initial = window.position();
    window.press("left up right down");
    fs::remove_dir_all(directory.data_directory()).unwrap();
    let latest = window.press("left up right down").position();
    assert_contains_all(window.notice_text(), &["deleted"]);
    drop(window);
    let mut window = directory.open_app();
    assert_eq!(window.position(), latest);
    assert_eq!(window.press(EIGHT_UNDOS).position(), initial);
}

#[test]
fn moves_are_saved_once_write_protection_is_removed() {
    let directory = TestDirectory::new();
    let saved = directory.open_app().press(EIGHT_MOVES).position();
    directory.set_database_read_only(true);
    let mut window = directory.open_app();
    assert_eq!(window.position(), saved);
    let latest = window.press(EIGHT_MOVES).position();
    assert_contains_all(window.notice_text(), &["not being saved", "write-protected"]);
    directory.set_database_read_only(false);
    wait_until_saving_resumes(&mut window);
    drop(window);
    assert_eq!(directory.open_app().position(), latest);
}

#[test]
fn moves_are_saved_once_the_data_directory_can_be_created() {
    let directory = TestDirectory::new();
    fs::write(directory.data_directory(), "not a directory").unwrap();
    let mut window = directory.open_app();
    assert_contains_all(window.notice_text(), &["not being saved"]);
    let initial = window.position();
    let latest = window.press(EIGHT_MOVES).position();
    let after_switching_back = window.press("m").click("Cascade").press("m").click("2048").position();
    assert_eq!(after_switching_back, latest);
    fs::remove_file(directory.data_directory()).unwrap();
    wait_until_saving_resumes(&mut window);
    drop(window);
    let mut window = directory.open_app();
    assert_eq!(window.position(), latest);
    assert_eq!(window.press(EIGHT_UNDOS).position(), initial);
}

#[test]
fn undo_works_while_the_database_is_locked() {
    let directory = TestDirectory::new();
    let mut window = directory.open_app();
    let initial = window.position();
    window.press(EIGHT_MOVES);
    let _lock = directory.lock_database();
    assert_eq!(window.press_without_waiting(EIGHT_UNDOS).position(), initial);
}

#[test]
fn a_recovery_file_keeps_the_moves_made_under_a_lock() {
    let directory = TestDirectory::new();
    let mut window = directory.open_app();
    let initial = window.position();
    let lock = directory.lock_database();
    let latest = window.press(EIGHT_MOVES).position();
    assert_eq!(window.app.close(), Ok(()));
    drop((window, lock));
    assert_eq!(count_data_files(&directory, "unsaved-"), 1);
    let mut window = directory.open_app();
    assert_eq!(window.position(), latest);
    assert_eq!(window.press(EIGHT_UNDOS).position(), initial);
    drop(window);
    assert_eq!(list_data_files(&directory), ["saves.sqlite"]);
}

#[test]
fn a_recovery_file_is_resumed_after_the_clock_was_set_back() {
    let directory = TestDirectory::new();
    let options = directory.launch_options();
    TestApp::new(options.clone()).press(EIGHT_MOVES);
    options.clock.shift(jiff::SignedDuration::from_hours(-48));
    let mut window = TestApp::new(options.clone());
    let lock = directory.lock_database();
    let expected = window.press(EIGHT_MOVES).position();
    drop((window, lock));
    assert_eq!(TestApp::new(options).position(), expected);
}

#[test]
fn a_second_window_does_not_overwrite_a_recovered_game() {
    let directory = TestDirectory::new();
    let mut window = directory.open_with_seed(1);
    let lock = directory.lock_database();
    window.press(EIGHT_MOVES);
    drop(window);
    let (mut first, mut second) = (directory.open_app(), directory.open_app());
    assert_eq!(second.position().move_count, 0);
    let expected = first.press(EIGHT_MOVES).position();
    second.press("left up");
    drop((lock, first, second));
    assert_eq!(directory.open_app().position(), expected);
}

#[test]
fn closing_fails_if_no_recovery_file_can_be_written() {
    let directory = TestDirectory::new();
    fs::write(directory.data_directory(), "not a directory").unwrap();
    assert_contains_all(directory.open_app().press(EIGHT_MOVES).app.close().unwrap_err(), &["could not be saved"]);
}

#[test]
fn each_corrupt_database_is_quarantined_under_a_new_name() {
    let directory = TestDirectory::new();
    let data_directory = directory.data_directory();
    fs::create_dir_all(&data_directory).unwrap();
    for (contents, expected_name) in [("first", "unreadable-1.sqlite"), ("second", "unreadable-2.sqlite")] {
        let contents = contents.repeat(300);
        fs::write(directory.database_path(), &contents).unwrap();
        let mut window = directory.open_app();
        assert_contains_all(window.notice_text(), &["renamed to", expected_name]);
        assert_eq!(fs::read_to_string(data_directory.join(expected_name)).unwrap(), contents);
        let expected = window.press(EIGHT_MOVES).position();
        drop(window);
        assert_eq!(directory.open_app().position(), expected);
        wait_until("the database is closed", || !data_directory.join("saves.sqlite-wal").exists());
    }
}

#[cfg(unix)]
#[test]
fn only_one_of_two_windows_quarantines_a_corrupt_database() {
    let directory = TestDirectory::new();
    let mut windows = [directory.open_app(), directory.open_app()];
    windows.iter_mut().for_each(|window| _ = window.press(EIGHT_MOVES));
    let corrupt_file = directory.write("corrupt", "not a database".repeat(1000));
    execute_sql(&directory, "PRAGMA wal_checkpoint(TRUNCATE)");
    fs::rename(corrupt_file, directory.database_path()).unwrap();
    let positions = windows.each_mut().map(|window| window.press(EIGHT_MOVES).position());
    drop(windows);
    assert!(directory.data_directory().join("unreadable-1.sqlite").exists());
    assert!(!directory.data_directory().join("unreadable-2.sqlite").exists());
    let reopened = [directory.open_app(), directory.open_app()];
    for expected in positions {
        assert!(reopened.iter().any(|window| window.position() == expected));
    }
}

#[test]
fn a_changed_schema_is_not_quarantined() {
    for (sql, does_saving_fail) in [
        ("ALTER TABLE games ADD COLUMN later TEXT", false),
        ("ALTER TABLE steps RENAME TO later", true),
        ("PRAGMA user_version = 9", true),
    ] {
        let directory = TestDirectory::new();
        let mut window = directory.open_app();
        window.press(EIGHT_MOVES);
        execute_sql(&directory, sql);
        assert_eq!(window.press(EIGHT_MOVES).notice_text().contains("not being saved"), does_saving_fail, "{sql}");
        drop(window);
        assert_eq!(count_data_files(&directory, "unreadable"), 0, "{sql}");
    }
}

#[test]
fn a_database_from_a_newer_release_is_left_unchanged() {
    let directory = TestDirectory::new();
    fs::create_dir_all(directory.data_directory()).unwrap();
    execute_sql(&directory, "CREATE TABLE later (x); PRAGMA user_version = 99");
    let expected_bytes = fs::read(directory.database_path()).unwrap();
    let mut window = directory.open_app();
    assert_contains_all(window.notice_text(), &["newer lua2048"]);
    let initial = window.position();
    assert_eq!(window.press(EIGHT_MOVES).press(EIGHT_UNDOS).position(), initial);
    drop(window);
    assert_eq!(fs::read(directory.database_path()).unwrap(), expected_bytes);
}

#[test]
fn a_corrupt_record_does_not_affect_other_games() {
    let directory = TestDirectory::new();
    let expected = directory.open_app().press(EIGHT_MOVES).press("n left up").position();
    execute_sql(&directory, "UPDATE games SET record = '{' WHERE NOT open");
    let window = directory.open_app();
    assert_eq!(window.position(), expected);
    assert_contains_all(window.notice_text(), &["the other games are not affected"]);
}
