use std::process::{Command, Stdio};

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{ConnectionExt, CreateWindowAux, WindowClass};

use super::test_display::{ProcessGuard, TestDisplay};
use crate::support::*;

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn exit_transfers_copied_text_to_clipboard_manager() {
    let mut display = TestDisplay::new();
    let (connection, screen_index) = x11rb::connect(Some(&display.name)).unwrap();
    let intern_atom = |name: &str| connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let manager = connection.generate_id().unwrap();
    let root = connection.setup().roots[screen_index].root;
    connection
        .create_window(0, manager, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &CreateWindowAux::new())
        .unwrap();
    connection.set_selection_owner(manager, intern_atom("CLIPBOARD_MANAGER"), x11rb::CURRENT_TIME).unwrap();
    let save_targets = intern_atom("SAVE_TARGETS");

    let mut reference = display.start_seeded_game(&[]);
    display.assert_frame_matches(&mut reference);
    display.run_xdotool("key ctrl+c ctrl+q");
    assert!(display.wait_for_exit().success());
    wait_until(
        "a SAVE_TARGETS request",
        || matches!(connection.poll_for_event().unwrap(), Some(Event::SelectionRequest(request)) if request.target == save_targets),
    );
}

#[test]
#[ignore = "needs Xvfb, xdotool and xclip"]
fn console_accepts_pasted_text() {
    let mut display = TestDisplay::new();
    let mut reference = display.start_seeded_game(&[]);
    let text_file = display.home.write("line", "game:set(1, 64)\n");
    let mut xclip = Command::new("xclip");
    xclip
        .args(["-quiet", "-selection", "clipboard"])
        .arg(text_file)
        .env("DISPLAY", &display.name)
        .stderr(Stdio::null());
    let _xclip = ProcessGuard(xclip.spawn().expect("xclip must be installed"));
    wait_until("xclip owns the selection", || !display.run_command("xclip", "-out -selection clipboard").is_empty());
    display.run_xdotool("key F12 ctrl+v sleep 1 key Return F12");
    reference.press("f12").type_line("game:set(1, 64)");
    display.assert_frame_matches(reference.press("f12"));
}
