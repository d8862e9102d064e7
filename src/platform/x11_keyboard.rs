//! Reads the keyboard layout from the X server. winit reports the character of a key only when it is pressed.

use winit::keyboard::PhysicalKey;
use winit::platform::scancode::PhysicalKeyExtScancode;
use x11rb::protocol::xkb::{self, ConnectionExt};

use super::input::get_physical_key_name;
use crate::input::KeyboardLayout;

/// An X11 keycode is the Linux scancode plus this offset.
const MIN_KEYCODE: u8 = 8;
/// Higher keycodes are function keys, modifiers and the numeric keypad.
const MAX_CHARACTER_KEYCODE: u8 = 61;

pub fn read_keyboard_layout() -> Option<KeyboardLayout> {
    let (connection, _) = x11rb::connect(None).ok()?;
    connection.xkb_use_extension(1, 0).ok()?.reply().ok()?;
    let keyboard = xkb::ID::USE_CORE_KBD.into();
    let group = usize::from(u8::from(connection.xkb_get_state(keyboard).ok()?.reply().ok()?.group));
    let symbols = xkb::MapPart::KEY_SYMS;
    let no_parts = xkb::MapPart::default();
    let map = connection.xkb_get_map(
        keyboard,
        symbols,
        no_parts,
        0,
        0,
        0,
        0,
        0,
        0,
        0,
        0,
        Default::default(),
        0,
        0,
        0,
        0,
        0,
        0,
    );
    let map = map.ok()?.reply().ok()?;

    let get_key_label = |(keycode, key): (u8, &xkb::KeySymMap)| {
        let physical_key = get_physical_key_name(PhysicalKey::from_scancode(keycode.checked_sub(MIN_KEYCODE)?.into()))?;
        let group_count = usize::from(key.group_info & 0x0f).max(1);
        let symbol = xkeysym::Keysym::new(*key.syms.get(group % group_count * usize::from(key.width))?);
        let label = symbol.key_char().filter(|c| !c.is_control() && !c.is_whitespace())?;
        Some((physical_key, label.to_lowercase().collect()))
    };
    Some(
        (map.first_key_sym..=MAX_CHARACTER_KEYCODE)
            .zip(map.map.syms_rtrn.as_ref()?)
            .filter_map(get_key_label)
            .collect(),
    )
}
