//! State that outlives the window: the saved game, exported replays and the window size.

use std::fs;

use lua2048::app::Event;

use super::test_display::TestDisplay;
use crate::support::*;

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn killed_game_resumes_with_undo_history() {
    let mut display = TestDisplay::new();
    let mut reference = display.start_seeded_game(&[]);
    display.run_xdotool("key Left Up Right Down");
    display.assert_frame_matches(reference.press("left up right down"));
    display.start_game(&[]);
    display.assert_frame_matches(&mut reference);
    display.run_xdotool("key u u");
    display.assert_frame_matches(reference.press("u u"));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn exported_replay_opens_in_window() {
    let mut display = TestDisplay::new();
    let mut reference = display.start_seeded_game(&[]);
    display.run_xdotool("key Left Up Right Down u u ctrl+e");
    reference.press("left up right down u u");
    let find_replay = || {
        let entry = fs::read_dir(display.home.data_directory().join("replays")).ok()?.next()?.ok()?;
        (entry.metadata().ok()?.len() > 0).then(|| entry.path())
    };
    wait_until("the replay is written", || find_replay().is_some());
    let path = find_replay().unwrap();
    display.start_game(&["replay", path.to_str().unwrap()]);
    reference.send(Event::FileDropped(path));
    (0..4).for_each(|_| _ = reference.advance_ms(250));
    display.assert_frame_matches(&mut reference);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn every_exit_path_checkpoints_the_database() {
    for exit_path in ["TERM", "HUP", "INT", "ctrl+q", "logout"] {
        let mut display = TestDisplay::new();
        let mut reference = display.start_seeded_game(&[]);
        display.run_xdotool("key Left Up Right Down");
        display.assert_frame_matches(reference.press("left up right down"));
        match exit_path {
            "ctrl+q" => display.run_xdotool("key ctrl+q"),
            "logout" => display.server.0.kill().unwrap(),
            signal => display.send_signal(signal),
        }
        assert!(display.wait_for_exit().success() || exit_path == "logout", "{exit_path}");
        assert!(!display.home.data_directory().join("saves.sqlite-wal").exists(), "{exit_path}");
        assert_eq!(display.home.open_app().position(), reference.position(), "{exit_path}");
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn window_shrinks_to_fit_the_screen() {
    let mut display = TestDisplay::new();
    display.start_game_with_scale(&[], 3);
    assert_eq!(display.get_window_size(), "1020x1359");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn window_size_is_restored_without_editing_config() {
    let mut display = TestDisplay::new();
    let mut reference = display.start_seeded_game(&[]);
    display.run_xdotool("windowsize --sync WINDOW 900 500");
    display.assert_frame_matches(reference.resize([900, 500]));
    display.run_xdotool("key ctrl+q");
    display.wait_for_exit();
    display.start_game(&[]);
    assert_eq!(display.get_window_size(), "900x500");
    assert_eq!(display.home.read("config.toml"), "moves_and_time = false");
}
