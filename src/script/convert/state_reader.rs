//! Validates a Lua table and converts it to a [`StateTable`].

use std::cmp::Ordering;
use std::ffi::c_void;
use std::sync::Arc;

use foldhash::HashMap;
use mlua::{Lua, Table};
use smallvec::SmallVec;

use super::tiles::TileInterner;
use crate::common::{Error, Result, text};
use crate::engine::{FiniteF64, Position, StateKey, StateTable, StateValue};
use crate::script::raw_stack::{StackTable, StackValue, read_table};
use crate::script::sandbox::HostState;
use crate::script::values::describe_value;

const MAX_DEPTH: usize = 32;
const MAX_VALUES: usize = 10_000;
const MAX_STRING_BYTES: usize = 1 << 20;
/// Most states have so few tables that a linear search is faster than a hash map.
const MAX_LINEAR_SEARCH_LENGTH: usize = 8;

/// Selects `game.state` or `game.profile`. Error messages contain the variant's name.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum StateKind {
    State,
    Profile,
}

impl StateKind {
    pub fn select(self, position: &mut Position) -> &mut StateTable {
        match self {
            Self::State => &mut position.state,
            Self::Profile => &mut position.profile,
        }
    }
}

/// Converts `table`. The result shares every unchanged subtree and string with `previous`.
pub fn read_state(
    lua: &Lua,
    host: &HostState,
    tiles: &TileInterner,
    kind: StateKind,
    table: &Table,
    previous: &StateTable,
) -> Result<StateTable> {
    let mut reader = StateReader {
        lua,
        host,
        tiles,
        kind,
        visited: SmallVec::new(),
        indexes_by_address: HashMap::default(),
        value_count: 0,
        string_bytes: 0,
    };
    let state = read_table(lua, table, |table| reader.read_table(table, None, previous))?;
    host.budget.charge(4 * reader.value_count + reader.string_bytes / 16)?;
    Ok(state)
}

/// A `table_index` parameter is an index into `visited`.
struct StateReader<'a> {
    lua: &'a Lua,
    host: &'a HostState,
    tiles: &'a TileInterner,
    kind: StateKind,
    /// Every table so far, in preorder.
    visited: SmallVec<VisitedTable, MAX_LINEAR_SEARCH_LENGTH>,
    /// Indexes the tables of `visited` beyond the first [`MAX_LINEAR_SEARCH_LENGTH`].
    indexes_by_address: HashMap<*const c_void, usize>,
    value_count: usize,
    string_bytes: usize,
}

struct VisitedTable {
    address: *const c_void,
    /// The index of the containing table, and this table's key in it.
    parent: Option<(usize, StateKey)>,
    depth: usize,
}

