//! Runs a stack of Lua mods as [`Rules`](crate::engine::Rules), in a sandbox. No other module depends on mlua.
//!
//! This module reads no files: a [`ModStack`](crate::common::ModStack) holds everything that a mod can access.

mod api;
mod cache;
mod convert;
mod dev_tools;
pub mod error_hints;
mod errors;
mod hooks;
mod loader;
mod raw_stack;
mod runtime;
mod sandbox;
pub mod syntax;
mod values;

pub use api::{GAME_FIELDS, Method, list_method_names};
pub use convert::{Appearance, HudEntry, HudValue};
pub use dev_tools::{DevTools, TestGame};
pub use loader::{ModInfo, OptionInfo, find_dropped_hooks, list_mod_fields};
pub use runtime::LuaRules;
pub use sandbox::{PrintCallback, QUICK_LOAD_TIMEOUT, discard_prints};

/// The keys of each kind of table that a mod passes to the host, by its class name in `types/lua2048.lua`.
pub const CLASS_FIELDS: [(&str, &[&str]); 9] = [
    ("Board", &convert::BOARD_FIELDS),
    ("FreeDirection", &convert::DIRECTION_FIELDS),
    ("Action", &loader::ACTION_FIELDS),
    ("OptionLimits", &loader::OPTION_FIELDS),
    ("Look", &convert::APPEARANCE_FIELDS),
    ("HudEntry", &convert::HUD_FIELDS),
    ("Prompt", &convert::PROMPT_FIELDS),
    ("Choice", &convert::CHOICE_FIELDS),
    ("Effect", &api::EFFECT_FIELDS),
];
