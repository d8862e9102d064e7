//! The settings screen and its tabs, and the theme preview.

mod keys;
mod screen;
mod theme_preview;
mod themes;

pub use screen::SettingsScreen;
pub use theme_preview::ThemePreviewScreen;
