//! The screen of the current game.

mod confirm_command;
mod end_banner;
mod screen;
mod share;
mod view;

pub use screen::GameScreen;
