//! The ticks of a timed game, and the play time. `survival` spawns a tile every 2 seconds.

use lua2048::app::Event;

use super::checks::*;
use crate::support::*;

fn count_tiles_after(ui: &mut TestApp, delay_ms: u64) -> usize {
    ui.advance_ms(delay_ms);
    ui.position().cells.tile_count()
}

/// Returns a running game with 3 tiles, 500 ms before its next tick.
fn open_between_ticks(directory: &TestDirectory) -> TestApp {
    let mut ui = directory.open_app();
    assert_eq!(count_tiles_after(ui.press("p"), 2000), 3);
    assert_eq!(count_tiles_after(&mut ui, 1500), 3);
    ui
}

#[track_caller]
fn assert_next_tick_after(ui: &mut TestApp, delay_ms: u64) {
    let tile_count = ui.position().cells.tile_count();
    assert_eq!(count_tiles_after(ui, delay_ms - 1), tile_count, "the tick is early");
    assert_eq!(count_tiles_after(ui, 1), tile_count + 1, "the tick is late");
}

#[test]
fn tick_occurs_at_its_interval() {
    let directory = create_directory_with_bundled_mod("survival");
    assert_next_tick_after(directory.open_app().press("p"), 2000);
}

#[test]
fn clock_pauses_without_window_focus() {
    let directory = create_directory_with_bundled_mod("survival");
    let mut ui = open_between_ticks(&directory);
    ui.send(Event::FocusChanged(false));
    assert_eq!(count_tiles_after(&mut ui, 60_000), 3);
    assert_eq!(ui.app.next_update_time(), None);
    ui.send(Event::FocusChanged(true));
    assert_next_tick_after(&mut ui, 500);
}

#[test]
fn clock_pauses_under_a_menu() {
    let directory = create_directory_with_bundled_mod("survival");
    let mut ui = open_between_ticks(&directory);
    assert_eq!(count_tiles_after(ui.press("f1"), 60_000), 3);
    assert_next_tick_after(ui.press("escape"), 500);
}

#[test]
fn clock_pauses_after_undo_to_preserve_redo() {
    let directory = create_directory_with_bundled_mod("survival");
    let mut ui = directory.open_with_seed(1);
    let latest_position = ui.press("left up").position();
    ui.press("u u").advance_ms(60_000);
    assert_eq!(ui.press("ctrl+y ctrl+y").position(), latest_position);
    ui.press("p").advance_ms(2000);
    assert_ne!(ui.position(), latest_position);
}

#[test]
fn clock_starts_with_the_first_move() {
    let directory = create_directory_with_bundled_mod("survival");
    let mut ui = directory.open_with_board("2 . . .");
    assert_eq!(count_tiles_after(&mut ui, 2500), 1);
    assert_has_node(&mut ui, "The clock starts with your first move.");
    assert_eq!(count_tiles_after(ui.press("right"), 2500), 3);
}

#[test]
fn pause_button_stops_the_clock() {
    let directory = create_directory_with_bundled_mod("survival");
    let mut ui = directory.open_with_board("2 . . .");
    ui.press("right").advance_ms(2500);
    assert_eq!(count_tiles_after(ui.click("Pause"), 2500), 3);
    assert_eq!(ui.app.next_update_time(), None);
    assert_has_node(&mut ui, "Paused. Move to go on.");
    assert_eq!(count_tiles_after(ui.click("Go on"), 2500), 4);
}

#[test]
fn play_time_counts_only_active_play() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_board("2 . . .");
    for (delay_ms, key) in [(9000, "right"), (4000, "f1"), (50_000, "escape"), (3000, "down"), (3_600_000, "left")] {
        ui.advance_ms(delay_ms);
        ui.press(key);
    }
    ui.advance_ms(1000);
    assert_has_node(&mut ui, "3 moves · 1:07 · not counted");
    assert_idle(&mut ui, 5000);
}

#[test]
fn play_time_can_be_hidden() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_board("2 . . .");
    assert_has_node(ui.press("right o").click("Moves and time").press("escape"), "not counted");
}
