//! Handles process exits that bypass the event loop: signals, and `exit` calls from Xlib.

use crate::store::Store;

/// Calls `quit` from another thread on SIGINT, SIGTERM or SIGHUP. A second signal exits at once, in case of a hang.
pub fn set_signal_handler(quit: impl Fn() + Send + 'static) {
    let mut is_first_signal = true;
    // A failure is ignored, because the database also survives the default signal action.
    _ = ctrlc::set_handler(move || {
        if !std::mem::take(&mut is_first_signal) {
            std::process::exit(1);
        }
        quit();
    });
}

/// Closes `store` on `exit`. Xlib calls it when the X server disconnects, as at logout, so the event loop never returns.
#[cfg(all(unix, not(target_os = "macos")))]
#[expect(unsafe_code, reason = "the standard library has no hook for `exit`")]
pub fn close_at_exit(store: &Store) {
    static STORE: std::sync::OnceLock<Store> = std::sync::OnceLock::new();
    extern "C" fn close_store() {
        // A new thread is required, because channels use thread-locals and this thread's are already destroyed.
        let thread = std::thread::Builder::new().spawn(|| STORE.get().map(Store::close));
        _ = thread.map(std::thread::JoinHandle::join);
    }
    if STORE.set(store.clone()).is_ok() {
        // SAFETY: `close_store` takes no arguments, and does not unwind or call `exit`.
        unsafe { libc::atexit(close_store) };
    }
}

#[cfg(not(all(unix, not(target_os = "macos"))))]
pub fn close_at_exit(_: &Store) {}
