//! Desktop integration: the event loop, the window and its presenters, accessibility, the clipboard and audio output.

mod audio;
mod clipboard;
#[cfg(target_os = "linux")]
mod dark_mode;
mod event_loop;
mod exit;
mod input;
mod presenter;
#[cfg(all(unix, not(target_os = "macos")))]
mod wayland_output;
mod window;
mod window_geometry;
#[cfg(target_os = "linux")]
mod x11_compose;
#[cfg(all(unix, not(target_os = "macos")))]
mod x11_keyboard;

pub use event_loop::run;
