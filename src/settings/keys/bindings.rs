//! Maps a key press to its action, given the keymap, the mod's default keys and the keyboard layout.

use strum::IntoEnumIterator;

use super::{Command, Keymap};
use crate::engine::{DirectionId, RulesConfig};
use crate::input::{KeyChord, KeyPress, KeyboardLayout, Modifiers};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyAction {
    Command(Command),
    Move(DirectionId),
    /// The value is an index into [`RulesConfig::actions`].
    ModAction(usize),
}

impl From<Command> for KeyAction {
    fn from(command: Command) -> Self {
        Self::Command(command)
    }
}

/// The key bindings that are active in a game or in menus.
pub struct Bindings<'a> {
    entries: Vec<Binding<'a>>,
    keyboard: &'a KeyboardLayout,
}

struct Binding<'a> {
    chord: &'a KeyChord,
    action: KeyAction,
    /// Whether `chord` names a physical key instead of a logical one.
    is_physical: bool,
    priority: BindingPriority,
}

/// If a press matches several bindings, the one with the earliest variant wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum BindingPriority {
    UserModKey,
    /// See [`Command::is_reserved`].
    Reserved,
    DefaultModKey,
    UserCommand,
    UserMove,
    DefaultCommand,
    /// A mod's direction on a physical key with another label in this layout. It must not shadow that label's command.
    RelabeledModKey,
    DefaultMove,
    /// A command's additional default key. It ranks below moves, so that WASD works in every layout.
    SecondaryDefault,
}

impl<'a> Bindings<'a> {
    /// Binds all commands and the mod's actions. A move command is bound only if the board has its direction.
    pub fn for_game(keymap: &'a Keymap, keyboard: &'a KeyboardLayout, rules: &'a RulesConfig) -> Self {
        let mut bindings = Self { entries: Vec::new(), keyboard };
        for (index, action) in rules.actions.iter().enumerate() {
            bindings.add_mod_bindings(keymap, &action.name, &action.keys, KeyAction::ModAction(index));
        }
        for id in rules.layout.direction_ids() {
            let direction = rules.layout.direction(id);
            bindings.add_mod_bindings(keymap, &direction.name, &direction.keys, KeyAction::Move(id));
        }
        for command in Command::iter() {
            match command.direction_name().map(|name| rules.layout.find_direction(&name)) {
                None => bindings.add_command_bindings(keymap, command, KeyAction::Command(command)),
                Some(Some(id)) => bindings.add_command_bindings(keymap, command, KeyAction::Move(id)),
                Some(None) => {}
            }
        }
        bindings
    }

    /// Binds all commands except diagonal moves. The four orthogonal moves yield [`KeyAction::Command`].
    pub fn for_menus(keymap: &'a Keymap, keyboard: &'a KeyboardLayout) -> Self {
        let mut bindings = Self { entries: Vec::new(), keyboard };
        for command in Command::iter() {
            if command.direction_name().is_none() || command.direction_vector().is_some() {
                bindings.add_command_bindings(keymap, command, KeyAction::Command(command));
            }
        }
        bindings
    }

    pub fn find_action(&self, press: &KeyPress) -> Option<KeyAction> {
        // An unbound press is retried without Shift, so that releasing Shift late does not drop a move.
        let unshifted = KeyPress { modifiers: Modifiers { shift: false, ..press.modifiers }, ..press.clone() };
        self.find_exact_action(press).or_else(|| self.find_exact_action(&unshifted))
    }

    /// Returns the chords that trigger `action`, as labeled in the user's layout. Shadowed bindings are omitted.
    pub fn find_chords(&self, action: KeyAction) -> Vec<KeyChord> {
        let mut chords = Vec::new();
        for binding in self.entries.iter().filter(|binding| binding.action == action) {
            let press = if binding.is_physical {
                self.keyboard.synthesize_physical_press(binding.chord)
            } else {
                self.keyboard.synthesize_logical_press(binding.chord)
            };
            let chord = KeyChord { modifiers: press.modifiers, key: press.logical_key.clone().unwrap_or_default() };
            if self.find_exact_action(&press) == Some(action) && !chords.contains(&chord) {
                chords.push(chord);
            }
        }
        chords
    }

    fn find_exact_action(&self, press: &KeyPress) -> Option<KeyAction> {
        let get_match_priority = |binding: &Binding| {
            let is_logical_match = press.matches_logical(binding.chord, self.keyboard);
            if !binding.is_physical {
                return is_logical_match.then_some(binding.priority);
            }
            let is_relabeled = binding.priority == BindingPriority::DefaultModKey && !is_logical_match;
            let priority = if is_relabeled { BindingPriority::RelabeledModKey } else { binding.priority };
            press.matches_physical(binding.chord).then_some(priority)
        };
        let matches = self.entries.iter().filter_map(|binding| Some((get_match_priority(binding)?, binding.action)));
        matches.min_by_key(|(priority, _)| *priority).map(|(_, action)| action)
    }

    fn add_mod_bindings(&mut self, keymap: &'a Keymap, name: &str, default_chords: &'a [KeyChord], action: KeyAction) {
        let is_physical = matches!(action, KeyAction::Move(_));
        let (chords, priority) = match keymap.get_mod_keys(name) {
            Some(user_chords) => (user_chords, BindingPriority::UserModKey),
            None => (default_chords, BindingPriority::DefaultModKey),
        };
        self.entries.extend(chords.iter().map(|chord| Binding { chord, action, is_physical, priority }));
    }

    fn add_command_bindings(&mut self, keymap: &'a Keymap, command: Command, action: KeyAction) {
        let is_move = command.direction_name().is_some();
        for (index, chord) in keymap.get_command_keys(command).iter().enumerate() {
            let priority = match (is_move, keymap.is_customized(command)) {
                _ if command.is_reserved() => BindingPriority::Reserved,
                (false, true) => BindingPriority::UserCommand,
                (true, true) => BindingPriority::UserMove,
                (false, false) if index == 0 => BindingPriority::DefaultCommand,
                (false, false) => BindingPriority::SecondaryDefault,
                (true, false) => BindingPriority::DefaultMove,
            };
            self.entries.push(Binding { chord, action, is_physical: is_move, priority });
        }
    }
}
