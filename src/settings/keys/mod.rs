//! Commands, their configured keys, and the lookup from a key press to its action.

mod bindings;
mod command;
mod keymap;

pub use bindings::{Bindings, KeyAction};
pub use command::Command;
pub use keymap::{BindingTarget, Keymap};
