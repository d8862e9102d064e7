//! Loads and edits the config, themes and key bindings.

mod config;
mod easing;
mod keys;
mod load;
mod source_map;
mod style;
mod theme;

pub use config::{
    BoolSetting, ConfigEdit, Overrides, PresenterChoice, WindowConfig, generate_config_schema, write_config_edit,
};
pub use easing::Easing;
pub use keys::{BindingTarget, Bindings, Command, KeyAction, Keymap};
pub use load::Settings;
pub use theme::{
    AnimationConfig, Font, FontConfig, Theme, TileStyle, create_image_theme, create_theme, generate_theme_schema,
    get_system_fonts, load_default_theme,
};
