//! Tools for mod authors: the console, introspection for `check`, and a mod's own `tests`.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Duration;

use mlua::{MultiValue, Table, Value, Variadic};
use serde_json::Value as Json;

use super::api::{GAME_FIELDS, list_method_names};
use super::error_hints::add_nil_hint;
use super::hooks::{Access, Hook};
use super::runtime::LuaRules;
use super::sandbox::{compile, get_thread_cpu_time};
use super::values::{convert_json, format_value, read_list, read_string, type_error};
use crate::bail;
use crate::common::{Error, Result};
use crate::engine::{Position, Rules, TurnContext};

const CONSOLE_FILE: &str = "console.lua";
const CONSOLE_HOOK_NAME: &str = "console";
const MAX_CONSOLE_RESULTS: usize = 20;
/// Each command of a test has its own budget, so this limit is what stops a loop of commands.
const TEST_TIMEOUT: Duration = Duration::from_secs(5);

/// The game that a mod's test plays.
pub trait TestGame {
    fn position(&self) -> &Position;
    fn set_position(&mut self, position: Position);
    /// Executes a command of `pipe`, and returns its response.
    fn execute_command(&mut self, command: &str) -> Json;
}

/// Inspects and tests the last mod of a loaded stack.
#[derive(Clone, Copy)]
pub struct DevTools<'a> {
    rules: &'a LuaRules,
}

impl<'a> DevTools<'a> {
    pub fn new(rules: &'a LuaRules) -> Self {
        Self { rules }
    }

    /// Runs a console line with the access and limits of a hook, and formats its results.
    pub fn evaluate(self, context: &mut TurnContext, line: &str) -> Result<String> {
        let environment = self.get_console_environment()?;
        let compile_line = |code: &str| compile(&self.rules.sandbox.lua, CONSOLE_FILE, code, &environment);
        let function = compile_line(&format!("return {line}")).or_else(|_| compile_line(line));
        let output = function.and_then(|function| {
            let hook = Hook::new(CONSOLE_HOOK_NAME, Access::Write, function);
            self.rules.call_hook(&hook, context, (), |results: MultiValue| {
                Ok(results.iter().take(MAX_CONSOLE_RESULTS).map(format_value).collect::<Vec<_>>().join("  "))
            })
        });
        output.map_err(|mut error| {
            // The input is a single line, so a location in it adds nothing.
            error.location.take_if(|location| location.file == CONSOLE_FILE);
            error.trace.retain(|location| location.file != CONSOLE_FILE);
            error
        })
    }

    /// Lists the completions after `path`, which is an expression such as `game.state`, or empty for the globals.
    pub fn list_member_names(self, context: &mut TurnContext, path: &str) -> Result<BTreeSet<String>> {
        let environment = self.get_console_environment()?;
        match path {
            "" => Ok(list_string_keys(&environment).into_iter().chain(self.list_global_names()).collect()),
            "game" => Ok(list_method_names().chain(GAME_FIELDS).map(String::from).collect()),
            _ => {
                let function = compile(&self.rules.sandbox.lua, CONSOLE_FILE, &format!("return {path}"), &environment)?;
                let hook = Hook::new(CONSOLE_HOOK_NAME, Access::Read, function);
                self.rules
                    .call_hook(&hook, context, (), |table: Table| Ok(BTreeSet::from_iter(list_string_keys(&table))))
            }
        }
    }

    pub fn list_global_names(self) -> Vec<String> {
        self.rules.dev_metadata.globals.iter().flat_map(list_string_keys).collect()
    }

    /// Returns `None` unless `name` is a standard library, such as `math`.
    pub fn list_library_members(self, name: &str) -> Option<Vec<String>> {
        Some(list_string_keys(self.rules.sandbox.get_library(name)?))
    }

    /// Lists the mod's hooks and actions that have not run. Call counting must be enabled.
    pub fn list_uncalled_hooks(self) -> Vec<String> {
        let rules = self.rules;
        let timings = rules.timings();
        let hook_names = rules.dev_metadata.hook_names.iter().filter(|name| !timings.contains_key(*name));
        let defines_actions = rules.infos.last().is_some_and(|info| info.fields.contains(&"actions"));
        let actions = rules.config().actions.iter().zip(&rules.hooks.actions);
        let action_names =
            actions.filter(|(_, hooks)| defines_actions && !hooks.has_run.get()).map(|(action, _)| &*action.name);
        hook_names.copied().chain(action_names).map(String::from).collect()
    }

    /// Lists the names in sorted order.
    pub fn list_test_names(self) -> Vec<String> {
        self.rules.dev_metadata.tests.keys().cloned().collect()
    }

