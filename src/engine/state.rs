use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{FiniteF64, Tile};

/// `game.state`, or a table inside it: a copy-on-write tree that snapshots share. Its entries are sorted by key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StateTable(Option<Arc<Vec<(StateKey, StateValue)>>>);

/// Names are bytes, because Lua strings need not be UTF-8.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum StateKey {
    Index(i64),
    Name(Arc<[u8]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum StateValue {
    Flag(bool),
    Number(FiniteF64),
    Text(Arc<[u8]>),
    /// A table tile, which must be restored as a tile and not as a plain table.
    Tile(Tile),
    Table(StateTable),
}

impl StateTable {
    /// `entries` must be sorted by key and have no duplicate key.
    pub fn from_sorted(entries: Vec<(StateKey, StateValue)>) -> Self {
        Self((!entries.is_empty()).then(|| Arc::new(entries)))
    }

    /// Iterates in key order.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&StateKey, &StateValue)> {
        self.as_slice().iter().map(|(key, value)| (key, value))
    }

    pub fn as_slice(&self) -> &[(StateKey, StateValue)] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    /// Returns whether the keys are exactly 1 to n, for n of at least 1.
    pub fn is_list(&self) -> bool {
        self.0.is_some() && self.entries().zip(1..).all(|((key, _), index)| *key == StateKey::Index(index))
    }

    pub fn get(&self, key: &StateKey) -> Option<&StateValue> {
        self.find_index(key).ok().map(|index| &self.as_slice()[index].1)
    }

    /// A `value` of `None` removes the key.
    pub fn set(&mut self, key: StateKey, value: Option<StateValue>) {
        let index = self.find_index(&key);
        let entries = Arc::make_mut(self.0.get_or_insert_default());
        match (index, value) {
            (Ok(index), Some(value)) => entries[index].1 = value,
            (Err(index), Some(value)) => entries.insert(index, (key, value)),
            (Ok(index), None) => _ = entries.remove(index),
            (Err(_), None) => {}
        }
        if entries.is_empty() {
            self.0 = None;
        }
    }

    /// Removes `key` and returns its table, or an empty table if its value is not a table.
    pub(super) fn take_table(&mut self, key: &StateKey) -> Self {
        let index = self.find_index(key).ok();
        match self.0.as_mut().zip(index).map(|(entries, index)| Arc::make_mut(entries).remove(index).1) {
            Some(StateValue::Table(table)) => table,
            _ => Self::default(),
        }
    }

    /// Returns whether every key that both tables have holds the same value, recursively.
    pub fn matches_on_shared_keys(&self, other: &Self) -> bool {
        self == other
            || self.entries().all(|(key, value)| match (value, other.get(key)) {
                (StateValue::Table(inner), Some(StateValue::Table(other))) => inner.matches_on_shared_keys(other),
                (value, Some(other)) => value == other,
                (_, None) => true,
            })
    }

    /// Converts a list to an array, and any other table to an object.
    pub fn to_json(&self) -> Json {
        if self.is_list() {
            self.entries().map(|(_, value)| value.to_json()).collect()
        } else {
            self.entries().map(|(key, value)| (key.to_string(), value.to_json())).collect()
        }
    }

    fn find_index(&self, key: &StateKey) -> Result<usize, usize> {
        self.as_slice().binary_search_by(|(other, _)| other.cmp(key))
    }
}

impl FromIterator<(StateKey, StateValue)> for StateTable {
    fn from_iter<I: IntoIterator<Item = (StateKey, StateValue)>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|a, b| a.0 == b.0);
        Self::from_sorted(entries)
    }
}

impl StateValue {
    pub fn to_json(&self) -> Json {
        match self {
            Self::Flag(flag) => (*flag).into(),
            Self::Number(number) | Self::Tile(Tile::Number(number)) => number.to_json(),
            Self::Text(bytes) => String::from_utf8_lossy(bytes).into(),
            Self::Tile(Tile::Text(text)) => text.as_str().into(),
            Self::Tile(Tile::Table(fields)) => fields.iter().map(|(key, field)| (key, field.to_json())).collect(),
            Self::Table(table) => table.to_json(),
        }
    }
}

impl std::fmt::Display for StateKey {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Index(index) => index.fmt(f),
            Self::Name(name) => String::from_utf8_lossy(name).fmt(f),
        }
    }
}
