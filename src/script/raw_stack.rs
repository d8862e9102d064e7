//! Direct access to Luau's stack, for the conversions that every turn repeats. This is the only `unsafe` code that
//! touches Lua. mlua's safe API takes 4 to 10 times as long, since it protects each operation and creates a reference
//! for each string and table.
//!
//! Three invariants make the interface safe:
//!
//! 1. A handle to a stack slot cannot outlive the closure that receives it, and an operation pops only what was pushed
//!    during that operation. So a slot keeps its value for as long as its handle exists.
//! 2. Indexes are relative to a call frame, so each use of one asserts that its frame is the current frame.
//! 3. No operation raises a Luau error, which would be a C++ exception that `catch_unwind` cannot catch. Stack space is
//!    reserved before each push, and the memory limit is checked before an allocation and suspended during it.
//!
//! Callbacks enter through mlua, whose `catch_unwind` carries a panic across Luau's frames.
#![expect(unsafe_code, reason = "mlua has no safe API for the stack")]

use std::ffi::{c_int, c_void};

use mlua::state::RawLua;
use mlua::{FromLua, FromLuaMulti, Function, IntoLuaMulti, Lua, MultiValue, Table, Value, ffi};

use crate::common::Result;

/// Creates a Lua function that runs `callback`.
pub fn create_callback(lua: &Lua, callback: impl Fn(&CallFrame) -> Result<()> + 'static) -> Result<Function> {
    Ok(lua.create_function(move |lua, ValueCount(argument_count)| {
        let frame = Frame::current(lua);
        let last_argument = frame.top();
        callback(&CallFrame { frame: &frame, base: last_argument - argument_count, argument_count })?;
        Ok(ValueCount(frame.top() - last_argument))
    })?)
}

/// Passes `table` to `read` as a [`StackTable`].
pub fn read_table<T>(lua: &Lua, table: &Table, read: impl FnOnce(StackTable) -> Result<T>) -> Result<T> {
    let frame = Frame::current(lua);
    let guard = TopGuard::new(&frame);
    frame.create_writer()?.push_table(table)?;
    read(StackTable(Slot { frame: &frame, index: guard.top + 1 }))
}

/// Returns the table that `push` pushes.
///
/// # Panics
///
/// Panics if `push` succeeds without pushing a table.
pub fn build_table(lua: &Lua, push: impl FnOnce(ValueWriter) -> Result<()>) -> Result<Table> {
    let frame = Frame::current(lua);
    let guard = TopGuard::new(&frame);
    push(frame.create_writer()?)?;
    assert_eq!(frame.top(), guard.top + 1, "`push` must push one value");
    let value = Slot { frame: &frame, index: guard.top + 1 }.to_value()?;
    let Value::Table(table) = value else { panic!("`push` pushed a {}; expected a table", value.type_name()) };
    Ok(table)
}

/// Runs `allocate` with the memory limit suspended, or fails if the VM is already over the limit. The VM can thus
/// exceed its limit by what one call allocates, so `allocate` must not run a mod's code.
#[inline]
pub fn with_memory_limit_suspended<T>(lua: &Lua, allocate: impl FnOnce() -> Result<T>) -> Result<T> {
    struct LimitGuard<'a> {
        lua: &'a Lua,
        limit: usize,
    }

    impl Drop for LimitGuard<'_> {
        fn drop(&mut self) {
            _ = self.lua.set_memory_limit(self.limit);
        }
    }

    const NO_LIMIT: usize = 0;
    let guard = LimitGuard { lua, limit: lua.set_memory_limit(NO_LIMIT)? };
    if guard.limit != NO_LIMIT && lua.used_memory() > guard.limit {
        return Err(mlua::Error::MemoryError(String::new()).into());
    }
    allocate()
}

/// The arguments and results of a running callback.
pub struct CallFrame<'a> {
    frame: &'a Frame<'a>,
    /// The stack index below the first argument.
    base: c_int,
    argument_count: c_int,
}

