//! Reads theme files, and resolves their inheritance and the config's style keys into a [`Theme`].

mod assets;
mod base16;
mod color_resolver;
mod css;
mod font;
mod gradient;
mod inheritance;
mod layer;
mod resolved;
mod resolver;
mod templates;

pub use font::{Font, FontConfig, get_system_fonts};
pub use inheritance::DEFAULT_THEME;
pub use layer::{ThemeLayer, generate_theme_schema};
pub use resolved::{AnimationConfig, Theme, TileStyle};
pub use resolver::{load_default_theme, load_theme};
pub use templates::{create_image_theme, create_theme};
