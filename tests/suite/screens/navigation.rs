//! Scrolling, and navigation between screens.

use lua2048::app::Event;

use super::checks::*;
use crate::support::*;

/// One page of the picker's list is higher than this, in pixels.
const MIN_PAGE_HEIGHT: i32 = 400;

/// Returns the y coordinate of a card near the start of the picker's list.
fn get_list_y(ui: &mut TestApp) -> i32 {
    ui.find_rect("Cascade").unwrap().y
}

#[test]
fn paging_keys_scroll_a_list() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    let start_y = get_list_y(ui.press("m"));
    let second_page_y = get_list_y(ui.press("pagedown"));
    assert!(second_page_y < start_y - MIN_PAGE_HEIGHT);
    let end_y = get_list_y(ui.press("end"));
    assert!(end_y < second_page_y);
    assert!(get_list_y(ui.press("pageup")) > end_y + MIN_PAGE_HEIGHT);
    assert_eq!(get_list_y(ui.press("home")), start_y);
}

#[test]
fn fractional_scroll_steps_accumulate() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    let start_y = get_list_y(ui.press("m"));
    (0..40).for_each(|_| ui.send(Event::ScrollPixels(0.25)));
    assert_eq!(get_list_y(&mut ui), start_y - 10);
}

#[test]
fn dragging_the_scroll_bar_scrolls_a_list() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    let end_y = get_list_y(ui.press("m end"));
    let [width, height] = DEFAULT_WINDOW_SIZE.map(|length| length as f32);
    let scroll_bar_x = width - 6.0;
    ui.press("home").drag([scroll_bar_x, 200.0], [scroll_bar_x, height - 1.0]);
    assert_eq!(get_list_y(&mut ui), end_y);
}

#[test]
fn escape_returns_to_the_previous_screen_with_its_scroll_offset() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    let scrolled_y = get_list_y(ui.press("m pagedown"));
    assert_lacks_node(ui.press("f1"), "Cascade");
    assert_eq!(get_list_y(ui.press("escape")), scrolled_y);
    assert_has_node(ui.press("escape"), "New Game");
}

#[test]
fn keys_have_the_same_effect_without_frames_between_them() {
    let keys = "left up m down down down enter left m right down enter escape t";
    for waits_for_frames in [true, false] {
        let directory = TestDirectory::new();
        let mut ui = directory.open_app();
        if waits_for_frames {
            ui.press(keys);
        } else {
            ui.press_without_waiting(keys).advance_ms(0);
        }
        assert_eq!(ui.mods().title(), "Cascade + Diagonal", "waits_for_frames: {waits_for_frames}");
        assert_has_node(&mut ui, "Statistics");
    }
}
