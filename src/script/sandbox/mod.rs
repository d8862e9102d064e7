//! The Lua VM that mods run in: its globals and its resource limits.

mod budget;
mod compile;
mod host_state;
mod require;
mod safepoints;
mod watchdog;

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use mlua::{FromLua, Function, Lua, LuaOptions, MultiValue, StdLib, Table, Value, VmState};

use super::errors::{HOST_CHUNK_NAME, MAX_MEMORY_MB, attach_current_trace};
use super::raw_stack::{CallFrame, StackValue, create_callback};
use super::values::{format_value, type_error};
use crate::bail;
use crate::common::{Error, ModSource, Result};
pub use budget::{Budget, DEFAULT_TIME_LIMIT, QUICK_LOAD_TIMEOUT};
pub use compile::compile;
pub use host_state::{BoardQuery, HostState};
pub use watchdog::get_thread_cpu_time;

/// Receives each line that a mod prints.
pub type PrintCallback = Rc<dyn Fn(&str)>;

pub fn discard_prints() -> PrintCallback {
    Rc::new(|_| ())
}

const ALLOWED_GLOBALS: &str = "_VERSION assert bit32 error getmetatable ipairs math next rawequal rawget \
    rawlen rawset select setmetatable string table tonumber tostring type typeof unpack utf8";

