//! Accesses the clipboard on a dedicated thread, because the program that owns the selection may respond slowly.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use crate::app::Event;
use crate::common::Error;

/// Limits how long an unresponsive clipboard manager can delay the exit.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Clipboard {
    requests: Sender<ClipboardRequest>,
    /// Disconnects when the thread ends.
    thread_exit: Receiver<()>,
}

enum ClipboardRequest {
    Copy(String),
    Paste,
}

impl Clipboard {
    pub fn new(send_event: impl Fn(Event) + Send + 'static) -> Self {
        let (requests, receiver) = mpsc::channel();
        let (exit_guard, thread_exit) = mpsc::channel();
        std::thread::spawn(move || {
            // The guard is declared first, so that it is dropped after `clipboard`.
            let _exit_guard = exit_guard;
            // Under X11 and Wayland, copied text is available only while this handle exists.
            let mut clipboard = arboard::Clipboard::new().map_err(Error::new);
            for request in receiver {
                let clipboard = clipboard.as_mut().map_err(|error| error.clone());
                send_event(match request {
                    ClipboardRequest::Copy(text) => Event::CopyFinished(
                        clipboard.and_then(|clipboard| clipboard.set_text(text).map_err(Error::new)),
                    ),
                    ClipboardRequest::Paste => {
                        Event::Text(clipboard.ok().and_then(|clipboard| clipboard.get_text().ok()).unwrap_or_default())
                    }
                });
            }
        });
        Self { requests, thread_exit }
    }

    pub fn copy(&self, text: String) {
        _ = self.requests.send(ClipboardRequest::Copy(text));
    }

    pub fn paste(&self) {
        _ = self.requests.send(ClipboardRequest::Paste);
    }

    /// Waits for the thread to exit. Under X11, it first transfers the copied text to the clipboard manager.
    pub fn close(self) {
        drop(self.requests);
        _ = self.thread_exit.recv_timeout(CLOSE_TIMEOUT);
    }
}
