//! Exposes `game.state` and `game.profile` as Lua tables.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use mlua::{Lua, Table};

use super::state_reader::{StateKind, read_state};
use super::tiles::TileInterner;
use crate::common::Result;
use crate::engine::{StateKey, StateTable, StateValue};
use crate::script::raw_stack::{ValueWriter, build_table};
use crate::script::sandbox::{HostState, Sandbox};

/// Converts a position's [`StateTable`] to a Lua table when a hook accesses it.
///
/// Each outermost hook gets a new writable table, since the key order of a reused one would depend on its history.
pub struct StateTableCache {
    kind: StateKind,
    lua: Lua,
    host: Rc<HostState>,
    tiles: Rc<TileInterner>,
    /// The table for hooks with write access. It exists until the outermost hook returns.
    writable: RefCell<Option<Table>>,
    /// Whether `writable` may have changes that the position lacks.
    is_dirty: Cell<bool>,
    /// The table for read-only hooks, with the state that it was built from.
    frozen: RefCell<Option<(StateTable, Table)>>,
}

impl StateTableCache {
    pub fn new(kind: StateKind, sandbox: &Sandbox, tiles: Rc<TileInterner>) -> Self {
        Self {
            kind,
            lua: sandbox.lua.clone(),
            host: sandbox.host.clone(),
            tiles,
            writable: RefCell::default(),
            is_dirty: Cell::default(),
            frozen: RefCell::default(),
        }
    }

    pub fn push_writable(&self, writer: ValueWriter) -> Result<()> {
        if let Some(table) = &*self.writable.borrow() {
            return writer.push_table(table);
        }
        let table = build_table(&self.lua, |writer| self.push_state(writer, &self.get_stored_state(), false))?;
        writer.push_table(&table)?;
        self.replace(table);
        Ok(())
    }

    pub fn push_frozen(&self, writer: ValueWriter) -> Result<()> {
        self.flush()?;
        let state = self.get_stored_state();
        if let Some((cached_state, table)) = &*self.frozen.borrow()
            && *cached_state == state
        {
            return writer.push_table(table);
        }
        let table = build_table(&self.lua, |writer| self.push_state(writer, &state, true))?;
        writer.push_table(&table)?;
        self.frozen.replace(Some((state, table)));
        Ok(())
    }

    /// Makes `table` the writable table.
    pub fn replace(&self, table: Table) {
        self.writable.replace(Some(table));
        self.mark_dirty();
    }

    /// Records that a hook may have modified the writable table.
    pub fn mark_dirty(&self) {
        self.is_dirty.set(true);
    }

    /// Validates the writable table, stores it in the position, and discards it.
    #[inline]
    pub fn commit(&self) -> Result<()> {
        if self.writable.borrow().is_none() {
            return Ok(());
        }
        self.mark_dirty();
        let result = self.flush();
        self.writable.take();
        result
    }

    /// Discards both tables, with any uncommitted changes.
    pub fn clear(&self) {
        self.writable.take();
        self.frozen.take();
    }

    fn flush(&self) -> Result<()> {
        if self.is_dirty.get()
            && let Some(table) = &*self.writable.borrow()
        {
            let state = read_state(&self.lua, &self.host, &self.tiles, self.kind, table, &self.get_stored_state())?;
            *self.kind.select(&mut self.host.context.borrow_mut().position) = state;
            self.is_dirty.set(false);
        }
        Ok(())
    }

    fn get_stored_state(&self) -> StateTable {
        self.kind.select(&mut self.host.context.borrow_mut().position).clone()
    }

    fn push_state(&self, writer: ValueWriter, state: &StateTable, is_frozen: bool) -> Result<()> {
        let entry_count = state.entries().len();
        self.host.budget.charge(4 * entry_count)?;
        writer.push_new_table(if state.is_list() { entry_count } else { 0 }, |table| {
            if is_frozen {
                table.freeze();
            }
            state.entries().try_for_each(|(key, value)| {
                let push_value = |writer: ValueWriter| match value {
                    StateValue::Flag(value) => writer.push_bool(*value),
                    StateValue::Number(number) => writer.push_number(number.get()),
                    StateValue::Text(bytes) => writer.push_string(bytes),
                    StateValue::Tile(tile) => self.tiles.push(writer, tile),
                    StateValue::Table(inner) => self.push_state(writer, inner, is_frozen),
                };
                match key {
                    StateKey::Index(index) => table.set_index(*index, push_value),
                    StateKey::Name(name) => table.set_field(name, push_value),
                }
            })
        })
    }
}
