//! The `game` object that hooks receive: a frozen table of methods, whose metatable provides the fields.

mod fields;
mod game_object;
mod methods;

use std::rc::Weak;

use mlua::Function;

use super::raw_stack::{StackValue, create_callback};
use crate::bail;
use crate::common::Result;
pub use fields::GAME_FIELDS;
use game_object::GameMethodCall;
pub use game_object::{GameHost, GameObject};
pub use methods::{EFFECT_FIELDS, Method, list_method_names};

/// Adds the methods and fields to the table of `game`. `host` is weak, since it owns the VM that owns the functions.
pub fn install(game: &GameObject, host: &Weak<dyn GameHost>) -> Result<()> {
    for method in &methods::METHODS {
        game.table.set(method.name, bind(game, host, method.name, |call| method.invoke(call))?)?;
    }
    let metatable = game.lua.create_table()?;
    metatable.set("__index", bind(game, host, "__index", fields::get_field)?)?;
    metatable.set("__newindex", bind(game, host, "__newindex", fields::set_field)?)?;
    metatable.set("__metatable", "game")?;
    game.table.set_metatable(Some(metatable))?;
    game.table.set_readonly(true);
    Ok(())
}

/// Creates a Lua function whose first argument must be `game`.
fn bind(
    game: &GameObject,
    host: &Weak<dyn GameHost>,
    name: &'static str,
    callback: impl Fn(&GameMethodCall) -> Result<()> + 'static,
) -> Result<Function> {
    let weak_host = host.clone();
    let game_address = game.table.to_pointer();
    create_callback(&game.lua, move |frame| {
        if !matches!(frame.get_argument(0), StackValue::Table(table) if table.address() == game_address) {
            bail!("`{name}` is a method, so call it with a colon: write `game:{name}(...)`, not `game.{name}(...)`");
        }
        let host = weak_host.upgrade().expect("Lua code runs only while its rules exist");
        let game = host.game();
        game.host_state.record_side_effect();
        callback(&GameMethodCall { name, host: &*host, game, frame })
    })
}
