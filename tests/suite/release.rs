//! Opens the config and data directories that release 0.1.0 wrote. The fixture must never be regenerated.

use std::fs;
use std::path::Path;

use crate::support::*;

fn copy_directory(source: &Path, destination: &Path) {
    fs::create_dir_all(destination).unwrap();
    for entry in fs::read_dir(source).unwrap().map(Result::unwrap) {
        let target = destination.join(entry.file_name());
        if entry.path().is_dir() {
            copy_directory(&entry.path(), &target)
        } else {
            _ = fs::copy(entry.path(), target).unwrap()
        }
    }
}

fn copy_fixture() -> TestDirectory {
    let home = TestDirectory::new();
    let fixture = Path::new(PROJECT_ROOT).join("tests/fixtures/release-0.1.0");
    copy_directory(&fixture.join("home"), &home.path(""));
    copy_directory(&fixture.join("data"), &home.data_directory());
    home
}

#[test]
fn user_files_pass_check_without_warnings() {
    let home = copy_fixture();
    for name in ["config.toml", "my-ocean", "mine", "my-threes"] {
        let output = home.run(&["check", name]);
        assert_eq!(output.exit_code, 0, "{name}: {}", output.stderr);
        assert!(!output.stdout.contains("warning"), "{name}: {}", output.stdout);
    }
}

#[test]
fn replays_verify() {
    let home = copy_fixture();
    for (name, score, move_count) in
        [("classic", 2872, 235), ("mine", 8, 4), ("mine-powerups", 104, 15), ("my-threes", 45, 12)]
    {
        let path = home.data_directory().join(format!("replays/{name}-{score}.replay"));
        let output = home.run(&["replay", "--verify", path.to_str().unwrap()]);
        assert_eq!(output.stdout, format!("Verified: score {score} in {move_count} moves\n"), "{}", output.stderr);
    }
}

#[test]
fn the_last_game_is_resumed() {
    let home = copy_fixture();
    assert_eq!(home.open_app().board(), ". . . ./. . . ./. . 2 ./. 2 4 4");
}

#[test]
fn the_user_theme_is_applied() {
    const OCEAN_BACKGROUND: &str = "091d2e";
    let home = copy_fixture();
    let window_corner_color = home.open_app().get_background_hex();
    assert_eq!(window_corner_color, OCEAN_BACKGROUND);
}

#[test]
fn the_picker_shows_the_best_scores() {
    let home = copy_fixture();
    let mut app = home.open_app();
    app.press("m");
    for label in ["Best 2872", "Best 45"] {
        assert!(app.find_rect(label).is_some(), "{label}");
    }
}

#[test]
fn the_history_of_the_classic_game_is_intact() {
    let home = copy_fixture();
    let mut app = home.open_app();
    assert_eq!(app.press("m").click("2048").press("ctrl+y").position().move_count, 8);
    assert!(app.press("v").find_rect("Try from here").is_some());
    // The ninth undo returns to the end of the previous game.
    assert_eq!(app.press("escape").press(&["u"; 9].join(" ")).board(), "4 256 8 2/32 16 32 4/2 4 128 8/8 2 16 4");
    assert_eq!(app.best_score(), 2872.0);
    assert_contains_all(app.press("t right").get_accessible_labels().join("|"), &["Games: 5"]);
    assert_eq!(app.error_text(), "");
}
