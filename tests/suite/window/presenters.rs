//! Each presenter puts the same pixels on the screen as the headless app draws.

use super::test_display::TestDisplay;
use crate::support::*;

/// Runs `test` in a new game for each presenter, and checks that none fell back to software.
fn for_each_presenter(test: impl Fn(&TestDisplay, &mut TestApp)) {
    for presenter in ["software", "gpu", "auto"] {
        println!("presenter: {presenter}");
        let mut display = TestDisplay::new();
        let mut reference = display.start_seeded_game(&["--presenter", presenter]);
        display.assert_frame_matches(&mut reference);
        test(&display, &mut reference);
        assert!(!display.home.read("stderr").contains("GPU failed"), "{presenter} fell back to software");
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn input_faster_than_animation_is_displayed() {
    for_each_presenter(|display, reference| {
        display.run_xdotool(&format!("key --delay 1 {}", ["Left Up d s h k Right j"; 5].join(" ")));
        display.assert_frame_matches(reference.press(&["left up right down"; 10].join(" ")));
    });
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn reloaded_mod_is_displayed() {
    for_each_presenter(|display, reference| {
        display.home.write("mods/classic.lua", read_project_file("mods/classic.lua").replace("eee4da", "123456"));
        display.assert_frame_matches(reference.reload());
    });
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn rapid_resizing_ends_with_correct_frame() {
    for_each_presenter(|display, reference| {
        // Some of these resizes arrive during a frame, as when the user drags an edge.
        for step in 1..60 {
            display.run_xdotool(&format!("windowsize WINDOW {} {}", 500 + 7 * step, 600 + 5 * step));
        }
        display.run_xdotool("windowsize WINDOW 1 1 sleep 0.2 windowunmap --sync WINDOW");
        display.run_xdotool("windowsize WINDOW 900 500 windowmap --sync WINDOW");
        display.assert_frame_matches(reference.resize([900, 500]));
    });
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn window_too_large_for_gpu_falls_back_to_software() {
    let mut display = TestDisplay::new();
    let mut reference = display.start_seeded_game(&["--presenter", "gpu"]);
    for size in ["4097 4097", "17000 300"] {
        display.run_xdotool(&format!("windowsize --sync WINDOW {size} sleep 1 key Left"));
    }
    display.run_xdotool("windowsize --sync WINDOW 540 720 key Escape");
    display.assert_frame_matches(reference.press("left left"));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn images_are_decoded_for_current_window_size() {
    let mut display = TestDisplay::new();
    display.home.write(
        "config.toml",
        "moves_and_time = false\ntheme = 'toybox'\nimages = ['a.jpg', 'a.jpg']\nbackground_image = 'b.jpg'",
    );
    display.home.write("a.jpg", encode_rotated_jpeg());
    display.home.write("b.jpg", encode_rotated_jpeg());
    let mut reference = display.start_seeded_game(&[]);
    display.assert_frame_matches(&mut reference);
    display.run_xdotool("windowsize --sync WINDOW 1100 1500");
    display.assert_frame_matches(reference.resize([1100, 1500]));
}
