//! 2048 whose rules are Lua mods. `docs/architecture.md` maps the modules.

pub mod analysis;
pub mod app;
mod check;
pub mod cli;
pub mod common;
pub mod content;
pub mod engine;
pub mod input;
pub mod media;
pub mod model;
mod platform;
pub mod presentation;
pub mod render;
mod screens;
pub mod script;
pub mod session;
pub mod settings;
pub mod store;
pub mod ui;