type Globals = Vec<(&'static str, Value)>;

pub struct Sandbox {
    pub lua: Lua,
    pub host: Rc<HostState>,
    /// The table that `prelude.lua` returns.
    helpers: Table,
    globals: Globals,
}

impl Sandbox {
    /// `time_limit` is the CPU time of each [`Budget`] scope.
    pub fn new(on_print: PrintCallback, time_limit: Duration) -> Result<Self> {
        let libraries = StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::BIT | StdLib::MATH;
        let lua = Lua::new_with(libraries, LuaOptions::default())?;
        let helpers: Table = lua.load(include_str!("prelude.lua")).set_name(format!("={HOST_CHUNK_NAME}")).call(())?;
        let board_metatable: Table = helpers.get("board_metatable")?;
        let host = Rc::new(HostState::new(Budget::new(time_limit), board_metatable.to_pointer()));
        let globals = create_globals(&lua, &host, &helpers, on_print)?;

        // No mod runs in the VM's own globals. Luau resolves imports there when it loads a file, and uses the results
        // for as long as the file's environment is marked as safe.
        lua.globals().clear()?;
        for (name, value) in &globals {
            lua.globals().raw_set(*name, value)?;
        }
        lua.globals().set_safeenv(true);

        lua.set_memory_limit(MAX_MEMORY_MB << 20)?;
        let interrupt_host = host.clone();
        lua.set_interrupt(move |lua| {
            interrupt_host.budget.charge_safepoint().map_err(|error| attach_current_trace(lua, error))?;
            Ok(VmState::Continue)
        });
        Ok(Self { lua, host, helpers, globals })
    }

    /// Returns a member of the table that `prelude.lua` returns.
    pub fn get_helper<T: FromLua>(&self, name: &str) -> Result<T> {
        Ok(self.helpers.get(name)?)
    }

    /// Returns a standard library, such as `math`.
    pub fn get_library(&self, name: &str) -> Option<&Table> {
        self.globals.iter().find(|(global, _)| *global == name)?.1.as_table()
    }

    /// Creates a private table of globals for one mod.
    pub fn create_environment(&self) -> Result<Table> {
        let environment = self.lua.create_table_from(self.globals.iter().map(|(name, value)| (*name, value)))?;
        environment.set("_G", &environment)?;
        Ok(environment)
    }

    /// Runs a mod's main file, with `require` for its directory, and then freezes `environment`.
    pub fn run_main_file(&self, source: &Arc<ModSource>, environment: &Table) -> Result<Value> {
        require::install(&self.lua, &self.host, source, environment)?;
        let result = compile(&self.lua, &source.path, &source.code, environment)?.call(source.name.as_str())?;
        self.freeze_environment(environment)?;
        Ok(result)
    }

    fn freeze_environment(&self, environment: &Table) -> Result<()> {
        let reject_assignment: Function = self.get_helper("reject_global_assignment")?;
        let metatable = self.lua.create_table_from([("__newindex", reject_assignment)])?;
        metatable.set_readonly(true);
        environment.set_metatable(Some(metatable))?;
        environment.set_readonly(true);
        let is_unchanged =
            |(name, value): &(&str, Value)| environment.raw_get::<Value>(*name).is_ok_and(|current| current == *value);
        environment.set_safeenv(self.globals.iter().all(is_unchanged));
        Ok(())
    }
}

/// Collects the globals that every mod starts with, and freezes the libraries.
fn create_globals(lua: &Lua, host: &Rc<HostState>, helpers: &Table, on_print: PrintCallback) -> Result<Globals> {
    let random_host = host.clone();
    let random =
        create_callback(lua, move |call| call.add_result()?.push_number(generate_random(&random_host, call)?))?;
    lua.globals().get::<Table>("math")?.set("random", random)?;

    let print_host = host.clone();
    let print = lua.create_function(move |_, values| Ok(print_values(&print_host, &on_print, &values)?))?;
    let format_key = lua.create_function(|_, key: Value| Ok(format_value(&key)))?;
    let pairs = helpers.get::<Function>("create_deterministic_pairs")?.call(format_key)?;
    let format_error = lua.create_function(|_, error: mlua::Error| Ok(Error::from(error).to_string()))?;
    let (pcall, xpcall) = helpers.get::<Function>("create_protected_calls")?.call(format_error)?;

    let mut globals = vec![
        ("print", Value::Function(print)),
        ("value", helpers.get("get_tile_value")?),
        ("pairs", pairs),
        ("pcall", pcall),
        ("xpcall", xpcall),
    ];
    for name in ALLOWED_GLOBALS.split(' ') {
        let value: Value = lua.globals().get(name)?;
        if let Value::Table(library) = &value {
            library.set_readonly(true);
        }
        globals.push((name, value));
    }
    if let Some(string_metatable) = lua.type_metatable::<mlua::LuaString>() {
        string_metatable.set_readonly(true);
    }
    Ok(globals)
}

/// Implements `math.random` with the position's RNG, so that games can be replayed.
fn generate_random(host: &HostState, call: &CallFrame) -> Result<f64> {
    const MAX_EXACT_INTEGER: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    host.record_side_effect();
    if call.argument_count() > 2 {
        bail!("`math.random` takes at most 2 arguments, but got {}", call.argument_count());
    }
    let rng = &mut host.context.borrow_mut().position.rng;
    let read_bound = |argument| match argument {
        StackValue::Number(bound) if bound.abs() <= MAX_EXACT_INTEGER => Ok(bound as i64),
        _ => Err(type_error("`math.random` got", &argument.to_value(call.lua())?, "a whole number")),
    };
    let (low, high) = match (call.get_argument(0), call.get_argument(1)) {
        (StackValue::Nil, StackValue::Nil) => return Ok(rng.next_f64()),
        (high, StackValue::Nil) => (1, read_bound(high)?),
        (low, high) => (read_bound(low)?, read_bound(high)?),
    };
    if low > high {
        bail!("`math.random` got an empty interval, from {low} to {high}");
    }
    Ok((low + rng.next_below(high.abs_diff(low) + 1) as i64) as f64)
}

fn print_values(host: &HostState, on_print: &PrintCallback, values: &MultiValue) -> Result<()> {
    const MAX_VALUES: usize = 50;
    host.record_side_effect();
    let text = values.iter().take(MAX_VALUES).map(format_value).collect::<Vec<_>>().join("\t");
    host.budget.charge(100 + text.len())?;
    if !host.is_print_muted.get()
        && let Some(text) = host.budget.try_charge_print(&text)
    {
        text.split('\n').for_each(|line| on_print(line));
    }
    Ok(())
}
