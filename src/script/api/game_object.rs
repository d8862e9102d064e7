use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::HashMap;
use std::fmt::Display;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Lua, Table, Value};

use crate::common::{Error, ModStack, Result};
use crate::engine::{CellId, DirectionId, Layout, RulesConfig, SlideResult, Spawn, TurnContext};
use crate::script::convert::{MoveTableBuilder, StateKind, StateTableCache, TileInterner};
use crate::script::hooks::Access;
use crate::script::raw_stack::{CallFrame, StackValue, ValueWriter};
use crate::script::sandbox::{HostState, Sandbox};
use crate::script::values::{is_falsy, read_number, type_error};

/// The owner of a [`GameObject`]. It implements the methods of `game` that call other hooks.
pub trait GameHost {
    fn game(&self) -> &GameObject;
    fn can_slide(&self, context: &mut TurnContext, direction: DirectionId) -> Result<bool>;
    fn slide(&self, context: &mut TurnContext, direction: DirectionId) -> Result<SlideResult>;
    fn call_spawn(&self, context: &mut TurnContext, move_table: Option<&Table>) -> Result<Option<Spawn>>;
}

/// The Rust side of `game`. It operates on the context in [`HostState`].
pub struct GameObject {
    /// The table that every hook receives.
    pub table: Table,
    pub config: RulesConfig,
    pub tiles: Rc<TileInterner>,
    pub move_builder: MoveTableBuilder,
    /// The name and access level of the innermost running hook, unless it has [`Access::Write`].
    pub restriction: Cell<Option<(&'static str, Access)>>,
    pub(super) lua: Lua,
    pub(super) host_state: Rc<HostState>,
    pub(super) stack: ModStack,
    pub(super) state: StateTableCache,
    pub(super) profile: StateTableCache,
    pub(super) board_metatable: Table,
    /// For each file that has read `game.board`, the lines that assign into it.
    pub(super) board_assignments: RefCell<HashMap<String, Vec<usize>>>,
}

impl GameObject {
    pub fn new(sandbox: &Sandbox, stack: ModStack, config: RulesConfig) -> Result<Self> {
        let tiles = Rc::new(TileInterner::new(sandbox));
        Ok(Self {
            table: sandbox.lua.create_table()?,
            move_builder: MoveTableBuilder::new(sandbox, config.layout.clone())?,
            restriction: Cell::default(),
            lua: sandbox.lua.clone(),
            host_state: sandbox.host.clone(),
            state: StateTableCache::new(StateKind::State, sandbox, tiles.clone()),
            profile: StateTableCache::new(StateKind::Profile, sandbox, tiles.clone()),
            board_metatable: sandbox.get_helper("board_metatable")?,
            board_assignments: RefCell::default(),
            config,
            tiles,
            stack,
        })
    }

    /// Stores the changes to `game.state` and `game.profile` in the context.
    #[inline]
    pub fn commit_state(&self) -> Result<()> {
        self.state.commit()?;
        self.profile.commit()
    }

    /// Drops the tables of `game.state` and `game.profile`, with any uncommitted changes.
    pub fn discard_state(&self) {
        self.state.clear();
        self.profile.clear();
    }

    /// Also discards the state, whose tables refer to the interned tiles. Call this only between turns.
    pub fn clear_tiles(&self) {
        self.discard_state();
        self.tiles.clear();
    }

    /// `subject` begins the error message for a value that is not a number, as in "`targets` listed".
    pub fn read_open_cell(&self, subject: &str, cell: &Value) -> Result<CellId> {
        let number = read_number(cell).ok_or_else(|| type_error(subject, cell, "a cell's number"))?;
        self.layout().resolve_open_cell(number)
    }

    /// Reads the results of `spawn` or the arguments of `game:place`.
    pub fn read_spawn(&self, subject: &str, tile: &Value, cell: &Value) -> Result<Option<Spawn>> {
        if is_falsy(tile) {
            return Ok(None);
        }
        let tile = self.tiles.read(tile, subject)?;
        let cell = match read_number(cell) {
            Some(number) => Some(self.layout().resolve_open_cell(number)?),
            None if is_falsy(cell) => None,
            None => return Err(type_error(format!("{subject}, after the tile,"), cell, "a cell's number or nothing")),
        };
        Ok(Some(Spawn { tile, cell }))
    }

    pub(super) fn layout(&self) -> Cow<'_, Arc<Layout>> {
        self.config.layout_for(&self.context().position)
    }

    pub(super) fn context(&self) -> Ref<'_, TurnContext> {
        self.host_state.context.borrow()
    }

    pub(super) fn context_mut(&self) -> RefMut<'_, TurnContext> {
        self.host_state.context.borrow_mut()
    }

    /// Moves the context out of [`HostState`] for the duration of `operation`, which may call other hooks.
    pub(super) fn reenter_engine<T>(&self, operation: impl FnOnce(&mut TurnContext) -> Result<T>) -> Result<T> {
        if self.can_write_state() {
            self.state.mark_dirty();
        }
        if self.can_write_profile() {
            self.profile.mark_dirty();
        }
        let mut context = self.host_state.context.take();
        let result = operation(&mut context);
        self.host_state.context.replace(context);
        result
    }

    pub(super) fn can_write_state(&self) -> bool {
        self.restriction.get().is_none()
    }

    pub(super) fn can_write_profile(&self) -> bool {
        self.restriction.get().is_none_or(|(_, access)| access == Access::WriteProfile)
    }

    /// Fails unless the running hook may change the game. `operation` is the Lua code that makes the change.
    pub(super) fn begin_write(&self, operation: impl Display) -> Result<()> {
        if let Some((hook_name, access)) = self.restriction.get() {
            return Err(access.create_denied_error(hook_name, &format!("use `{operation}` here")));
        }
        // Each change is recorded for the animation, outside the VM's memory limit.
        self.charge(8)
    }

    pub(super) fn charge(&self, step_count: usize) -> Result<()> {
        self.host_state.budget.charge(step_count)
    }

    pub(super) fn charge_per_cell(&self, steps_per_cell: usize) -> Result<()> {
        self.charge(steps_per_cell * self.context().position.cells.cell_count())
    }

    /// Charges for a pass over all cells that allocates nothing.
    pub(super) fn charge_scan(&self) -> Result<()> {
        self.charge(self.context().position.cells.cell_count() / 8)
    }
}

/// One call of a method or metamethod of `game`. Argument indexes start at 0 with the argument after `game`.
pub struct GameMethodCall<'a> {
    pub name: &'static str,
    pub host: &'a dyn GameHost,
    pub game: &'a GameObject,
    pub frame: &'a CallFrame<'a>,
}

impl<'a> GameMethodCall<'a> {
    #[inline]
    pub fn get_argument(&self, index: u8) -> StackValue<'a> {
        self.frame.get_argument(index + 1)
    }

    /// Returns the first `COUNT` arguments as mlua values.
    #[inline]
    pub fn get_values<const COUNT: usize>(&self) -> Result<[Value; COUNT]> {
        let mut values = [const { Value::Nil }; COUNT];
        for (index, value) in (0..).zip(&mut values) {
            *value = self.get_argument(index).to_value(&self.game.lua)?;
        }
        Ok(values)
    }

    #[inline]
    pub fn add_result(&self) -> Result<ValueWriter<'a>> {
        self.frame.add_result()
    }

    #[cold]
    pub fn create_argument_error(&self, index: u8, expected: &str) -> Error {
        match self.get_argument(index).to_value(&self.game.lua) {
            Ok(value) => type_error(format!("`game:{}` got", self.name), &value, expected),
            Err(error) => error,
        }
    }
}