impl<'a> CallFrame<'a> {
    pub fn lua(&self) -> &'a Lua {
        self.frame.lua
    }

    pub fn argument_count(&self) -> usize {
        self.argument_count as usize
    }

    /// Returns the argument at the zero-based `index`. A missing argument is `nil`.
    #[inline]
    pub fn get_argument(&self, index: u8) -> StackValue<'a> {
        if c_int::from(index) >= self.argument_count {
            return StackValue::Nil;
        }
        self.frame.assert_current();
        // SAFETY: the frame is current, and its arguments stay on the stack until the callback returns.
        unsafe { self.frame.read_slot(self.base + 1 + c_int::from(index)) }
    }

    /// Returns a writer for the callback's next result.
    #[inline]
    pub fn add_result(&self) -> Result<ValueWriter<'a>> {
        self.frame.create_writer()
    }
}

/// A value that is borrowed from the stack.
#[derive(Clone, Copy)]
pub enum StackValue<'a> {
    Nil,
    Bool(bool),
    Number(f64),
    /// Luau interns strings, so the bytes of equal strings have one address.
    String(&'a [u8]),
    Table(StackTable<'a>),
    Other(Slot<'a>),
}

impl StackValue<'_> {
    /// Fails if the VM has no memory for another reference.
    #[inline]
    pub fn to_value(self, lua: &Lua) -> Result<Value> {
        Ok(match self {
            Self::Nil => Value::Nil,
            Self::Bool(value) => Value::Boolean(value),
            Self::Number(number) => Value::Number(number),
            Self::String(bytes) => Value::String(lua.create_string(bytes)?),
            Self::Table(StackTable(slot)) | Self::Other(slot) => slot.to_value()?,
        })
    }
}

/// A stack slot that keeps its value for `'a`.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    frame: &'a Frame<'a>,
    index: c_int,
}

impl Slot<'_> {
    fn to_value(self) -> Result<Value> {
        // SAFETY: the frame is current, so the index is valid. mlua reserves its own stack space.
        Ok(self.frame.with_raw_lua(|raw_lua| unsafe { Value::from_stack(self.index, raw_lua) })?)
    }

    #[inline]
    fn checked_index(self) -> c_int {
        self.frame.assert_current();
        self.index
    }
}

/// A table that is borrowed from the stack. Reading it invokes no metamethods.
#[derive(Clone, Copy)]
pub struct StackTable<'a>(Slot<'a>);

impl StackTable<'_> {
    #[inline]
    pub fn address(self) -> *const c_void {
        // SAFETY: the index is valid.
        unsafe { ffi::lua_topointer(self.0.frame.state, self.0.checked_index()) }
    }

    #[inline]
    pub fn metatable_address(self) -> Option<*const c_void> {
        // SAFETY: the index is valid.
        let address = unsafe { ffi::lua_getmetatablepointer(self.0.frame.state, self.0.checked_index()) };
        (!address.is_null()).then_some(address)
    }

    pub fn is_frozen(self) -> bool {
        // SAFETY: the slot holds a table.
        unsafe { ffi::lua_getreadonly(self.0.frame.state, self.0.checked_index()) != 0 }
    }

    /// Passes each key and value to `visit`, until it fails.
    #[inline]
    pub fn try_for_each(self, mut visit: impl FnMut(StackValue, StackValue) -> Result<()>) -> Result<()> {
        let frame = self.0.frame;
        let index = self.0.checked_index();
        frame.reserve(2)?;
        let top = frame.top();
        let mut cursor = 0;
        loop {
            // SAFETY: the slot holds a table, and space for the entry is reserved. Luau checks `cursor` against the
            // table's current size, so `visit` may modify the table.
            cursor = unsafe { ffi::lua_rawiter(frame.state, index, cursor) };
            if cursor < 0 {
                return Ok(());
            }
            let _guard = TopGuard { frame, top };
            // SAFETY: the entry stays on the stack until `visit` returns, and `visit` cannot retain it.
            let (key, value) = unsafe { (frame.read_slot(top + 1), frame.read_slot(top + 2)) };
            visit(key, value)?;
        }
    }
}

