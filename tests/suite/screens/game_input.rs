//! Keyboard and pointer input on the game screen.

use lua2048::app::Event;
use lua2048::model::LaunchOptions;

use super::checks::*;
use crate::support::*;

/// Its action has the default key of Undo.
const CHEAT_MOD: &str =
    "return { actions = { { name = 'cheat', key = 'U', run = function(game) game.score = game.score + 1 end } } }";

#[test]
fn move_keys_are_matched_by_physical_key() {
    for (physical_keys, expected_index) in [("left a h", 4), ("right d l", 7), ("up w k", 1), ("down s j", 13)] {
        for physical_key in physical_keys.split(' ') {
            let directory = TestDirectory::new();
            let mut ui = directory.open_with_board(". . . ./. 64 . .");
            ui.send(Event::Key(create_key_press(physical_key, "o")));
            assert_eq!(find_tile_index(&ui, "64"), Some(expected_index), "{physical_key}");
        }
    }
}

#[test]
fn mod_key_overrides_a_default_key() {
    let directory = TestDirectory::with_mod(CHEAT_MOD);
    assert_eq!(directory.open_app().press("u u").click("Cheat").position().score.get(), 3.0);
}

#[test]
fn configured_key_overrides_a_mod_key() {
    let directory = TestDirectory::with_mod(CHEAT_MOD);
    let mut ui = directory.open_app();
    ui.press("u u u");
    directory.write("config.toml", "mods = 'test'\n[mod_keys]\ncheat = 'x'");
    assert_eq!(ui.reload().press("x u u").position().score.get(), 2.0);
}

#[test]
fn button_responds_to_the_pointer_at_any_window_size() {
    const BUTTON_COLOR: &str = "8f7a66";
    const HOVERED_BUTTON_COLOR: &str = "9f8b77";
    for size in [[540, 720], [1080, 1440], [1920, 1080], [420, 600]] {
        let directory = TestDirectory::new();
        let mut ui = directory.open_with_board("64 . . .");
        let button = ui.resize(size).find_rect("New Game").unwrap();
        let get_button_color = |ui: &mut TestApp| ui.get_pixel_hex(button.x + button.width / 2, button.y + 1);
        assert_eq!(get_button_color(&mut ui), BUTTON_COLOR, "{size:?}");
        ui.send(Event::PointerMoved(button.center()));
        assert_eq!(get_button_color(&mut ui), HOVERED_BUTTON_COLOR, "{size:?}");
        assert_eq!(find_tile_index(ui.click("New Game"), "64"), None, "{size:?}");
    }
}

#[test]
fn swipe_moves_tiles_on_any_board() {
    for (mod_name, board, [dx, dy], expected_index) in [
        ("classic", "64 . . ./. . . ./. . . ./. . . .", [10.0, 90.0], 12),
        ("diagonal", "64 . . ./. . . ./. . . ./. . . .", [70.0, 80.0], 15),
        ("hex", "64 . . . . . . . . . . . . . . . . . .", [-40.0, 70.0], 7),
        ("cube", "64 . . . . . . . . . . . . . . . . . . . . . . . . . .", [50.0, 0.0], 2),
        ("cube", "64 . . . . . . . . . . . . . . . . . . . . . . . . . .", [200.0, 0.0], 6),
    ] {
        let directory = create_directory_with_bundled_mod(mod_name);
        let mut ui = TestApp::new(LaunchOptions { board: Some(board.into()), ..directory.launch_options() });
        let [x, y] = ui.get_cell_rect(1).center();
        ui.drag([x, y], [x + dx, y + dy]);
        assert_eq!(find_tile_index(&ui, "64"), Some(expected_index), "{mod_name}");
    }
}

#[test]
fn pointer_clicks_a_cell() {
    let directory = create_directory_with_bundled_mod("powerups");
    let mut ui = directory.open_with_board("2 4 8 ./16 32 . .");
    let center = ui.get_cell_rect(3).center();
    ui.press("2").drag(center, center);
    assert_eq!(ui.board(), pad_board("2 4 . ./16 32 . ."));
}

#[test]
fn keyboard_cursor_clicks_a_cell() {
    let directory = create_directory_with_bundled_mod("powerups");
    let mut ui = directory.open_with_board("2 4 . ./16 32 . .");
    assert_eq!(ui.press("1 tab enter shift+down shift+right space").board(), pad_board("32 4 . ./16 2 . ."));
}

#[test]
fn cursor_moves_only_among_the_targets() {
    let directory = create_directory_with_bundled_mod("powerups");
    let mut ui = directory.open_with_board(". . 4 ./. . . ./. 8 . .");
    assert_has_node(ui.press("1"), "Pick two tiles");
    assert_eq!(ui.press("tab enter tab enter").board(), pad_board(". . 8 ./. . . ./. 4 . ."));
}

#[test]
fn escape_cancels_an_active_mod_action() {
    let directory = create_directory_with_bundled_mod("powerups");
    let mut ui = directory.open_with_board("2 4 8 .");
    assert_eq!(ui.press("1 tab enter escape").state_json(), r#"{"removes":1,"swaps":1}"#);
}

#[test]
fn new_game_mentions_undo_until_its_first_move() {
    const UNDO_STATUS: &str = "Undo brings the old game back.";
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_board("2 4 8 .");
    assert_has_node(ui.press("down n"), UNDO_STATUS);
    assert_lacks_node(ui.press("left up right"), UNDO_STATUS);
}
