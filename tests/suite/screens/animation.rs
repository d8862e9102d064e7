//! The animation of tiles and effects. The tests track a 64 tile by its color.

use lua2048::app::Event;

use super::checks::*;
use crate::support::*;

fn has_tile_at(ui: &mut TestApp, x: i32, y: i32) -> bool {
    ui.get_pixel_hex(x, y) == TILE_64_COLOR
}

#[test]
fn first_frame_after_a_key_already_shows_movement() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_board(". . . 64");
    let start_cell = ui.get_cell_rect(4);
    assert!(!has_tile_at(ui.press("left"), start_cell.right() - 3, start_cell.y + 50));
}

#[test]
fn keys_do_not_wait_for_the_animation() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_board(". . . 64");
    assert!(ui.press("left").app.is_animating());
    assert_eq!(ui.press("right left right").position().move_count, 4);
}

#[test]
fn app_is_idle_after_the_animation() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_board(". . . 64");
    ui.press("left right left right").advance_ms(1000);
    assert_idle(&mut ui, 16);
}

#[test]
fn slides_of_one_turn_are_animated_in_order() {
    let directory = create_directory_with_bundled_mod("gravity");
    let mut ui = directory.open_with_board(". . . 64");
    let top_left = ui.get_cell_rect(1);
    let bottom_left = ui.get_cell_rect(13);
    ui.press("left").advance_ms(120);
    assert!(has_tile_at(&mut ui, top_left.x + 50, top_left.y + 6), "the tile must slide before it falls");
    ui.advance_ms(1000);
    assert!(has_tile_at(&mut ui, bottom_left.x + 50, bottom_left.y + 6));
}

#[test]
fn move_repaints_only_a_part_of_the_window() {
    let directory = TestDirectory::new();
    let damage = directory.open_with_board("32 32 . .").press("left").advance_ms(16);
    let window_area = i64::from(DEFAULT_WINDOW_SIZE[0] * DEFAULT_WINDOW_SIZE[1]);
    assert!(damage.iter().map(|rect| rect.area()).sum::<i64>() < window_area / 8, "{damage:?}");
}

#[test]
fn merged_tile_briefly_grows_beyond_its_cell() {
    const POP_PEAK_MS: u64 = 184;
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_board("32 32 . .");
    let cell = ui.get_cell_rect(1);
    ui.press("left").advance_ms(POP_PEAK_MS);
    assert!(has_tile_at(&mut ui, cell.x - 8, cell.y + 50));
}

/// Runs `check` on a board with a 64 tile in its first cell. Its second argument is whether motion is enabled.
fn check_with_each_motion_setting(check: impl Fn(&mut TestApp, bool)) {
    for is_reduced in [false, true] {
        let directory = TestDirectory::with_files(&[("config.toml", &format!("reduce_motion = {is_reduced}"))]);
        check(&mut directory.open_with_board("64 . . ."), !is_reduced);
    }
}

#[test]
fn blocked_move_nudges_the_board_unless_motion_is_reduced() {
    check_with_each_motion_setting(|ui, has_motion| {
        let cell = ui.get_cell_rect(1);
        ui.press("left").advance_ms(30);
        assert_eq!(has_tile_at(ui, cell.x - 3, cell.y + 10), has_motion);
    });
}

#[test]
fn tiles_lean_toward_a_swipe_unless_motion_is_reduced() {
    check_with_each_motion_setting(|ui, has_motion| {
        let cell = ui.get_cell_rect(1);
        for event in [Event::PointerMoved([100.0, 500.0]), Event::PointerDown, Event::PointerMoved([200.0, 500.0])] {
            ui.send(event);
        }
        assert_eq!(has_tile_at(ui, cell.right() + 5, cell.y + 10), has_motion);
    });
}

#[test]
fn undo_slides_tiles_back_unless_motion_is_reduced() {
    check_with_each_motion_setting(|ui, has_motion| {
        let first_cell = ui.get_cell_rect(1);
        let third_cell = ui.get_cell_rect(3);
        let y = first_cell.y + 10;
        ui.press("right").advance_ms(1000);
        ui.press("u");
        let passes_third_cell = (0..40).any(|_| {
            ui.advance_ms(5);
            has_tile_at(ui, third_cell.x, y)
        });
        assert_eq!(passes_third_cell, has_motion);
        ui.advance_ms(200);
        assert!(has_tile_at(ui, first_cell.x + 10, y));
        assert!(!ui.app.is_animating());
    });
}

const MOVE_WITH_EFFECT_MOD: &str = "return { actions = { { name = 'fly', run = function(game)
    game:move_tile(1, 4) game:effect({ cell = 14, text = '   ', color = 'blue' })
end } } }";

#[test]
fn tile_moved_by_a_mod_is_animated() {
    let directory = TestDirectory::with_mod(MOVE_WITH_EFFECT_MOD);
    let mut ui = directory.open_with_board("64 . . .");
    let second_cell = ui.get_cell_rect(2);
    let gap_x = second_cell.right() + 7;
    ui.click("Fly").advance_ms(34);
    assert!(has_tile_at(&mut ui, gap_x, second_cell.y + 8));
}

#[test]
fn effect_is_shown_temporarily() {
    const BLUE: &str = "0000ff";
    let directory = TestDirectory::with_mod(MOVE_WITH_EFFECT_MOD);
    let mut ui = directory.open_with_board("64 . . .");
    let [x, y] = ui.get_cell_rect(14).center();
    ui.click("Fly").advance_ms(254);
    assert_eq!(ui.get_pixel_hex(x as i32, y as i32 - 15), BLUE);
    ui.advance_ms(2000);
    assert!(!ui.app.is_animating());
}