/// Pushes one value, into stack space that is already reserved.
pub struct ValueWriter<'a> {
    frame: &'a Frame<'a>,
    is_memory_limit_suspended: bool,
}

impl ValueWriter<'_> {
    #[inline]
    pub fn push_nil(self) -> Result<()> {
        // SAFETY: the state is alive.
        unsafe { ffi::lua_pushnil(self.frame.state) };
        Ok(())
    }

    #[inline]
    pub fn push_bool(self, value: bool) -> Result<()> {
        // SAFETY: the state is alive.
        unsafe { ffi::lua_pushboolean(self.frame.state, value.into()) };
        Ok(())
    }

    #[inline]
    pub fn push_number(self, number: f64) -> Result<()> {
        // SAFETY: the state is alive.
        unsafe { ffi::lua_pushnumber(self.frame.state, number) };
        Ok(())
    }

    #[inline]
    pub fn push_string(self, bytes: &[u8]) -> Result<()> {
        self.allocate(|frame| {
            // SAFETY: Luau copies `bytes.len()` bytes.
            unsafe { ffi::lua_pushlstring_(frame.state, bytes.as_ptr().cast(), bytes.len()) };
            Ok(())
        })
    }

    /// Pushes an existing table.
    #[inline]
    pub fn push_table(self, table: &Table) -> Result<()> {
        // SAFETY: the stack space is reserved, and mlua asserts that `table` belongs to this VM.
        Ok(self.frame.with_raw_lua(|raw_lua| unsafe { raw_lua.push(table) })?)
    }

    /// Pushes a new table with preallocated space for the indexes 1 to `array_capacity`.
    #[inline]
    pub fn push_new_table(
        self,
        array_capacity: usize,
        fill: impl FnOnce(&mut TableWriter) -> Result<()>,
    ) -> Result<()> {
        self.allocate(|frame| {
            frame.push_empty_table(array_capacity)?;
            frame.fill_top_table(fill)
        })
    }

    /// Pushes a shallow, writable copy of `template`, with the same key order.
    #[inline]
    pub fn push_table_copy(self, template: &Table, fill: impl FnOnce(&mut TableWriter) -> Result<()>) -> Result<()> {
        self.allocate(|frame| {
            frame.reserve(TABLE_WRITER_SLOTS)?;
            ValueWriter { frame, is_memory_limit_suspended: true }.push_table(template)?;
            // SAFETY: the top value is `template`, and its copy replaces it.
            unsafe {
                ffi::lua_clonetable(frame.state, -1);
                ffi::lua_replace(frame.state, -2);
            }
            frame.fill_top_table(fill)
        })
    }

    #[inline]
    pub fn push_list<T>(
        self,
        items: impl ExactSizeIterator<Item = T>,
        mut push_item: impl FnMut(ValueWriter, T) -> Result<()>,
    ) -> Result<()> {
        self.push_new_table(items.len(), |list| {
            (1..).zip(items).try_for_each(|(index, item)| list.set_index(index, |writer| push_item(writer, item)))
        })
    }

    /// Equivalent to [`Self::push_list`] for numbers, but needs no check for each item.
    #[inline]
    pub fn push_number_list(self, numbers: impl ExactSizeIterator<Item = f64>) -> Result<()> {
        self.allocate(|frame| {
            frame.push_empty_table(numbers.len())?;
            let list = frame.top();
            for (index, number) in (1..).zip(numbers) {
                // SAFETY: `list` is the index of a writable table, and the popped value is the one pushed here.
                unsafe {
                    ffi::lua_pushnumber(frame.state, number);
                    ffi::lua_rawseti_(frame.state, list, index);
                }
            }
            Ok(())
        })
    }

    /// Pushes a function that returns the next key and value of a new table on each call.
    pub fn push_iterator(self, array_capacity: usize, fill: impl FnOnce(&mut TableWriter) -> Result<()>) -> Result<()> {
        self.allocate(|frame| {
            frame.push_empty_table(array_capacity)?;
            let table = frame.top();
            frame.fill_top_table(fill)?;
            assert_eq!(frame.top(), table, "`fill` must leave the table on top");
            // SAFETY: the table and the cursor become the upvalues that `next_entry` expects.
            unsafe {
                ffi::lua_pushinteger_(frame.state, 0);
                ffi::lua_pushcclosure(frame.state, next_entry, 2);
            }
            Ok(())
        })
    }

    #[inline]
    fn allocate(self, push: impl FnOnce(&Frame) -> Result<()>) -> Result<()> {
        if self.is_memory_limit_suspended {
            push(self.frame)
        } else {
            with_memory_limit_suspended(self.frame.lua, || push(self.frame))
        }
    }
}

