use std::fmt;
use std::str::FromStr;

use crate::bail;
use crate::common::{Error, Result, text};

/// The space-separated names of the keys that do not type a character.
const NAMED_KEYS: &str = "left right up down enter space tab escape backspace delete insert home end pageup pagedown \
    f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 \
    numpad0 numpad1 numpad2 numpad3 numpad4 numpad5 numpad6 numpad7 numpad8 numpad9";

/// A key with its modifiers, parsed from the notation of `[keys]` and mods: `ctrl+z`, `F1`, `?`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KeyChord {
    pub modifiers: Modifiers,
    /// One lowercase character, or the name of a non-character key such as `enter`.
    pub key: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    /// The Ctrl key, or Cmd on macOS.
    pub ctrl: bool,
    pub alt: bool,
    pub shift: bool,
    /// The Super or Windows key.
    pub logo: bool,
}

impl KeyChord {
    /// Returns whether `key` is a single character.
    pub fn is_character(&self) -> bool {
        self.key.chars().count() == 1
    }

    /// Formats the chord in the notation of `config.toml`, such as `ctrl+z`.
    pub fn to_config_string(&self) -> String {
        let Modifiers { ctrl, alt, shift, logo } = self.modifiers;
        let prefixes = [(ctrl, "ctrl+"), (alt, "alt+"), (shift, "shift+"), (logo, "super+")];
        let pressed_prefixes = prefixes.into_iter().filter_map(|(is_pressed, prefix)| is_pressed.then_some(prefix));
        pressed_prefixes.chain([self.key.as_str()]).collect()
    }
}

impl FromStr for KeyChord {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text: String = text.to_lowercase().split_whitespace().collect();
        // The last character is never a separator, because the key can be `+` or `-`.
        let last_char_offset = text.char_indices().last().map_or_default(|(offset, _)| offset);
        let key_offset = text[..last_char_offset].rfind(['+', '-']).map_or_default(|offset| offset + 1);
        let (modifier_names, key) = text.split_at(key_offset);
        let mut modifiers = Modifiers::default();
        for name in modifier_names.split_terminator(['+', '-']) {
            match name {
                "ctrl" | "control" => modifiers.ctrl = true,
                "alt" | "option" => modifiers.alt = true,
                "shift" => modifiers.shift = true,
                // On macOS, Cmd has the function of Ctrl.
                "super" | "cmd" | "command" | "meta" if cfg!(target_os = "macos") => modifiers.ctrl = true,
                "super" | "cmd" | "command" | "win" | "meta" => modifiers.logo = true,
                _ => bail!("{}", text::format_unknown_name("modifier", name, ["ctrl", "alt", "shift", "super"])),
            }
        }
        let key = match key.trim_start_matches("arrow") {
            "esc" => "escape",
            "return" => "enter",
            "del" => "delete",
            "plus" => "+",
            "minus" => "-",
            key => key,
        };
        if key.chars().count() != 1 && !NAMED_KEYS.split(' ').any(|name| name == key) {
            bail!("{}", text::format_unknown_name("key", key, NAMED_KEYS.split(' ')));
        }
        Ok(Self { modifiers, key: key.to_owned() })
    }
}

/// Formats the chord with key cap labels, such as `Ctrl+Z` or `←`.
impl fmt::Display for KeyChord {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Modifiers { ctrl, alt, shift, logo } = self.modifiers;
        let [ctrl_name, alt_name] = if cfg!(target_os = "macos") { ["Cmd", "Option"] } else { ["Ctrl", "Alt"] };
        for (is_pressed, name) in [(ctrl, ctrl_name), (alt, alt_name), (shift, "Shift"), (logo, "Super")] {
            if is_pressed {
                write!(f, "{name}+")?;
            }
        }
        let label = match self.key.as_str() {
            "left" => "←",
            "right" => "→",
            "up" => "↑",
            "down" => "↓",
            "escape" => "Esc",
            "pageup" => "PageUp",
            "pagedown" => "PageDown",
            key => &key.replace("numpad", "Num "),
        };
        let mut characters = label.chars();
        characters.next().map_or(Ok(()), |first| write!(f, "{}{}", first.to_uppercase(), characters.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_chord(text: &str) -> KeyChord {
        text.parse().unwrap()
    }

    fn get_parse_error(text: &str) -> String {
        text.parse::<KeyChord>().unwrap_err().to_string()
    }

    #[test]
    fn alternative_spelling_is_normalized() {
        for (input, expected) in [
            ("Ctrl+Z", "ctrl+z"),
            ("shift + CONTROL + z", "ctrl+shift+z"),
            ("ctrl-y", "ctrl+y"),
            ("ctrl++", "ctrl++"),
            ("-", "-"),
            ("ArrowLeft", "left"),
            ("Page Up", "pageup"),
        ] {
            assert_eq!(parse_chord(input).to_config_string(), expected, "{input}");
        }
    }

    #[test]
    fn display_uses_key_cap_labels() {
        for (input, expected) in [("-", "-"), ("shift++", "Shift++"), ("left", "←"), ("pageup", "PageUp"), ("é", "É")]
        {
            assert_eq!(parse_chord(input).to_string(), expected, "{input}");
        }
    }

    #[test]
    fn display_uses_the_platform_modifier_name() {
        let expected = if cfg!(target_os = "macos") { "Cmd+Shift+Z" } else { "Ctrl+Shift+Z" };
        assert_eq!(parse_chord("shift+ctrl+z").to_string(), expected);
    }

    #[test]
    fn misspelled_modifier_gets_a_suggestion() {
        assert_eq!(get_parse_error("ctlr+z"), "unknown modifier `ctlr`; did you mean `ctrl`?");
    }

    #[test]
    fn misspelled_key_gets_a_suggestion() {
        assert_eq!(get_parse_error("spcae"), "unknown key `spcae`; did you mean `space`?");
    }

    #[test]
    fn empty_key_is_rejected() {
        assert_eq!(get_parse_error(""), "unknown key ``");
    }
}
