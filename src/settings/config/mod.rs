//! The format of `config.toml`, edits to that file, and the overrides that take precedence over it.

mod edit;
mod file;
mod overrides;

pub use edit::{BoolSetting, ConfigEdit, write_config_edit};
pub use file::{Config, PresenterChoice, ThemeChoice, WindowConfig, generate_config_schema};
pub use overrides::Overrides;