/// The stack space for a table, a key and a value.
const TABLE_WRITER_SLOTS: c_int = 3;

/// Fills a new table. Each setter panics if its `push` succeeds without pushing exactly one value.
pub struct TableWriter<'a> {
    table: Slot<'a>,
    should_freeze: bool,
}

impl TableWriter<'_> {
    #[inline]
    pub fn set_index(&mut self, index: i64, push: impl FnOnce(ValueWriter) -> Result<()>) -> Result<()> {
        let Ok(index) = c_int::try_from(index) else {
            return self.set_entry(|writer| writer.push_number(index as f64), push);
        };
        self.assert_on_top();
        self.push_operand(1, push)?;
        // SAFETY: the table is writable, and the value above it has no handle.
        unsafe { ffi::lua_rawseti_(self.table.frame.state, self.table.index, index) };
        Ok(())
    }

    #[inline]
    pub fn set_field(&mut self, name: impl AsRef<[u8]>, push: impl FnOnce(ValueWriter) -> Result<()>) -> Result<()> {
        self.set_entry(|writer| writer.push_string(name.as_ref()), push)
    }

    /// Makes the table read-only once it is filled.
    pub fn freeze(&mut self) {
        self.should_freeze = true;
    }

    /// `push_key` must push neither `nil` nor NaN.
    #[inline]
    fn set_entry(
        &mut self,
        push_key: impl FnOnce(ValueWriter) -> Result<()>,
        push_value: impl FnOnce(ValueWriter) -> Result<()>,
    ) -> Result<()> {
        self.assert_on_top();
        push_key(self.create_writer())?;
        self.push_operand(2, push_value)?;
        // SAFETY: the table is writable, and the key and value above it have no handles.
        unsafe { ffi::lua_rawset(self.table.frame.state, self.table.index) };
        Ok(())
    }

    /// Runs `push`, which must fill the slot that is `offset` above the table.
    #[inline]
    fn push_operand(&self, offset: c_int, push: impl FnOnce(ValueWriter) -> Result<()>) -> Result<()> {
        push(self.create_writer())?;
        assert!(self.table.frame.top() == self.table.index + offset, "`push` must push one value");
        Ok(())
    }

    #[inline]
    fn create_writer(&self) -> ValueWriter<'_> {
        ValueWriter { frame: self.table.frame, is_memory_limit_suspended: true }
    }

    #[inline]
    fn assert_on_top(&self) {
        assert!(self.table.frame.top() == self.table.checked_index(), "the table must be on top of the stack");
    }
}

/// A call frame that is on Luau's call stack for as long as this value exists.
struct Frame<'a> {
    lua: &'a Lua,
    state: *mut ffi::lua_State,
    depth: c_int,
}

impl<'a> Frame<'a> {
    #[inline]
    fn current(lua: &'a Lua) -> Self {
        let state = lua.state();
        // SAFETY: `lua` keeps the state alive.
        Self { lua, state, depth: unsafe { ffi::lua_stackdepth(state) } }
    }

    /// A handle can reach another frame through a scoped mlua callback that captures it.
    #[inline]
    fn assert_current(&self) {
        // SAFETY: the state is alive.
        assert!(unsafe { ffi::lua_stackdepth(self.state) } == self.depth, "a stack handle was used in another frame");
    }