    /// `game` must use the same [`LuaRules`] instance.
    pub fn run_test(self, name: &str, game: &mut dyn TestGame) -> Result<()> {
        let rules = self.rules;
        let lua = &rules.sandbox.lua;
        // Between commands, `t.game` operates on this context, as it would in a hook.
        rules.sandbox.host.context.replace(TurnContext::new(game.position().clone()));
        let game = RefCell::new(game);
        let start_time = get_thread_cpu_time();
        let execute_command = |command: String| {
            if get_thread_cpu_time() - start_time > TEST_TIMEOUT {
                bail!("a test has a limit of {} seconds; check for an infinite loop", TEST_TIMEOUT.as_secs());
            }
            let Ok(mut game) = game.try_borrow_mut() else { bail!("a hook cannot call `t:play`") };
            self.execute_test_command(*game, &command)
        };
        // An empty scope resets the budget. The test's own code runs outside any scope, so each command resets it again.
        rules.with_shared_budget(|| ());
        let result = lua.scope(|scope| {
            let play = |_: &_, arguments| Ok(execute_command(read_command_argument("play", arguments)?)?);
            let board = |_: &_, arguments| {
                Ok(execute_command(format!("board {}", read_command_argument("board", arguments)?))?)
            };
            let spawns = |_: &_, (_, tiles): (Value, Value)| Ok(self.stub_spawns(&tiles)?);
            let test_object = lua.create_table()?;
            test_object.set("game", &rules.game.table)?;
            test_object.set("play", scope.create_function(play)?)?;
            test_object.set("board", scope.create_function(board)?)?;
            test_object.set("spawns", scope.create_function(spawns)?)?;
            rules.dev_metadata.tests[name].call::<Value>(test_object)
        });
        rules.stubbed_spawns.take();
        rules.game.discard_state();
        rules.sandbox.host.context.take();
        match result {
            Ok(Value::Boolean(false)) => bail!("it returned false"),
            Ok(_) => Ok(()),
            Err(error) => Err(add_nil_hint(&rules.stack, error.into())),
        }
    }

    fn execute_test_command(self, game: &mut dyn TestGame, command: &str) -> Result<Value> {
        let rules = self.rules;
        rules.game.commit_state()?;
        let edited_position = rules.sandbox.host.context.take().position;
        if edited_position != *game.position() {
            game.set_position(edited_position);
        }
        let stubbed_spawns = rules.stubbed_spawns.borrow().clone();
        let response = game.execute_command(command);
        rules.sandbox.host.context.replace(TurnContext::new(game.position().clone()));
        // A search or a failed turn must not consume stubbed spawns.
        if response.get("best").is_some() || response.get("error").is_some() {
            rules.stubbed_spawns.replace(stubbed_spawns);
        }
        match response.get("error").and_then(Json::as_str) {
            Some(error) => Err(Error::new(error)),
            None => convert_json(&rules.sandbox.lua, &response),
        }
    }

    fn stub_spawns(self, tiles: &Value) -> Result<()> {
        const SUBJECT: &str = "`t:spawns` got";
        let tiles = read_list(tiles).ok_or_else(|| type_error(SUBJECT, tiles, "a list of tiles"))?;
        let tiles = tiles.iter().rev().map(|tile| self.rules.game.tiles.read(tile, SUBJECT));
        self.rules.stubbed_spawns.replace(Some(tiles.collect::<Result<_>>()?));
        Ok(())
    }

    /// The console's globals persist between lines, and inherit from the mod's globals, including its `require`.
    fn get_console_environment(self) -> Result<Table> {
        let lua = &self.rules.sandbox.lua;
        let metadata = &self.rules.dev_metadata;
        let environment = metadata.console_globals.take().map_or_else(|| lua.create_table(), Ok)?;
        metadata.console_globals.set(Some(environment.clone()));
        environment.raw_set("game", &self.rules.game.table)?;
        environment.set_metatable(Some(lua.create_table_from([("__index", metadata.globals.as_ref())])?))?;
        Ok(environment)
    }
}

fn list_string_keys(table: &Table) -> Vec<String> {
    table.pairs::<Value, Value>().filter_map(|pair| read_string(&pair.ok()?.0)).collect()
}

/// Reads the string argument of `t:play` or `t:board`.
fn read_command_argument(method: &str, (_, value, extra): (Value, Value, Variadic<Value>)) -> Result<String> {
    if !extra.is_empty() {
        bail!("too many arguments for `t:{method}`: expected 1 string, got {} values", extra.len() + 1);
    }
    let expected = format!("a string, as in `t:{method}(\"...\")` with a colon");
    let text = value.as_string().ok_or_else(|| type_error(format!("`t:{method}` got"), &value, &expected))?;
    Ok(text.to_string_lossy())
}
