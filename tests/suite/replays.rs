//! Exporting, verifying, watching and taking over replay files.

use std::fs;

use lua2048::app::Event;
use lua2048::engine::Position;

use crate::support::*;

/// Plays a short game under the config of `directory`. Returns the replay's path and each position of the game.
fn export_short_game(directory: &TestDirectory) -> (String, Vec<Position>) {
    let mut window = directory.open_with_seed(u64::MAX);
    let mut positions = vec![window.position()];
    let keys = "left up right down 2 tab tab enter left up right down";
    positions.extend(keys.split(' ').map(|key| window.press(key).position()));
    positions.dedup();
    (window.export_replay(), positions)
}

fn verify_replay(directory: &TestDirectory, path: &str) -> CommandOutput {
    directory.run(&["replay", path, "--verify"])
}

fn verify_fixture(name: &str) -> String {
    verify_replay(&TestDirectory::new(), &format!("{PROJECT_ROOT}/tests/fixtures/{name}")).stdout
}

fn create_directory_with_user_mod() -> TestDirectory {
    TestDirectory::with_files(&[("config.toml", "mods = 'mine'"), ("mods/mine.lua", "return { --[[ secret ]] }")])
}

#[test]
fn an_export_ends_at_the_current_step() {
    let directory = TestDirectory::new();
    let mut window = directory.open_with_seed(1);
    let score = window.press(EIGHT_MOVES).press("u u u").position().score;
    let output = verify_replay(&directory, &window.export_replay());
    assert_eq!(output.stdout, format!("Verified: score {score} in 5 moves\n"));
}

#[test]
fn an_export_finishes_before_exit() {
    let directory = TestDirectory::new();
    directory.open_app().press(EIGHT_MOVES).press_without_waiting("ctrl+e");
    assert_eq!(fs::read_dir(directory.data_directory().join("replays")).unwrap().count(), 1);
}

#[test]
fn verification_ignores_the_config() {
    let other_directory = TestDirectory::with_config("mods = 'cube'\nsize = 7\noptions.rocks.count = 4");
    for config in ["", "mods = ['hex', 'rocks', 'powerups']\noptions.hex.radius = 3", "mods = 'fe26'\nsize = '5x3'"] {
        let directory = TestDirectory::with_config(config);
        let (path, positions) = export_short_game(&directory);
        let Position { score, move_count, .. } = positions.last().unwrap();
        let output = verify_replay(&other_directory, &path);
        assert_eq!(output.stdout, format!("Verified: score {score} in {move_count} moves\n"), "{config}");
        assert_eq!(output.stderr, "", "{config}");
    }
}

#[test]
fn format_1_verifies_with_either_line_ending() {
    let unix_text = read_project_file("tests/fixtures/format-1.replay").replace("\r\n", "\n");
    let windows_text = format!("\u{feff}{}", unix_text.replace('\n', "\r\n"));
    let directory = TestDirectory::new();
    for text in [unix_text, windows_text] {
        let path = directory.write("game.replay", text);
        assert_eq!(verify_replay(&directory, path.to_str().unwrap()).stdout, "Verified: score 8 in 4 moves\n");
    }
}

#[test]
fn format_2_verifies_with_its_profile() {
    assert_eq!(verify_fixture("format-2.replay"), "Verified: score 12 in 2 moves\n");
}

#[test]
fn format_3_verifies_with_its_synced_profiles() {
    assert_eq!(verify_fixture("format-3.replay"), "Verified: score 12 in 10 moves\n");
}

#[test]
fn a_changed_mod_with_the_same_result_verifies_with_a_notice() {
    let directory = TestDirectory::new();
    let (path, _) = export_short_game(&directory);
    directory.write("mods/classic.lua", read_project_file("mods/classic.lua") + "-- A new comment.\n");
    let output = verify_replay(&directory, &path);
    assert_eq!(output.exit_code, 0);
    assert_contains_all(output.stderr, &["`classic` has changed", "the result is the same"]);
}

#[test]
fn a_changed_mod_with_a_different_result_fails_verification() {
    let directory = TestDirectory::new();
    let (path, _) = export_short_game(&directory);
    directory.write("mods/classic.lua", read_project_file("mods/classic.lua").replace("0.9", "0.1"));
    let output = verify_replay(&directory, &path);
    assert_eq!(output.exit_code, 1);
    assert_contains_all(output.stderr, &["its inputs", "`classic` has changed"]);
}

