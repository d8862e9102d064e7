//! Reads a mod's `actions`.

use std::cell::Cell;
use std::sync::Arc;

use mlua::Value;

use crate::bail;
use crate::common::Result;
use crate::engine::Action;
use crate::script::hooks::{Access, ActionHooks, Hook};
use crate::script::values::{TableReader, read_function, read_list, read_string, type_error};

pub const ACTION_FIELDS: [&str; 5] = ["name", "key", "enabled", "active", "run"];

const MAX_ACTIONS: usize = 24;
const EXPECTED_NAME: &str = "a non-empty string with no control characters or surrounding whitespace";

pub fn read_actions(value: &Value) -> Result<(Vec<Action>, Vec<ActionHooks>)> {
    let entries = read_list(value)
        .ok_or_else(|| type_error("`actions` is", value, "a list of { name =, key =, enabled =, run = }"))?;
    if entries.len() > MAX_ACTIONS {
        bail!("{} actions are past the limit of {MAX_ACTIONS}", entries.len());
    }
    let mut actions = Vec::<Action>::new();
    let mut hooks = Vec::new();
    for entry in &entries {
        let table = TableReader::new(entry, "an action", &ACTION_FIELDS)?;
        let name: Arc<str> = table.get_required("name", EXPECTED_NAME, read_action_name)?.into();
        if actions.iter().any(|earlier| earlier.name == name) {
            bail!("two actions are named `{name}`");
        }
        actions.push(Action { name, keys: table.get_key_chords()? });
        let read_predicate =
            |field| table.get(field, "a function", |value| Some(Hook::new(field, Access::Read, read_function(value)?)));
        hooks.push(ActionHooks {
            enabled: read_predicate("enabled")?,
            active: read_predicate("active")?,
            run: Hook::new("run", Access::Write, table.get_required("run", "a function", read_function)?),
            has_run: Cell::default(),
        });
    }
    Ok((actions, hooks))
}

fn read_action_name(value: &Value) -> Option<String> {
    read_string(value).filter(|name| !name.is_empty() && name.trim() == name && !name.contains(char::is_control))
}
