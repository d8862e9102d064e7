//! A player's profile for one game mod, and how concurrent changes to it are merged.

use serde::{Deserialize, Serialize};

use crate::engine::{StateKey, StateTable, StateValue};

/// A row of the `profiles` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredProfile {
    pub current: StateTable,
    /// Profiles that the player has replaced, oldest first. They are never deleted, so that each can be restored.
    pub archived: Vec<StateTable>,
}

/// `Edit` holds the values before and after a change, so that it can be merged with another window's changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ProfileChange {
    Edit {
        before: StateTable,
        after: StateTable,
    },
    /// Archives the current profile.
    Replace(StateTable),
}

impl StoredProfile {
    /// Applies `change` to `stored`, which is `None` if the database has no such profile.
    pub fn apply(stored: Option<Self>, change: &ProfileChange) -> Self {
        match (stored, change) {
            (None, ProfileChange::Edit { after: current, .. } | ProfileChange::Replace(current)) => {
                Self { current: current.clone(), archived: Vec::new() }
            }
            (Some(stored), ProfileChange::Edit { before, after }) => {
                Self { current: merge_profiles(before, after, &stored.current), ..stored }
            }
            (Some(Self { current, mut archived }), ProfileChange::Replace(replacement)) => {
                archived.retain(|profile| *profile != current);
                archived.push(current);
                archived.retain(|profile| profile != replacement && *profile != StateTable::default());
                Self { current: replacement.clone(), archived }
            }
        }
    }
}

/// Three-way merge of two profiles that both derive from `base`.
///
/// The host does not know what a key means. If both sides changed a number, the higher value is used, or the lower if
/// both decreased it. In other conflicts, `true` and an existing value take precedence, and then `ours`.
pub fn merge_profiles(base: &StateTable, ours: &StateTable, theirs: &StateTable) -> StateTable {
    if ours == base || ours == theirs {
        return theirs.clone();
    }
    if theirs == base {
        return ours.clone();
    }
    if [ours, theirs].into_iter().all(is_name_list) {
        return merge_name_lists(base, ours, theirs);
    }
    let keys = ours.entries().chain(theirs.entries()).map(|(key, _)| key);
    keys.filter_map(|key| Some((key.clone(), merge_values(base.get(key), ours.get(key), theirs.get(key))?))).collect()
}

fn merge_values(
    base: Option<&StateValue>,
    ours: Option<&StateValue>,
    theirs: Option<&StateValue>,
) -> Option<StateValue> {
    use StateValue::{Flag, Number, Table};
    match (ours, theirs) {
        _ if ours == base => theirs.cloned(),
        _ if theirs == base => ours.cloned(),
        (Some(Table(ours)), Some(Table(theirs))) => {
            let base = if let Some(Table(base)) = base { base } else { &StateTable::default() };
            Some(Table(merge_profiles(base, ours, theirs)))
        }
        (Some(&Number(ours)), Some(&Number(theirs))) => {
            let [low, high] = if ours.get() < theirs.get() { [ours, theirs] } else { [theirs, ours] };
            let have_both_decreased = matches!(base, Some(Number(base)) if high.get() < base.get());
            Some(Number(if have_both_decreased { low } else { high }))
        }
        (Some(&Flag(ours)), Some(&Flag(theirs))) => Some(Flag(ours || theirs)),
        _ => ours.or(theirs).cloned(),
    }
}

fn is_name_list(table: &StateTable) -> bool {
    table.is_list() && table.entries().all(|(_, value)| matches!(value, StateValue::Text(_)))
}

/// Merging by index would drop one of two names that were appended concurrently, such as two unlocked items.
fn merge_name_lists(base: &StateTable, ours: &StateTable, theirs: &StateTable) -> StateTable {
    let contains = |list: &StateTable, name: &StateValue| list.entries().any(|(_, value)| value == name);
    let retained = theirs.entries().filter(|(_, name)| contains(ours, name) || !contains(base, name));
    let added = ours.entries().filter(|(_, name)| !contains(theirs, name) && !contains(base, name));
    retained.chain(added).zip(1..).map(|((_, name), index)| (StateKey::Index(index), name.clone())).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::engine::FiniteF64;

    fn to_value(json: &Value) -> StateValue {
        match json {
            Value::Bool(flag) => StateValue::Flag(*flag),
            Value::Number(number) => StateValue::Number(FiniteF64::new(number.as_f64().unwrap()).unwrap()),
            Value::String(text) => StateValue::Text(text.as_bytes().into()),
            table => StateValue::Table(to_state(table)),
        }
    }

    fn to_state(json: &Value) -> StateTable {
        match json {
            Value::Array(items) => (1..).map(StateKey::Index).zip(items.iter().map(to_value)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(key, value)| (StateKey::Name(key.as_bytes().into()), to_value(value))).collect()
            }
            _ => StateTable::default(),
        }
    }

    fn merge(base: Value, ours: Value, theirs: Value) -> Value {
        merge_profiles(&to_state(&base), &to_state(&ours), &to_state(&theirs)).to_json()
    }

    #[test]
    fn changes_to_different_keys_are_both_kept() {
        let merged = merge(json!({ "a": 5, "b": 1 }), json!({ "a": 2, "b": 1 }), json!({ "a": 5, "c": 3 }));
        assert_eq!(merged, json!({ "a": 2, "c": 3 }));
    }

    #[test]
    fn conflicting_increases_keep_the_higher_number() {
        let merged = merge(json!({ "stars": [1] }), json!({ "stars": [2, 3] }), json!({ "stars": [3, 1, 2] }));
        assert_eq!(merged, json!({ "stars": [3, 3, 2] }));
    }

    #[test]
    fn conflicting_decreases_keep_the_lower_number() {
        assert_eq!(merge(json!({ "time": 60 }), json!({ "time": 50 }), json!({ "time": 40 })), json!({ "time": 40 }));
    }

    #[test]
    fn concurrently_appended_names_are_both_kept() {
        assert_eq!(merge(json!(["a"]), json!(["a", "b"]), json!(["a", "c"])), json!(["a", "c", "b"]));
    }

    #[test]
    fn restoring_an_archived_profile_archives_the_current_one() {
        let [old, new] = [json!({ "old": 1 }), json!({ "new": 1 })].map(|json| to_state(&json));
        let stored = StoredProfile { current: new.clone(), archived: vec![old.clone()] };
        let restored = StoredProfile::apply(Some(stored), &ProfileChange::Replace(old.clone()));
        assert_eq!(restored, StoredProfile { current: old, archived: vec![new] });
    }
}
