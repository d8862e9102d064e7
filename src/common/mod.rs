//! Errors, text and number formatting, dates, and the source of mods. This module depends on no other in the crate.

mod board_size;
pub mod date;
mod error;
mod mod_source;
mod mod_stack;
pub mod numbers;
pub mod text;

pub use board_size::BoardSize;
pub use date::Date;
pub use error::{Error, ErrorKind, Result, SourceLocation};
pub use mod_source::{LUA_EXTENSIONS, MAIN_FILES, ModFile, ModSource, describe_unsupported_image};
pub use mod_stack::{ModStack, OptionOverride, OptionValue};
