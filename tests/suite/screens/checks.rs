//! Assertions and expected colors that the screen tests share.

use lua2048::input::KeyPress;

use crate::support::*;

/// Colors of the default theme.
pub const TILE_8_COLOR: &str = "f2b179";
pub const TILE_64_COLOR: &str = "f65e3b";
/// Background colors of bundled themes.
pub const NEON_BACKGROUND: &str = "0c0918";
pub const OCEAN_BACKGROUND: &str = "091d2e";
pub const DARK_BACKGROUND: &str = "1b1a19";

/// Returns a directory whose config selects the bundled mod `name`.
pub fn create_directory_with_bundled_mod(name: &str) -> TestDirectory {
    TestDirectory::with_files(&[("config.toml", &format!("mods = '{name}'"))])
}

pub fn create_key_press(physical_key: &str, logical_key: &str) -> KeyPress {
    KeyPress { physical_key: Some(physical_key.into()), logical_key: Some(logical_key.into()), ..KeyPress::default() }
}

#[track_caller]
pub fn assert_has_node(ui: &mut TestApp, label: &str) {
    assert!(ui.find_rect(label).is_some(), "no node `{label}` in {:?}", ui.get_accessible_labels());
}

#[track_caller]
pub fn assert_lacks_node(ui: &mut TestApp, label: &str) {
    assert_eq!(ui.find_rect(label), None, "unexpected node `{label}`");
}

/// Returns all accessible labels in order, separated by `|`.
pub fn join_labels(ui: &mut TestApp) -> String {
    ui.get_accessible_labels().join("|")
}

pub fn get_background_color(ui: &mut TestApp) -> String {
    ui.get_background_hex()
}

/// Returns the zero-based index of the first cell that holds `tile`.
pub fn find_tile_index(ui: &TestApp, tile: &str) -> Option<usize> {
    ui.board().split([' ', '/']).position(|cell| cell == tile)
}

/// Asserts that the app has no animation and no timer, and that `delay_ms` later it repaints nothing.
#[track_caller]
pub fn assert_idle(ui: &mut TestApp, delay_ms: u64) {
    assert!(!ui.app.is_animating(), "an animation is running");
    assert_eq!(ui.app.next_update_time(), None, "a timer is set");
    assert_eq!(ui.advance_ms(delay_ms), [], "a part of the window was repainted");
}