impl StateReader<'_> {
    fn read_table(
        &mut self,
        table: StackTable,
        parent: Option<(usize, StateKey)>,
        previous: &StateTable,
    ) -> Result<StateTable> {
        let table_index = self.visit_table(table, parent)?;
        let mut entries = SmallVec::<(StateKey, StateValue), 12>::new();
        table.try_for_each(|key, value| {
            let (key, previous_value) = self.read_key(table_index, key, previous, entries.len())?;
            let value = self.read_value(table_index, &key, value, previous_value)?;
            entries.push((key, value));
            Ok(())
        })?;
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let is_unchanged = *entries == *previous.as_slice();
        Ok(if is_unchanged { previous.clone() } else { StateTable::from_sorted(entries.into_vec()) })
    }

    /// Validates `table` and adds it to `visited`. Returns its index there.
    fn visit_table(&mut self, table: StackTable, parent: Option<(usize, StateKey)>) -> Result<usize> {
        let address = table.address();
        let index = self.visited.len();
        let mut first_tables = self.visited.iter().take(MAX_LINEAR_SEARCH_LENGTH);
        let earlier_index = match first_tables.position(|visited| visited.address == address) {
            None if index >= MAX_LINEAR_SEARCH_LENGTH => {
                Some(*self.indexes_by_address.entry(address).or_insert(index)).filter(|first| *first != index)
            }
            found => found,
        };
        let depth = parent.as_ref().map_or(0, |(parent_index, _)| self.visited[*parent_index].depth + 1);
        self.visited.push(VisitedTable { address, parent, depth });
        if table.metatable_address().is_some_and(|metatable| metatable != self.host.board_metatable_address) {
            return Err(self.create_error(index, None, "has a metatable, but state must be plain data"));
        }
        if earlier_index.is_some() && self.ancestors(index).skip(1).any(|ancestor| ancestor.address == address) {
            return Err(self.create_error(
                index,
                None,
                "refers to a table that contains it, but state can have no cycle",
            ));
        }
        if depth > MAX_DEPTH {
            return Err(self.create_error(index, None, &format!("is past the limit of {MAX_DEPTH} tables deep")));
        }
        if let Some(earlier_index) = earlier_index.filter(|_| !table.is_frozen()) {
            self.warn_about_alias(earlier_index, index);
        }
        Ok(index)
    }

    /// A table with two references becomes two tables, so a later change through one is not visible through the other.
    fn warn_about_alias(&self, first_index: usize, second_index: usize) {
        let identify_entry = |index: usize| {
            self.visited[index].parent.as_ref().map(|(parent_index, key)| (self.visited[*parent_index].address, key))
        };
        // The descendants of an aliased table are visited twice as well, and need no warning of their own.
        if identify_entry(first_index) != identify_entry(second_index) {
            let mut paths = [self.format_path(first_index, None), self.format_path(second_index, None)];
            paths.sort();
            let [first, second] = paths;
            let message = format!("{first} and {second} are one table, which becomes two when the hook returns");
            let hint = "store it once and refer to it by key or index, or copy it with `table.clone`";
            self.host.add_warning(Error::new(message).with_hint(hint));
        }
    }

    /// Also returns the key's likely value in `previous`. For a list, that is the one at `entry_index`.
    #[inline]
    fn read_key<'p>(
        &mut self,
        table_index: usize,
        key: StackValue,
        previous: &'p StateTable,
        entry_index: usize,
    ) -> Result<(StateKey, Option<&'p StateValue>)> {
        let entries = previous.as_slice();
        match key {
            StackValue::String(name) => {
                self.count_string_bytes(table_index, None, name)?;
                let search_result = entries.binary_search_by(|(key, _)| match key {
                    StateKey::Index(_) => Ordering::Less,
                    StateKey::Name(other) => (**other).cmp(name),
                });
                Ok(match search_result {
                    Ok(index) => (entries[index].0.clone(), Some(&entries[index].1)),
                    Err(_) => (StateKey::Name(name.into()), None),
                })
            }
            StackValue::Number(number) if let Some(index) = FiniteF64::new(number).and_then(FiniteF64::to_integer) => {
                Ok((StateKey::Index(index), entries.get(entry_index).map(|(_, value)| value)))
            }
            _ => {
                let key = describe_value(&key.to_value(self.lua)?);
                let reason = format!("has {key} as a key; expected strings and whole numbers");
                Err(self.create_error(table_index, None, &reason))
            }
        }
    }

    #[inline]
    fn read_value(
        &mut self,
        table_index: usize,
        key: &StateKey,
        value: StackValue,
        previous: Option<&StateValue>,
    ) -> Result<StateValue> {
        self.value_count += 1;
        if self.value_count > MAX_VALUES {
            let reason = format!("is past the limit of 10,000 values in the {}", self.kind);
            return Err(self.create_error(table_index, Some(key), &reason));
        }
        match value {
            StackValue::Number(number) if let Some(number) = FiniteF64::new(number) => Ok(StateValue::Number(number)),
            StackValue::Bool(value) => Ok(StateValue::Flag(value)),
            StackValue::String(bytes) => {
                self.count_string_bytes(table_index, Some(key), bytes)?;
                Ok(StateValue::Text(match previous {
                    Some(StateValue::Text(previous)) if **previous == *bytes => previous.clone(),
                    _ => Arc::from(bytes),
                }))
            }
            StackValue::Table(table) => {
                if let Some(tile) = self.tiles.find_by_address(table.address()) {
                    return Ok(StateValue::Tile(tile));
                }
                let previous =
                    if let Some(StateValue::Table(table)) = previous { table } else { &StateTable::default() };
                self.read_table(table, Some((table_index, key.clone())), previous).map(StateValue::Table)
            }
            _ => {
                let value = describe_value(&value.to_value(self.lua)?);
                let reason = format!("is {value}; expected a finite number, string, boolean or table");
                Err(self.create_error(table_index, Some(key), &reason))
            }
        }
    }

    fn count_string_bytes(&mut self, table_index: usize, key: Option<&StateKey>, bytes: &[u8]) -> Result<()> {
        self.string_bytes += bytes.len();
        if self.string_bytes > MAX_STRING_BYTES {
            let reason = format!("is past the limit of 1 MB of strings in the {}", self.kind);
            return Err(self.create_error(table_index, key, &reason));
        }
        Ok(())
    }

    /// Iterates from the table itself to the root.
    fn ancestors(&self, table_index: usize) -> impl Iterator<Item = &VisitedTable> {
        std::iter::successors(Some(&self.visited[table_index]), |table| Some(&self.visited[table.parent.as_ref()?.0]))
    }

    #[cold]
    fn create_error(&self, table_index: usize, key: Option<&StateKey>, reason: &str) -> Error {
        Error::new(format!("{} {reason}", self.format_path(table_index, key)))
    }

    /// Formats a Lua expression such as `game.state.deck[2]`.
    fn format_path(&self, table_index: usize, key: Option<&StateKey>) -> String {
        const MAX_PATH_LENGTH: usize = 300;
        let ancestor_keys = self.ancestors(table_index).filter_map(|table| Some(&table.parent.as_ref()?.1));
        let keys: Vec<_> = key.into_iter().chain(ancestor_keys).collect();
        let format_key = |key: &StateKey| match key {
            StateKey::Index(index) => format!("[{index}]"),
            StateKey::Name(_) => format!(".{key}"),
        };
        let path: String = keys.into_iter().rev().map(format_key).collect();
        format!("game.{}{}", self.kind, text::truncate(&path, MAX_PATH_LENGTH))
    }
}