#[test]
fn a_replay_contains_no_mod_code() {
    let directory = create_directory_with_user_mod();
    let text = fs::read_to_string(export_short_game(&directory).0).unwrap();
    assert!(!text.contains("secret"), "{text}");
    assert!(text.len() < 600, "{text}");
}

#[test]
fn a_missing_mod_must_be_supplied_by_path() {
    let directory = create_directory_with_user_mod();
    let (path, _) = export_short_game(&directory);
    let other_directory = TestDirectory::new();
    assert_contains_all(verify_replay(&other_directory, &path).stderr, &["needs the mod `mine`"]);
    let mod_path = directory.path("mods/mine.lua").display().to_string();
    assert_eq!(other_directory.run(&["replay", &path, "--verify", "--mod", &mod_path]).exit_code, 0);
}

#[test]
fn an_invalid_replay_is_rejected_with_its_cause() {
    let directory = create_directory_with_user_mod();
    let text = fs::read_to_string(export_short_game(&directory).0).unwrap();
    let mod_path = directory.path("mods/mine.lua").display().to_string();
    for (invalid_text, expected_message) in [
        (text.replace("\"mine\"", &format!("{mod_path:?}")), "needs the mod"),
        (text.replace("score = ", "score = 9"), "the file says 9"),
        (text.replace("format = 1", "format = 4"), "format 4"),
        (text.replace("l = \"move left\"\n", ""), "`legend` has no `l`"),
        (text[..text.len() / 2].to_owned(), "corrupt"),
        ("\u{1b}[2J no replay".to_owned(), "not a replay"),
        (String::new(), "not a replay"),
    ] {
        let output = verify_replay(&directory, directory.write("bad.replay", invalid_text).to_str().unwrap());
        assert_eq!(output.exit_code, 1, "{expected_message}");
        assert!(!output.stderr.contains('\u{1b}'), "{expected_message}");
        assert_contains_all(output.stderr, &["bad.replay", expected_message]);
    }
}

/// Drops a replay of `fibonacci` on `window`, and returns each position of that game.
fn drop_replay_on(window: &mut TestApp) -> Vec<Position> {
    let directory = TestDirectory::with_config("mods = 'fibonacci'");
    let (path, positions) = export_short_game(&directory);
    window.send(Event::FileDropped(path.into()));
    positions
}

fn drag_timeline_to_end(window: &mut TestApp) {
    let timeline = window.find_rect("Timeline").unwrap();
    window.drag(timeline.center(), [9999.0, 0.0]);
}

#[test]
fn the_viewer_plays_until_it_is_paused() {
    let directory = TestDirectory::new();
    let mut window = directory.open_app();
    let positions = drop_replay_on(&mut window);
    assert_eq!(window.position(), positions[0]);
    (0..2).for_each(|_| _ = window.advance_ms(250));
    window.click("Pause").advance_ms(5000);
    assert_eq!(window.position(), positions[2]);
}

#[test]
fn arrow_keys_step_through_a_replay() {
    let directory = TestDirectory::new();
    let mut window = directory.open_app();
    let positions = drop_replay_on(&mut window);
    assert_eq!(window.click("Pause").press("right right left left right").position(), positions[1]);
}

#[test]
fn dragging_the_timeline_seeks() {
    let directory = TestDirectory::new();
    let mut window = directory.open_app();
    let positions = drop_replay_on(&mut window);
    drag_timeline_to_end(window.click("Pause"));
    assert_eq!(window.position(), *positions.last().unwrap());
}

#[test]
fn taking_over_a_replay_starts_an_unranked_secondary_game() {
    let directory = TestDirectory::new();
    let mut window = directory.open_app();
    let saved = window.press("left up right down").position();
    let positions = drop_replay_on(&mut window);
    drag_timeline_to_end(window.click("Pause"));
    assert_eq!(window.click("Prev").click("Take over").press("u").position(), positions[positions.len() - 3]);
    assert_eq!(window.press("left up right").best_score(), 0.0);
    assert_eq!(window.mods().title(), "Fibonacci");
    drop(window);
    assert_eq!(directory.open_app().position(), saved);
}

#[test]
fn taking_over_uses_the_mods_of_the_replay_after_the_config_has_changed() {
    let directory = TestDirectory::with_config("mods = 'hex'");
    let mut window = directory.open_app();
    let expected = window.press("x z e w").position();
    window.press("t").click("Watch").press("shift+right");
    directory.write("config.toml", "");
    assert_eq!(window.reload().click("Take over").position(), expected);
}
