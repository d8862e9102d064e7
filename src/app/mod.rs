//! The model and a stack of screens as one state machine. It takes events and the time, and produces frames and
//! requests for the platform. It needs no window.

mod application;
mod event;
mod input_queue;
mod screen_stack;
mod viewport;

pub use application::App;
pub use event::{AccessibilityAction, Event, PlatformOutput, PointerShape};
