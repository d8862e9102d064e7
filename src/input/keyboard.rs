//! Key presses, and how they match a [`KeyChord`] on any keyboard layout.
//!
//! A *physical key* is a position on the keyboard, named by its label in the US layout. A *logical key* is the label
//! of that position in the user's layout.

use std::collections::BTreeMap;

use super::{KeyChord, Modifiers};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyPress {
    /// The key's name in the US layout.
    pub physical_key: Option<String>,
    /// The key's lowercase name in the user's layout.
    pub logical_key: Option<String>,
    pub modifiers: Modifiers,
    /// The text that the press inserts.
    pub text: Option<String>,
    /// Whether auto-repeat generated the press.
    pub is_repeat: bool,
}

impl KeyPress {
    /// Returns the press that produces `chord` in the US layout.
    pub fn from_chord(chord: &KeyChord) -> Self {
        let key = Some(chord.key.clone());
        let text = if chord.is_character() && !chord.modifiers.ctrl { key.clone() } else { None };
        Self { physical_key: key.clone(), logical_key: key, modifiers: chord.modifiers, text, is_repeat: false }
    }

    /// Returns the chord that binds this press, or `None` if the config has no name for the key.
    /// `is_physical` selects the physical name of a character key.
    pub fn to_chord(&self, is_physical: bool) -> Option<KeyChord> {
        let is_numpad = self.physical_key.as_ref().is_some_and(|key| key.starts_with("numpad"));
        let is_character = self.logical_key.as_ref().is_some_and(|key| key.chars().count() == 1);
        let uses_physical_name = is_numpad || (is_physical && is_character);
        let name = self.physical_key.as_ref().filter(|_| uses_physical_name).or(self.logical_key.as_ref())?;
        let chord: KeyChord = name.parse().ok()?;
        // A symbol's name already reflects Shift, so Shift is not recorded as a modifier.
        let is_symbol = !uses_physical_name && is_character && !name.starts_with(char::is_alphabetic);
        Some(KeyChord { modifiers: Modifiers { shift: self.modifiers.shift && !is_symbol, ..self.modifiers }, ..chord })
    }

    /// Returns whether the press is `logical_key` with no modifier other than Shift.
    pub fn is_unmodified_key(&self, logical_key: &str) -> bool {
        self.logical_key.as_deref() == Some(logical_key)
            && Modifiers { shift: false, ..self.modifiers } == Modifiers::default()
    }

    /// Matches `chord` by physical key. Moves use this, so that WASD keeps its shape in every layout.
    pub fn matches_physical(&self, chord: &KeyChord) -> bool {
        // A letter key that a keyboard layer remaps to an arrow matches only that arrow.
        let is_remapped = chord.is_character() && self.logical_key.as_ref().is_some_and(|key| key.chars().count() > 1);
        (self.has_physical_key(chord) && !is_remapped) || (!is_latin_letter(&chord.key) && self.has_logical_key(chord))
    }

    /// Matches `chord` by logical key. Commands use this, so that Ctrl+Z is on the key labeled Z.
    pub fn matches_logical(&self, chord: &KeyChord, layout: &KeyboardLayout) -> bool {
        if self.has_logical_key(chord) {
            return true;
        }
        if !self.has_physical_key(chord) {
            return false;
        }
        // The physical key is the fallback if the layout lacks the logical one: Greek has no Q, and AZERTY has no
        // unshifted digits.
        let has_other_function =
            self.logical_key.as_ref().is_some_and(|key| is_latin_letter(key) || key.chars().count() > 1);
        chord.key.starts_with("numpad") || (!has_other_function && layout.find_physical_key(&chord.key).is_none())
    }

    fn has_physical_key(&self, chord: &KeyChord) -> bool {
        self.physical_key.as_ref() == Some(&chord.key) && self.modifiers == chord.modifiers
    }

    fn has_logical_key(&self, chord: &KeyChord) -> bool {
        // Shift is ignored for a symbol such as `?`, because only some layouts need Shift to type it.
        let is_symbol = chord.is_character() && !chord.key.starts_with(char::is_alphabetic);
        let shift = self.modifiers.shift && (chord.modifiers.shift || !is_symbol);
        self.logical_key.as_ref() == Some(&chord.key) && Modifiers { shift, ..self.modifiers } == chord.modifiers
    }
}

/// Maps physical keys to logical keys. It contains only the keys that the system reported or the user pressed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyboardLayout(BTreeMap<String, String>);

impl KeyboardLayout {
    /// Records an unmodified key. If it contradicts a recorded key, the user has switched layouts: the method then
    /// clears the other keys and returns true.
    pub fn record_key(&mut self, physical_key: &str, logical_key: &str) -> bool {
        let has_layout_changed = self.0.get(physical_key).is_some_and(|recorded| recorded != logical_key);
        if has_layout_changed {
            self.0.clear();
        }
        self.0.insert(physical_key.to_owned(), logical_key.to_owned());
        has_layout_changed
    }

    /// Returns a press of the physical key that `chord` names.
    pub fn synthesize_physical_press(&self, chord: &KeyChord) -> KeyPress {
        let press = KeyPress::from_chord(chord);
        KeyPress { logical_key: self.0.get(&chord.key).cloned().or(press.logical_key), ..press }
    }

    /// Returns a press of the logical key that `chord` names, or of its physical fallback if the layout lacks it.
    pub fn synthesize_logical_press(&self, chord: &KeyChord) -> KeyPress {
        let key_at_us_position = self.0.get(&chord.key);
        match self.find_physical_key(&chord.key) {
            Some(physical_key) => KeyPress { physical_key: Some(physical_key.clone()), ..KeyPress::from_chord(chord) },
            // A Latin layout has the requested letter too, on a key that is not recorded yet.
            None if key_at_us_position.is_some_and(|key| is_latin_letter(key)) => {
                KeyPress { physical_key: None, ..KeyPress::from_chord(chord) }
            }
            None if is_latin_letter(&chord.key) => self.synthesize_physical_press(chord),
            None => KeyPress::from_chord(chord),
        }
    }

    fn find_physical_key(&self, logical_key: &str) -> Option<&String> {
        self.0.iter().find(|(_, recorded)| *recorded == logical_key).map(|(physical_key, _)| physical_key)
    }
}

/// Collects `(physical_key, logical_key)` pairs.
impl FromIterator<(String, String)> for KeyboardLayout {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        Self(pairs.into_iter().collect())
    }
}

fn is_latin_letter(key: &str) -> bool {
    key.len() == 1 && key.starts_with(|character: char| character.is_ascii_alphabetic())
}
