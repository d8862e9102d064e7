//! The screens of the window. Each screen owns its state, builds a view from the model, and handles its own messages.

mod components;
mod console;
mod game;
mod games;
mod help;
mod registry;
mod replay;
mod screen;
mod settings;
mod stats;

pub use components::{Dismiss, build_message_overlay};
pub use game::GameScreen;
pub use games::InstallScreen;
pub use registry::find_screen_factory;
pub use replay::{LoadedReplay, open_replay_screen};
pub use screen::{AnyScreen, DisplayedGame, Screen, Transition};