    #[inline]
    fn with_raw_lua<T>(&self, operation: impl FnOnce(&RawLua) -> T) -> T {
        self.assert_current();
        self.lua.exec_raw_lua(|raw_lua| {
            assert!(raw_lua.state() == self.state, "a stack handle was used in another coroutine");
            operation(raw_lua)
        })
    }

    #[inline]
    fn top(&self) -> c_int {
        // SAFETY: the state is alive.
        unsafe { ffi::lua_gettop(self.state) }
    }

    #[inline]
    fn reserve(&self, slot_count: c_int) -> Result<()> {
        // SAFETY: the state is alive. Luau reports a failure by its result.
        match unsafe { ffi::lua_checkstack(self.state, slot_count) } {
            0 => Err(mlua::Error::StackError.into()),
            _ => Ok(()),
        }
    }

    #[inline]
    fn create_writer(&self) -> Result<ValueWriter<'_>> {
        self.reserve(1)?;
        Ok(ValueWriter { frame: self, is_memory_limit_suspended: false })
    }

    /// # Safety
    ///
    /// The frame must be current, and the slot at `index` must keep its value for as long as the result is used.
    #[inline]
    unsafe fn read_slot(&self, index: c_int) -> StackValue<'_> {
        let slot = Slot { frame: self, index };
        // SAFETY: each accessor matches the value's type, so none converts it. Luau never moves a string.
        unsafe {
            match ffi::lua_type(self.state, index) {
                ffi::LUA_TNIL => StackValue::Nil,
                ffi::LUA_TBOOLEAN => StackValue::Bool(ffi::lua_toboolean(self.state, index) != 0),
                ffi::LUA_TNUMBER => StackValue::Number(ffi::lua_tonumber(self.state, index)),
                ffi::LUA_TSTRING => {
                    let mut length = 0;
                    let start = ffi::lua_tolstring(self.state, index, &mut length);
                    StackValue::String(std::slice::from_raw_parts(start.cast(), length))
                }
                ffi::LUA_TTABLE => StackValue::Table(StackTable(slot)),
                _ => StackValue::Other(slot),
            }
        }
    }

    /// Also reserves the stack space for filling the table.
    #[inline]
    fn push_empty_table(&self, array_capacity: usize) -> Result<()> {
        const MAX_ARRAY_CAPACITY: usize = 1 << 20;
        self.assert_current();
        self.reserve(TABLE_WRITER_SLOTS)?;
        // SAFETY: the state is alive, and the capacity is within Luau's limit.
        unsafe { ffi::lua_createtable(self.state, array_capacity.min(MAX_ARRAY_CAPACITY) as c_int, 0) };
        Ok(())
    }

    /// The top value must be a new table, with [`TABLE_WRITER_SLOTS`] reserved for it.
    #[inline]
    fn fill_top_table(&self, fill: impl FnOnce(&mut TableWriter) -> Result<()>) -> Result<()> {
        let index = self.top();
        let mut writer = TableWriter { table: Slot { frame: self, index }, should_freeze: false };
        fill(&mut writer)?;
        if writer.should_freeze {
            // SAFETY: the slot holds a table.
            unsafe { ffi::lua_setreadonly(self.state, index, 1) };
        }
        Ok(())
    }
}

/// Pops everything above `top` when it is dropped.
struct TopGuard<'a> {
    frame: &'a Frame<'a>,
    top: c_int,
}

impl<'a> TopGuard<'a> {
    #[inline]
    fn new(frame: &'a Frame<'a>) -> Self {
        Self { frame, top: frame.top() }
    }
}

impl Drop for TopGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: a guard is a local variable, so it is dropped in its own frame, after all handles above `top`.
        unsafe { ffi::lua_settop(self.frame.state, self.top) }
    }
}

/// The number of arguments or results of a callback, whose values stay on the stack.
struct ValueCount(c_int);

