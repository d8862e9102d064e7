//! Translates winit's input events and key names to those of the app.

use std::collections::HashSet;

use winit::event::{Ime, KeyEvent, MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;
use winit::window::Theme;

use crate::app::Event;
use crate::input::{KeyChord, KeyPress, Modifiers};

#[derive(Default)]
pub struct EventTranslator {
    /// Whether a text input has the focus.
    pub has_text_input: bool,
    modifiers: ModifiersState,
    /// Keys that were already down when the window gained focus. They are ignored until they are released.
    ignored_keys: HashSet<PhysicalKey>,
    /// Only the first touch point acts as the pointer.
    primary_touch_id: Option<u64>,
}

impl EventTranslator {
    pub fn translate(&mut self, event: WindowEvent) -> Vec<Event> {
        let event = match event {
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => return self.translate_key(&event, is_synthetic),
            WindowEvent::Touch(touch) => return self.translate_touch(touch),
            WindowEvent::ModifiersChanged(modifiers) => {
                self.modifiers = modifiers.state();
                return Vec::new();
            }
            WindowEvent::Ime(Ime::Commit(text)) => Event::Text(text),
            WindowEvent::Ime(Ime::Preedit(text, _)) => Event::Preedit(text),
            WindowEvent::CursorMoved { position, .. } => Event::PointerMoved(position.into()),
            WindowEvent::CursorLeft { .. } => Event::PointerLeft,
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } if state.is_pressed() => {
                Event::PointerDown
            }
            WindowEvent::MouseInput { button: MouseButton::Left, .. } => Event::PointerUp,
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => Event::ScrollLines(-lines),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(delta), .. } => {
                Event::ScrollPixels(-delta.y as f32)
            }
            WindowEvent::Focused(has_focus) => Event::FocusChanged(has_focus),
            WindowEvent::ThemeChanged(theme) => Event::DarkModeChanged(theme == Theme::Dark),
            WindowEvent::DroppedFile(path) => Event::FileDropped(path),
            _ => return Vec::new(),
        };
        vec![event]
    }

    fn translate_key(&mut self, event: &KeyEvent, is_synthetic: bool) -> Vec<Event> {
        if !event.state.is_pressed() {
            self.ignored_keys.remove(&event.physical_key);
            return Vec::new();
        }
        if is_synthetic {
            self.ignored_keys.insert(event.physical_key);
        }
        let is_modifier = matches!(
            event.logical_key,
            Key::Named(NamedKey::Control | NamedKey::Alt | NamedKey::AltGraph | NamedKey::Shift | NamedKey::Super)
        );
        // libxkbcommon reports the keys of an unfinished Compose sequence without text. They must not run commands.
        let is_composing = cfg!(target_os = "linux")
            && self.has_text_input
            && event.text.is_none()
            && matches!(event.logical_key, Key::Dead(_) | Key::Character(_));
        if is_modifier || is_composing || self.ignored_keys.contains(&event.physical_key) {
            return Vec::new();
        }
        let physical_key = get_physical_key_name(event.physical_key);
        let text = event.text.as_deref().map(str::to_owned);
        let mut events = Vec::new();
        if let (Some(physical_key), Key::Character(unmodified_key)) = (&physical_key, event.key_without_modifiers())
            && physical_key.chars().count() == 1
        {
            events.push(Event::KeyLabel(physical_key.clone(), unmodified_key.to_lowercase()));
        }
        let modifiers = convert_modifiers(self.modifiers, text.as_deref(), cfg!(target_os = "macos"));
        events.push(Event::Key(KeyPress {
            physical_key,
            logical_key: get_logical_key_name(&event.logical_key),
            modifiers,
            text,
            is_repeat: event.repeat,
        }));
        events
    }

    fn translate_touch(&mut self, touch: Touch) -> Vec<Event> {
        if *self.primary_touch_id.get_or_insert(touch.id) != touch.id {
            return Vec::new();
        }
        let moved = Event::PointerMoved(touch.location.into());
        match touch.phase {
            TouchPhase::Started => vec![moved, Event::PointerDown],
            TouchPhase::Moved => vec![moved],
            TouchPhase::Ended => {
                self.primary_touch_id = None;
                vec![moved, Event::PointerUp, Event::PointerLeft]
            }
            TouchPhase::Cancelled => {
                self.primary_touch_id = None;
                vec![Event::PointerCancelled, Event::PointerLeft]
            }
        }
    }
}

