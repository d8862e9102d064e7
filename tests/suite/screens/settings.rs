//! The settings screen.

use lua2048::app::Event;

use super::checks::*;
use crate::support::*;

const CONFIG_WITH_CUSTOM_KEY: &str = "mods = 'powerups'\n[keys]\nup-left = 'x'\n";

fn open_keys_tab(directory: &TestDirectory) -> TestApp {
    let mut ui = directory.open_with_board("2 2 . .");
    ui.press("o").click("Keys");
    ui
}

fn create_directory() -> TestDirectory {
    TestDirectory::with_files(&[("config.toml", CONFIG_WITH_CUSTOM_KEY)])
}

#[test]
fn settings_changed_by_keyboard_are_written_to_the_config() {
    let directory = TestDirectory::with_files(&[("config.toml", "# Mine\nvolume = 50 # loud\n")]);
    let mut ui = directory.open_app();
    ui.press("o tab enter tab enter enter tab tab enter tab enter right down right enter");
    assert_eq!(
        directory.read("config.toml"),
        "# Mine\nvolume = 30 # loud\nsound = true\nreduce_motion = true\nmoves_and_time = false\ntheme = \"base\"\n"
    );
    assert_eq!(ui.app.take_output().volume, Some(0.3));
}

#[test]
fn rebound_key_is_removed_from_its_previous_command() {
    let directory = create_directory();
    let mut ui = open_keys_tab(&directory);
    ui.click("Undo: U").press("x");
    assert_eq!(ui.notice_text(), "X was a key for Up left, and no longer is.");
    assert_contains_all(directory.read("config.toml"), &["up-left = []\nundo = [\"x\", \"ctrl+z\"]\n"]);
    assert_eq!(ui.press("escape left x").board(), pad_board("2 2 . ."));
    assert_eq!(ui.error_text(), "");
}

#[test]
fn delete_removes_the_captured_key() {
    let directory = create_directory();
    let mut ui = open_keys_tab(&directory);
    ui.click("Left: H").press("delete");
    assert_contains_all(directory.read("config.toml"), &["\nleft = [\"left\", \"a\", \"numpad4\"]"]);
    assert_eq!(ui.press("escape h").board(), pad_board("2 2 . ."));
}

#[test]
fn escape_cancels_the_capture() {
    let directory = create_directory();
    let mut ui = open_keys_tab(&directory);
    assert_has_node(ui.click("Swap: 1"), "Press a key");
    assert_lacks_node(ui.press("escape"), "Press a key");
    assert_eq!(directory.read("config.toml"), CONFIG_WITH_CUSTOM_KEY);
}

#[test]
fn key_can_be_added_to_a_mod_action() {
    let directory = create_directory();
    let mut ui = open_keys_tab(&directory);
    ui.click("Add a key for Swap").press("f2");
    assert_contains_all(directory.read("config.toml"), &["swap = [\"1\", \"f2\"]"]);
}

#[test]
fn move_is_bound_to_the_physical_key() {
    let directory = create_directory();
    let mut ui = open_keys_tab(&directory);
    let azerty_a = create_key_press("q", "a");
    ui.click("Up: W").send(Event::Key(azerty_a));
    assert_contains_all(directory.read("config.toml"), &["\nup = [\"up\", \"q\", \"k\", \"numpad8\"]"]);
}

#[test]
fn key_that_the_menus_require_cannot_be_rebound() {
    let directory = create_directory();
    let mut ui = open_keys_tab(&directory);
    assert_contains_all(ui.click("Undo: U").press("tab").error_text(), &["The menus need Tab"]);
}

#[test]
fn reset_removes_all_custom_keys_from_the_config() {
    let directory = create_directory();
    let mut ui = open_keys_tab(&directory);
    ui.click("Undo: U").press("x").click("Add a key for Swap").press("f2");
    assert_contains_all(directory.read("config.toml"), &["undo = [", "swap = ["]);
    ui.press("escape escape o").click("Keys").click("Reset all keys");
    let config = directory.read("config.toml");
    assert!(!config.contains("= ["), "{config}");
}
