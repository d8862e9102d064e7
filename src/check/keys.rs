//! Finds conflicts between a mod's keys and the default key bindings.

use crate::common::{Error, ModSource, text::capitalize};
use crate::engine::RulesConfig;
use crate::input::KeyChord;
use crate::settings::Command;

pub fn check_reserved_keys(source: &ModSource, config: &RulesConfig) -> Vec<Error> {
    let mut bindings: Vec<(&str, &KeyChord)> = Vec::new();
    for action in &config.actions {
        bindings.extend(action.keys.iter().map(|key| ("actions", key)));
    }
    for id in config.layout.direction_ids() {
        bindings.extend(config.layout.direction(id).keys.iter().map(|key| ("board", key)));
    }
    let check_binding = |(field, key): (&str, &KeyChord)| {
        let command = capitalize(Command::from_default_key(key).filter(|command| command.is_reserved())?.name());
        let message =
            format!("{key} stays with {command}: the key is reserved so that the player can always leave the game");
        Some(Error::new(message).with_hint("choose another key").with_location(source.locate_identifier(field)))
    };
    bindings.into_iter().filter_map(check_binding).collect()
}

/// Describes each default binding that an action overrides. That is allowed, but the player loses the binding.
pub fn describe_overridden_keys(config: &RulesConfig) -> Vec<String> {
    let mut notes = Vec::new();
    for action in &config.actions {
        for key in &action.keys {
            if let Some(command) = Command::from_default_key(key).filter(|command| !command.is_reserved()) {
                notes.push(format!("the action `{}` takes {key} from {}", action.name, capitalize(command.name())));
            }
        }
    }
    notes
}
