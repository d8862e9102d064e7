//! The screens, driven through an app without a window.

mod animation;
mod checks;
mod clock;
mod console;
mod end_banner;
mod game_input;
mod help;
mod hints;
mod keyboard_layouts;
mod layout;
mod mod_features;
mod navigation;
mod picker;
mod review;
mod screen_reader;
mod settings;
