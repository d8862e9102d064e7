//! End-to-end tests of a real window on a private X server. Run them with `cargo test -- --ignored`.

mod audio;
mod clipboard;
mod keyboard_layouts;
mod persistence;
mod presenters;
mod test_display;
mod wayland;

use std::io::Write;
use std::process::Command;

use lua2048::app::Event;
use test_display::{TestDisplay, spawn_and_read_line};

use crate::support::*;

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn pointer_positions_are_correct_at_scale_factor_2() {
    let mut display = TestDisplay::new();
    display.start_game_with_scale(&["--seed", "1"], 2);
    let mut reference = display.create_reference_app(1);
    reference.size = [1080, 1440];
    reference.send(Event::Resized(reference.size, 2.0));
    display.assert_frame_matches(&mut reference);
    display.run_xdotool("mousemove 700 700 mousedown 1 mousemove 400 720 mouseup 1");
    reference.drag([700.0, 700.0], [400.0, 720.0]);
    for button in ["Undo", "Redo", "New Game", "Settings", "Themes", "dark", "Back", "Mods", "Cascade", "Help"] {
        let [x, y] = reference.find_rect(button).unwrap().center();
        display.run_xdotool(&format!("mousemove {} {} click 1", x as i32, y as i32));
        reference.click(button);
        // A mod without a saved game starts with a random seed, so its board differs from the reference.
        if button != "Cascade" {
            display.assert_frame_matches(&mut reference);
        }
    }
    assert_contains_all(display.home.read("config.toml"), &["dark", "cascade"]);
}

#[test]
#[ignore = "needs Xvfb, xdotool, dbus-run-session, at-spi2-core and python3-pyatspi"]
fn game_is_playable_over_at_spi() {
    let display = TestDisplay::new();
    let output = Command::new("dbus-run-session")
        .args(["--", "/usr/bin/python3", &format!("{PROJECT_ROOT}/tests/suite/window/screen_reader.py"), BINARY_PATH])
        .args(["--board", &pad_board("2 2 . ."), "--seed", "1"])
        .envs([("LUA2048_HOME", display.home.path("")), ("LUA2048_DATA", display.home.data_directory())])
        .envs([("XDG_RUNTIME_DIR", display.home.path("")), ("HOME", display.home.path(""))])
        .env("DISPLAY", &display.name)
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .expect("dbus-run-session must be installed");
    let transcript = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_contains_all(
        transcript,
        &["board: 2 2 empty", "announcement: Left. Made 4 at row 1, column 1. New 2", "undone: True", "cells: 19"],
    );
}

#[test]
#[ignore = "needs Xvfb, xdotool, dbus and python3-gi"]
fn theme_follows_portal_color_scheme() {
    let mut display = TestDisplay::new();
    let (_bus, address) = spawn_and_read_line(Command::new("dbus-daemon").args(["--session", "--print-address"]));
    let mut python = Command::new("/usr/bin/python3");
    python.arg(format!("{PROJECT_ROOT}/tests/suite/window/portal.py")).env("DBUS_SESSION_BUS_ADDRESS", &address);
    let (mut portal, _) = spawn_and_read_line(&mut python);

    display.home.write("config.toml", "moves_and_time = false\ntheme = { light = 'dawn', dark = 'neon' }");
    display.game_environment.push(("DBUS_SESSION_BUS_ADDRESS", address));
    let mut reference = display.start_seeded_game(&[]);
    for (is_dark, next_color_scheme) in [(true, 2), (false, 1), (true, 0)] {
        reference.send(Event::DarkModeChanged(is_dark));
        display.assert_frame_matches(&mut reference);
        writeln!(portal.0.stdin.as_mut().unwrap(), "{next_color_scheme}").unwrap();
    }
}
