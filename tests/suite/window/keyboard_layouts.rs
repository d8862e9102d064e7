//! Key handling with real XKB layouts.

use lua2048::app::Event;

use super::test_display::TestDisplay;

/// The three letter rows. Each entry of `LAYOUTS` lists its characters in the same physical order.
const US: &str = "qwertyuiop[ asdfghjkl; zxcvbnm,./";
const LAYOUTS: [(&str, &str); 13] = [
    ("us", US),
    ("de", "qwertzuiopü asdfghjklö yxcvbnm,.-"),
    ("fr", "azertyuiop^ qsdfghjklm wxcvbn,;:!"),
    ("fr(bepo)", "bépoè^vdljz auie,ctsrn àyx.k'qghf"),
    ("us(dvorak)", "',.pyfgcrl/ aoeuidhtns ;qjkxbmwvz"),
    ("us(colemak)", "qwfpgjluy;[ arstdhneio zxcvbkm,./"),
    ("us(workman)", "qdrwbjfup;[ ashtgyneoi zxmcvkl,./"),
    ("de(neo)", "xvlcwkhgfqß uiaeosnrtd üöäpzbm,.j"),
    ("tr(f)", "fgğıodrnhpq uieaütkmly jövcçzsb.,"),
    ("gr", ";ςερτυθιοπ[ ασδφγηξκλ´ ζχψωβνμ,./"),
    ("ru", "йцукенгшщзх фывапролдж ячсмитьбю."),
    ("il", "/'קראטוןםפ] שדגכעיחלךף זסבהנמצתץ."),
    ("ara", "ضصثقفغعهخحج شسيبلاتنمك ئءؤرﻻىةوزظ"),
];

/// Returns the X11 keycode that produces `letter` in `layout`, or in the US layout if `layout` lacks it.
fn get_keycode(layout: &str, letter: char) -> usize {
    let find_index = |layout: &str| layout.chars().position(|label| label == letter);
    let mut keycodes = (24..=35).chain(38..=48).chain(52..);
    keycodes.nth(find_index(layout).or(find_index(US)).unwrap()).unwrap()
}

#[test]
#[ignore = "needs Xvfb, xdotool and setxkbmap"]
fn bindings_adapt_to_every_layout() {
    // Moves are bound to physical keys and commands to characters, and the help screen shows the resulting keys.
    for (name, layout) in LAYOUTS {
        println!("{name}");
        let mut display = TestDisplay::new();
        // The first key from xdotool resets the layout to that of the XTEST keyboard.
        display.run_xdotool("key Shift_L");
        display.run_command("setxkbmap", name);
        let mut reference = display.start_seeded_game(&[]);
        for (us_letter, direction) in [('w', "up"), ('a', "left"), ('s', "down"), ('d', "right")] {
            let (label, _) = layout.chars().zip(US.chars()).find(|(_, other)| *other == us_letter).unwrap();
            // A command bound to the character takes precedence over the move.
            if !"unimt".contains(label) {
                display.run_xdotool(&format!("key {}", get_keycode(US, us_letter)));
                reference.press(direction);
            }
        }
        let [u, z, n, q] = ['u', 'z', 'n', 'q'].map(|letter| get_keycode(layout, letter));
        // Arrows are sent by keycode, because xdotool may resolve their names to a higher layer of the letter keys.
        display.run_xdotool(&format!("key 113 111 114 {u} 37+{z}"));
        display.assert_frame_matches(reference.press("left up right u u"));
        display.run_xdotool(&format!("key {n}"));
        display.assert_frame_matches(reference.press("n"));

        reference
            .send(Event::KeyboardLayout(US.chars().map(String::from).zip(layout.chars().map(String::from)).collect()));
        display.run_xdotool("key F1");
        display.assert_frame_matches(reference.press("f1"));
        display.run_xdotool(&format!("key 37+{q}"));
        assert!(display.wait_for_exit().success());
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and setxkbmap"]
fn caps_lock_does_not_change_bindings() {
    let mut display = TestDisplay::new();
    display.run_command("setxkbmap", "fr");
    let mut reference = display.start_seeded_game(&[]);
    // These are the keycodes of A, W and D on a US keyboard. On AZERTY, keycode 25 produces Z.
    display.run_xdotool("key 38 25 Caps_Lock 40 Caps_Lock ctrl+25");
    display.assert_frame_matches(reference.press("left up right u"));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn key_held_while_focus_arrives_is_ignored() {
    let mut display = TestDisplay::new();
    let mut reference = display.start_seeded_game(&[]);
    let root = display.run_command("xdotool", "search --maxdepth 0 --name .*");
    display.run_xdotool(&format!("windowfocus --sync {root} keydown Down"));
    display.focus_window();
    display.run_xdotool("keyup Down key Right");
    display.assert_frame_matches(reference.press("right"));
}

#[test]
#[ignore = "needs Xvfb, xdotool and setxkbmap"]
fn compose_sequence_types_one_character() {
    const COMPOSE_KEYCODE: usize = 135;
    let mut display = TestDisplay::new();
    display.run_xdotool("key Shift_L");
    display.run_command("setxkbmap", "us -option compose:menu");
    display.game_environment.push(("LC_ALL", "C.UTF-8".to_owned()));
    let mut reference = display.start_seeded_game(&[]);
    // Outside a text input, A moves left.
    let [a, e] = ['a', 'e'].map(|letter| get_keycode(US, letter));
    display.run_xdotool(&format!("key F12 sleep 0.5 key {COMPOSE_KEYCODE} {a} {e}"));
    reference.press("f12").send(Event::Text("æ".to_owned()));
    display.assert_frame_matches(&mut reference);
}
