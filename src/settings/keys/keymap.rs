//! Parses the `[keys]` and `[mod_keys]` tables of the config.

use std::collections::{BTreeMap, BTreeSet};

use strum::IntoEnumIterator;

use super::Command;
use crate::common::Error;
use crate::input::KeyChord;
use crate::settings::source_map::SourceMap;
use crate::settings::style::OneOrMany;

/// The configured keys, merged with the default keys.
#[derive(Clone, Debug)]
pub struct Keymap {
    /// The keys of every command.
    commands: BTreeMap<Command, Vec<KeyChord>>,
    customized_commands: BTreeSet<Command>,
    /// The user's keys for mod actions and directions, by lowercase name.
    mod_keys: BTreeMap<String, Vec<KeyChord>>,
}

/// An input that the user can bind keys to.
#[derive(Clone, Debug, PartialEq)]
pub enum BindingTarget {
    Command(Command),
    /// The value is the name of a mod's action or direction.
    ModInput(String),
}

/// The chords that the config has bound so far, each with the key path of its entry.
type AssignedKeys = Vec<(KeyChord, String)>;

impl Keymap {
    /// Parses the two config tables. A key that the config binds to one command is removed from all default bindings.
    pub(in crate::settings) fn new(
        command_table: &BTreeMap<Command, OneOrMany>,
        mod_table: &BTreeMap<String, OneOrMany>,
        source_map: &SourceMap,
        errors: &mut Vec<Error>,
    ) -> Self {
        let to_key_path = |command: Command| format!("keys.{}", command.name());
        // Entries are parsed in file order, so that a duplicate key is reported at its second occurrence.
        let mut entries: Vec<_> = command_table.iter().collect();
        entries.sort_by_key(|(command, _)| source_map.locate(to_key_path(**command)).line);

        let mut assigned_keys = AssignedKeys::new();
        let mut commands = BTreeMap::new();
        for (&command, keys) in entries {
            commands.insert(command, parse_chords(&to_key_path(command), keys, &mut assigned_keys, source_map, errors));
        }
        let mut customized_commands = BTreeSet::new();
        for command in Command::iter() {
            let mut default_keys = command.default_keys();
            if commands.get(&command).is_some_and(|configured_keys| *configured_keys != default_keys) {
                customized_commands.insert(command);
            }
            default_keys.retain(|chord| assigned_keys.iter().all(|(assigned, _)| assigned != chord));
            commands.entry(command).or_insert(default_keys);
        }
        let mut mod_keys = BTreeMap::new();
        for (name, keys) in mod_table {
            // Entries may share a key, because their mods are not necessarily played together.
            let chords = parse_chords(&format!("mod_keys.{name}"), keys, &mut AssignedKeys::new(), source_map, errors);
            mod_keys.insert(name.clone(), chords);
        }
        Self { commands, customized_commands, mod_keys }
    }

    pub fn get_command_keys(&self, command: Command) -> &[KeyChord] {
        &self.commands[&command]
    }

    /// Returns the user's keys for the mod action or direction `name`, or `None` if it has the mod's default keys.
    pub fn get_mod_keys(&self, name: &str) -> Option<&[KeyChord]> {
        self.mod_keys.get(&name.to_lowercase()).map(Vec::as_slice)
    }

    /// Returns the commands and mod inputs whose keys the user has changed.
    pub fn list_customized_targets(&self) -> Vec<BindingTarget> {
        let commands = self.customized_commands.iter().copied().map(BindingTarget::Command);
        commands.chain(self.mod_keys.keys().cloned().map(BindingTarget::ModInput)).collect()
    }

    /// Binds `target` to `keys`. `None` restores its default keys.
    pub(in crate::settings) fn rebind(&mut self, target: &BindingTarget, keys: Option<&[KeyChord]>) {
        match (target, keys) {
            (BindingTarget::Command(command), Some(keys)) => {
                self.commands.insert(*command, keys.to_vec());
                self.customized_commands.insert(*command);
            }
            (BindingTarget::Command(command), None) => {
                self.commands.insert(*command, command.default_keys());
                self.customized_commands.remove(command);
            }
            (BindingTarget::ModInput(name), Some(keys)) => _ = self.mod_keys.insert(name.to_lowercase(), keys.to_vec()),
            (BindingTarget::ModInput(name), None) => _ = self.mod_keys.remove(&name.to_lowercase()),
        }
    }

    pub(super) fn is_customized(&self, command: Command) -> bool {
        self.customized_commands.contains(&command)
    }
}

/// Parses the entry at `key_path`, and adds its chords to `assigned_keys`.
/// A key that is invalid or already assigned is skipped and reported in `errors`.
fn parse_chords(
    key_path: &str,
    keys: &OneOrMany,
    assigned_keys: &mut AssignedKeys,
    source_map: &SourceMap,
    errors: &mut Vec<Error>,
) -> Vec<KeyChord> {
    let mut chords = Vec::new();
    for (index, key) in keys.as_slice().iter().enumerate() {
        let result =
            key.parse().and_then(|chord| match assigned_keys.iter().find(|(assigned, _)| *assigned == chord) {
                Some((_, first_path)) => {
                    Err(Error::new(format!("the key `{key}` is bound twice: to `{first_path}` and to `{key_path}`")))
                }
                None => Ok(chord),
            });
        match result {
            Ok(chord) => chords.push(chord),
            Err(error) => errors.push(error.with_location(source_map.locate(format!("{key_path}.{index}")))),
        }
    }
    assigned_keys.extend(chords.iter().map(|chord| (chord.clone(), key_path.to_owned())));
    chords
}
