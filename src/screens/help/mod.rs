//! The help screen.

mod mod_section;
mod screen;

pub use screen::HelpScreen;
