//! Prevents Xlib from parsing the Compose file, which takes a fifth of the startup time.
//!
//! winit loads that file twice: through Xlib's built-in input method, and through libxkbcommon. The second copy suffices
//! for dead keys and Compose sequences, as under Wayland. An external input method such as IBus uses neither.

use std::{env, fs};

/// If this variable names a missing file, Xlib loads no table, whereas libxkbcommon tries its other locations.
const COMPOSE_FILE_VARIABLE: &str = "XCOMPOSEFILE";

/// Runs `create_event_loop` with Xlib's Compose table disabled, unless the user has set `XCOMPOSEFILE`.
#[expect(unsafe_code, reason = "Xlib reads this setting only from the environment")]
pub fn without_xlib_compose_table<T>(create_event_loop: impl FnOnce() -> T) -> T {
    if env::var_os(COMPOSE_FILE_VARIABLE).is_some() || !is_single_threaded() {
        return create_event_loop();
    }
    // SAFETY: no other thread exists that could read the environment.
    unsafe { env::set_var(COMPOSE_FILE_VARIABLE, "") };
    let event_loop = create_event_loop();
    // Child processes must not inherit the variable.
    if is_single_threaded() {
        // SAFETY: no other thread exists that could read the environment.
        unsafe { env::remove_var(COMPOSE_FILE_VARIABLE) };
    }
    event_loop
}

fn is_single_threaded() -> bool {
    fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1)
}