impl FromLuaMulti for ValueCount {
    fn from_lua_multi(_: MultiValue, _: &Lua) -> mlua::Result<Self> {
        unreachable!("mlua reads a callback's arguments with `from_stack_multi`")
    }

    #[inline]
    unsafe fn from_stack_multi(count: c_int, _: &RawLua) -> mlua::Result<Self> {
        Ok(Self(count))
    }
}

impl IntoLuaMulti for ValueCount {
    fn into_lua_multi(self, _: &Lua) -> mlua::Result<MultiValue> {
        unreachable!("mlua pushes a callback's results with `push_into_stack_multi`")
    }

    #[inline]
    unsafe fn push_into_stack_multi(self, _: &RawLua) -> mlua::Result<c_int> {
        Ok(self.0)
    }
}

/// The function that [`ValueWriter::push_iterator`] pushes. It neither allocates nor panics.
unsafe extern "C-unwind" fn next_entry(state: *mut ffi::lua_State) -> c_int {
    let table = ffi::lua_upvalueindex(1);
    let cursor = ffi::lua_upvalueindex(2);
    // SAFETY: the upvalues are a table and an integer, and Luau gives a C function `LUA_MINSTACK` free slots.
    unsafe {
        let next_cursor = ffi::lua_rawiter(state, table, ffi::lua_tointegerx_(state, cursor, std::ptr::null_mut()));
        if next_cursor < 0 {
            ffi::lua_pushnil(state);
            return 1;
        }
        ffi::lua_pushinteger_(state, next_cursor);
        ffi::lua_replace(state, cursor);
    }
    2
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;
    use crate::common::Error;

    /// Creates a VM in which `callback` is the global function `host`.
    fn create_vm(callback: impl Fn(&CallFrame) -> Result<()> + 'static) -> Lua {
        let lua = Lua::new();
        lua.globals().set("host", create_callback(&lua, callback).unwrap()).unwrap();
        lua
    }

    fn evaluate<T: FromLuaMulti>(lua: &Lua, code: &str) -> T {
        lua.load(code).eval().unwrap()
    }

    fn push_nested_lists(writer: ValueWriter, depth: usize) -> Result<()> {
        writer.push_list(depth.checked_sub(1).into_iter(), push_nested_lists)
    }

    fn measure_depth(table: StackTable) -> Result<usize> {
        let mut depth = 0;
        table.try_for_each(|_, value| {
            if let StackValue::Table(inner) = value {
                depth = 1 + measure_depth(inner)?;
            }
            Ok(())
        })?;
        Ok(depth)
    }

    #[test]
    fn callback_returns_its_results_without_its_arguments() {
        let lua = create_vm(|call| {
            call.add_result()?.push_number(call.argument_count() as f64)?;
            call.add_result()?.push_string(b"last")
        });
        assert_eq!(evaluate::<String>(&lua, "table.concat({ host(7, 8, 9) }, ' ')"), "3 last");
    }

    #[test]
    fn missing_argument_is_nil_after_a_result_is_pushed() {
        let lua = create_vm(|call| {
            call.add_result()?.push_number(1.0)?;
            call.add_result()?.push_bool(matches!(call.get_argument(0), StackValue::Nil))
        });
        assert!(evaluate::<bool>(&lua, "select(2, host())"));
    }

    #[test]
    fn callback_error_keeps_its_type() {
        let lua = create_vm(|_| Err(Error::new("failed")));
        assert_eq!(Error::from(lua.load("host()").exec().unwrap_err()).message, "failed");
    }

    #[test]
    fn callback_panic_leaves_the_vm_usable() {
        let lua = create_vm(|call| call.add_result()?.push_new_table(0, |_| panic!("expected panic")));
        assert!(catch_unwind(AssertUnwindSafe(|| lua.load("host()").exec())).is_err());
        assert_eq!(evaluate::<u32>(&lua, "1 + 1"), 2);
    }

    #[test]
    fn allocation_over_the_memory_limit_is_an_error() {
        let lua = Lua::new();
        lua.set_memory_limit(1).unwrap();
        let error = build_table(&lua, |writer| push_nested_lists(writer, 1)).unwrap_err();
        assert!(error.message.contains("out of memory"), "{error}");
    }

    #[test]
    fn allocation_that_crosses_the_memory_limit_restores_the_limit() {
        let lua = Lua::new();
        let limit = lua.used_memory() + 1000;
        lua.set_memory_limit(limit).unwrap();
        build_table(&lua, |writer| writer.push_number_list((0..100_000).map(f64::from))).unwrap();
        assert_eq!(lua.set_memory_limit(0).unwrap(), limit);
    }

    #[test]
    fn exhausting_the_references_is_an_error() {
        let lua = Lua::new();
        let mut references = Vec::new();
        let result = read_table(&lua, &lua.globals(), |table| -> Result<()> {
            lua.set_memory_limit(lua.used_memory())?;
            loop {
                references.push(StackValue::Table(table).to_value(&lua)?);
            }
        });
        assert!(result.unwrap_err().message.contains("out of memory"));
    }

    #[test]
    fn deeply_nested_tables_grow_the_stack() {
        let lua = Lua::new();
        let table = build_table(&lua, |writer| push_nested_lists(writer, 200)).unwrap();
        assert_eq!(read_table(&lua, &table, measure_depth), Ok(200));
    }

    #[test]
    fn failed_write_restores_the_stack() {
        let lua = Lua::new();
        let top = Frame::current(&lua).top();
        let fail = |table: &mut TableWriter| table.set_field("key", |_| Err(Error::new("failed")));
        build_table(&lua, |writer| writer.push_new_table(0, fail)).unwrap_err();
        assert_eq!(Frame::current(&lua).top(), top);
    }

    #[test]
    fn index_beyond_32_bits_is_not_truncated() {
        let lua = Lua::new();
        let fill = |table: &mut TableWriter| table.set_index(1 << 40, |writer| writer.push_bool(true));
        let table = build_table(&lua, |writer| writer.push_new_table(0, fill)).unwrap();
        assert!(table.raw_get::<bool>(2_f64.powi(40)).unwrap());
    }

    #[test]
    fn freeze_applies_after_later_writes() {
        let lua = Lua::new();
        let fill = |table: &mut TableWriter| {
            table.freeze();
            table.set_index(1, |writer| writer.push_bool(true))
        };
        assert!(build_table(&lua, |writer| writer.push_new_table(1, fill)).unwrap().is_readonly());
    }

    #[test]
    fn borrowed_string_survives_garbage_collection() {
        let lua = Lua::new();
        let table: Table = evaluate(&lua, "{ ('x'):rep(100000) }");
        let check_value = |_: StackValue, value: StackValue| {
            table.clear()?;
            lua.gc_collect()?;
            assert!(matches!(value, StackValue::String(bytes) if bytes == [b'x'; 100_000]));
            Ok(())
        };
        read_table(&lua, &table, |table| table.try_for_each(check_value)).unwrap();
    }

    #[test]
    #[should_panic(expected = "must push one value")]
    fn setter_rejects_a_missing_value() {
        _ = build_table(&Lua::new(), |writer| writer.push_new_table(1, |table| table.set_index(1, |_| Ok(()))));
    }

    #[test]
    #[should_panic(expected = "must be on top")]
    fn setter_cannot_pop_a_borrowed_value() {
        let lua = Lua::new();
        let fill = |table: &mut TableWriter| read_table(&lua, &lua.globals(), |_| table.set_index(1, |_| Ok(())));
        _ = build_table(&lua, |writer| writer.push_new_table(1, fill));
    }

    #[test]
    #[should_panic(expected = "another frame")]
    fn handle_is_rejected_in_another_frame() {
        let lua = Lua::new();
        _ = read_table(&lua, &lua.globals(), |table| {
            Ok(lua.scope(|scope| scope.create_function(|_, ()| Ok(table.is_frozen()))?.call::<bool>(()))?)
        });
    }
}
