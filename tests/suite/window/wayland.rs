//! The window under a private Wayland compositor.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::test_display::{ProcessGuard, TestDisplay};
use crate::support::*;

const NOBODY_UID: u32 = 65534;

/// Starts the game under weston, in a window that covers the top left of `display`.
fn start_under_weston(display: &TestDisplay, game: &mut Command) -> (ProcessGuard, ProcessGuard, TempDir) {
    let runtime_directory = tempfile::tempdir().unwrap();
    let mut weston = Command::new("weston");
    weston.args(["--backend=x11-backend.so", "--use-pixman", "--shell=kiosk-shell.so", "--socket=test"]);
    weston.args(["--width=540", "--height=720", "--no-config"]);
    weston.env("DISPLAY", &display.name).env("XDG_RUNTIME_DIR", runtime_directory.path()).stderr(Stdio::null());
    let weston = ProcessGuard(weston.spawn().expect("weston must be installed"));
    wait_until("a compositor", || runtime_directory.path().join("test").exists());
    let game = ProcessGuard(
        game.env("WAYLAND_DISPLAY", "test").env("XDG_RUNTIME_DIR", runtime_directory.path()).spawn().unwrap(),
    );
    display.run_xdotool("search --sync --onlyvisible --class weston windowmove 0 0 windowfocus --sync");
    // This moves the cursor that weston draws out of the compared region.
    display.run_xdotool("mousemove 539 719");
    (game, weston, runtime_directory)
}

/// Returns the logical size of the game's floating window on a 1920x1080 output of sway.
fn measure_window_under_sway(scale: f32) -> [u64; 2] {
    let runtime_directory = tempfile::tempdir().unwrap();
    let [config, socket] = ["config", "sway.sock"].map(|name| runtime_directory.path().join(name));
    let rules = "xwayland disable\nfor_window [app_id=lua2048] floating enable";
    fs::write(&config, format!("output * mode 1920x1080 scale {scale}\n{rules}")).unwrap();
    let mut sway = Command::new("sway");
    sway.arg("--config").arg(config).env("XDG_RUNTIME_DIR", runtime_directory.path()).env("SWAYSOCK", &socket);
    sway.envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman")]).stderr(Stdio::null());
    // sway refuses to run as root.
    if runtime_directory.path().metadata().unwrap().uid() == 0 {
        chown(runtime_directory.path(), Some(NOBODY_UID), None).unwrap();
        sway.uid(NOBODY_UID).gid(NOBODY_UID);
    }
    let _sway = ProcessGuard(sway.spawn().expect("sway must be installed"));
    let query = |message_type: &str| -> Value {
        let output = Command::new("swaymsg").args(["--type", message_type]).env("SWAYSOCK", &socket).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_default()
    };
    wait_until("a configured output", || socket.exists() && query("get_outputs")[0]["current_mode"]["width"] == 1920);

    let home = TestDirectory::new();
    let mut game = home.command(&[]);
    let _game = ProcessGuard(
        game.env("WAYLAND_DISPLAY", "wayland-1").env("XDG_RUNTIME_DIR", runtime_directory.path()).spawn().unwrap(),
    );
    let get_geometry = || query("get_tree")["nodes"][1]["nodes"][0]["floating_nodes"][0]["geometry"].clone();
    wait_until("a window", || !get_geometry().is_null());
    ["width", "height"].map(|side| get_geometry()[side].as_u64().unwrap())
}

#[test]
#[ignore = "needs Xvfb, xdotool and weston"]
fn game_is_playable_under_weston() {
    let display = TestDisplay::new();
    let _processes = start_under_weston(&display, &mut display.home.command(&["--seed", "1"]));
    let mut reference = display.create_reference_app(1);
    display.assert_frame_matches(&mut reference);
    display.run_xdotool("key Left Up d");
    display.assert_frame_matches(reference.press("left up right"));
}

#[test]
#[ignore = "needs Xvfb, xdotool, weston, a Vulkan driver and a C compiler"]
fn dropped_gpu_frame_is_drawn_again() {
    let display = TestDisplay::new();
    let real_loader = Command::new("cc").arg("-print-file-name=libvulkan.so.1").output().unwrap().stdout;
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", &format!("{PROJECT_ROOT}/tests/suite/window/failing_vulkan.c")]);
    compiler.arg(format!("-DREAL_LOADER=\"{}\"", String::from_utf8(real_loader).unwrap().trim()));
    assert!(compiler.arg("-o").arg(display.home.path("libvulkan.so.1")).status().unwrap().success());
    let failure_file = display.home.path("../failures");
    let mut game = display.home.command(&["--seed", "1", "--presenter", "gpu"]);
    game.env("LD_LIBRARY_PATH", display.home.path("")).env("FAILURE_FILE", &failure_file);
    let _processes = start_under_weston(&display, &mut game);
    let mut reference = display.create_reference_app(1);
    display.assert_frame_matches(&mut reference);

    fs::write(&failure_file, "").unwrap();
    // Opening a page has no animation, so no later frame hides the loss of this one.
    display.run_xdotool("key F1");
    // pixels tries twice for each frame.
    wait_until("a dropped frame", || failure_file.metadata().unwrap().len() >= 2);
    fs::remove_file(&failure_file).unwrap();
    display.assert_frame_matches(reference.press("f1"));
}

#[test]
#[ignore = "needs sway"]
fn window_opens_at_full_size_with_fractional_scale() {
    assert_eq!(measure_window_under_sway(1.25), [540, 720]);
}

#[test]
#[ignore = "needs sway"]
fn window_shrinks_to_the_logical_size_of_the_output() {
    // The output is 720 logical pixels high, minus a margin of 80.
    assert_eq!(measure_window_under_sway(1.5), [480, 640]);
}