/// Returns the `[keys]` name of the key at this position on a US keyboard.
pub fn get_physical_key_name(key: PhysicalKey) -> Option<String> {
    let PhysicalKey::Code(code) = key else { return None };
    let symbol = match code {
        KeyCode::Backquote => "`",
        KeyCode::Equal => "=",
        KeyCode::BracketLeft => "[",
        KeyCode::BracketRight => "]",
        KeyCode::Backslash => "\\",
        KeyCode::Semicolon => ";",
        KeyCode::Quote => "'",
        KeyCode::Comma => ",",
        KeyCode::Period => ".",
        KeyCode::Slash => "/",
        _ => return normalize_key_name(format!("{code:?}").trim_prefix("Key").trim_prefix("Digit")),
    };
    Some(symbol.to_owned())
}

pub fn get_logical_key_name(key: &Key) -> Option<String> {
    match key {
        Key::Character(text) => Some(text.to_lowercase()),
        Key::Named(name) => normalize_key_name(&format!("{name:?}")),
        _ => None,
    }
}

/// Converts a winit name, such as `ArrowUp`, to its `[keys]` name. The chord parser accepts both.
fn normalize_key_name(name: &str) -> Option<String> {
    name.parse().ok().map(|chord: KeyChord| chord.key)
}

/// On macOS, Cmd maps to Ctrl, and Option is not a modifier when it produces a character.
fn convert_modifiers(state: ModifiersState, text: Option<&str>, is_macos: bool) -> Modifiers {
    let ctrl = state.control_key();
    let alt = state.alt_key();
    let shift = state.shift_key();
    let logo = state.super_key();
    if !is_macos {
        return Modifiers { ctrl, alt, shift, logo };
    }
    let produces_text = text.is_some_and(|text| !text.contains(char::is_control)) && !ctrl && !logo;
    Modifiers { ctrl: ctrl || logo, alt: alt && !produces_text, shift, logo: false }
}

#[cfg(test)]
mod tests {
    use winit::event::DeviceId;

    use super::*;

    const CTRL: Modifiers = Modifiers { ctrl: true, alt: false, shift: false, logo: false };

    fn translate_touch(translator: &mut EventTranslator, id: u64, phase: TouchPhase, x: f64) -> String {
        let touch = Touch { device_id: DeviceId::dummy(), phase, location: (x, 5.0).into(), force: None, id };
        format!("{:?}", translator.translate(WindowEvent::Touch(touch)))
    }

    #[test]
    fn cmd_maps_to_ctrl_on_macos() {
        assert_eq!(convert_modifiers(ModifiersState::SUPER, Some("z"), true), CTRL);
    }

    #[test]
    fn super_maps_to_logo_on_other_systems() {
        let expected = Modifiers { logo: true, ..Modifiers::default() };
        assert_eq!(convert_modifiers(ModifiersState::SUPER, Some("z"), false), expected);
    }

    #[test]
    fn option_that_produces_text_is_not_a_modifier() {
        assert_eq!(convert_modifiers(ModifiersState::ALT, Some("{"), true), Modifiers::default());
    }

    #[test]
    fn option_without_text_maps_to_alt() {
        let expected = Modifiers { alt: true, ..Modifiers::default() };
        assert_eq!(convert_modifiers(ModifiersState::ALT, None, true), expected);
    }

    #[test]
    fn only_first_touch_point_moves_pointer() {
        let mut translator = EventTranslator::default();
        let mut touch = |id, phase, x| translate_touch(&mut translator, id, phase, x);
        assert_eq!(touch(7, TouchPhase::Started, 1.0), "[PointerMoved([1.0, 5.0]), PointerDown]");
        assert_eq!(touch(8, TouchPhase::Started, 9.0), "[]");
        assert_eq!(touch(8, TouchPhase::Ended, 9.0), "[]");
        assert_eq!(touch(7, TouchPhase::Ended, 90.0), "[PointerMoved([90.0, 5.0]), PointerUp, PointerLeft]");
    }
}
