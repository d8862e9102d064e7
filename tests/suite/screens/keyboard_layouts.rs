//! Simulated keyboard layouts other than US. The window tests use real ones.

use lua2048::app::Event;
use lua2048::input::{KeyPress, Modifiers};
use lua2048::model::PlatformRequest;

use super::checks::*;
use crate::support::*;

/// The character that each layout has on the same physical keys.
const US: &str = "qwertyuiopasdfghjkl;zxcvbnm";
const COLEMAK: &str = "qwfpgjluy;arstdhneiozxcvbkm";
const GREEK: &str = ";ςερτυθιοπασδφγηξκλ΄ζχψωβνμ";

fn open_with_layout(directory: &TestDirectory, layout: &str) -> TestApp {
    let mut ui = directory.open_with_board("64 . . .");
    ui.send(Event::KeyboardLayout(US.chars().map(String::from).zip(layout.chars().map(String::from)).collect()));
    ui
}

/// Returns a press of the key that types `character` in `layout`.
fn find_key(layout: &str, character: char) -> KeyPress {
    let (physical_key, _) = US.chars().zip(layout.chars()).find(|(_, other)| *other == character).unwrap();
    create_key_press(&physical_key.to_string(), &character.to_string())
}

fn add_ctrl(key: KeyPress) -> KeyPress {
    KeyPress { modifiers: Modifiers { ctrl: true, ..Modifiers::default() }, ..key }
}

#[test]
fn colemak_move_uses_the_physical_key() {
    let directory = TestDirectory::new();
    let mut ui = open_with_layout(&directory, COLEMAK);
    ui.send(Event::Key(find_key(COLEMAK, 's')));
    assert_eq!(find_tile_index(&ui, "64"), Some(3));
}

#[test]
fn colemak_command_takes_priority_over_the_move_on_its_physical_key() {
    let directory = TestDirectory::new();
    let mut ui = open_with_layout(&directory, COLEMAK);
    ui.press("right").send(Event::Key(find_key(COLEMAK, 'n')));
    assert_eq!(find_tile_index(&ui, "64"), None, "no new game was started");
}

#[test]
fn help_shows_the_effective_colemak_keys() {
    let directory = TestDirectory::new();
    let labels = join_labels(open_with_layout(&directory, COLEMAK).press("f1"));
    assert_contains_all(labels, &["New game: N|", "Right: →, S, Num 6", "Down: ↓, R, Num 2"]);
}

#[test]
fn greek_shortcut_uses_the_physical_key() {
    let directory = TestDirectory::new();
    let mut ui = open_with_layout(&directory, GREEK);
    ui.send(Event::Key(add_ctrl(find_key(GREEK, ';'))));
    assert_eq!(ui.app.take_output().requests, [PlatformRequest::Quit]);
}

#[test]
fn logical_arrow_takes_priority_over_its_physical_key() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_board("64 . . .");
    // The Neo layout has Down on the physical D key.
    ui.send(Event::Key(create_key_press("d", "down")));
    assert_eq!(find_tile_index(&ui, "64"), Some(12));
}

#[test]
fn shortcut_uses_the_logical_key_unless_that_is_not_latin() {
    for (physical_key, logical_key) in [("w", "z"), ("z", "я")] {
        let directory = TestDirectory::new();
        let mut ui = directory.open_with_board("2 2 . .");
        ui.press("left").send(Event::Key(add_ctrl(create_key_press(physical_key, logical_key))));
        assert_eq!(ui.board(), pad_board("2 2 . ."), "{logical_key}");
    }
}
