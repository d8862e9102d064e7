//! What the app and the platform send each other.

use std::path::PathBuf;
use std::time::Duration;

use crate::common::Result;
use crate::input::{KeyPress, KeyboardLayout};
use crate::model::PlatformRequest;
use crate::render::Rect;
use crate::settings::WindowConfig;
use crate::ui::NodeId;

#[derive(Clone, Debug)]
pub enum Event {
    Key(KeyPress),
    /// Text from an input method or the clipboard.
    Text(String),
    /// The text that an input method is composing.
    Preedit(String),
    /// A physical key, and the character that it types with no modifier.
    KeyLabel(String, String),
    KeyboardLayout(KeyboardLayout),
    /// The position is in canvas pixels. A touch is a pointer too.
    PointerMoved([f32; 2]),
    PointerLeft,
    PointerDown,
    PointerUp,
    /// The system has taken over the touch, for example for a gesture.
    PointerCancelled,
    /// A positive amount scrolls towards the end.
    ScrollLines(f32),
    ScrollPixels(f32),
    /// The size in pixels, and the scale factor.
    Resized([u32; 2], f32),
    FocusChanged(bool),
    DarkModeChanged(bool),
    FileDropped(PathBuf),
    /// The result of a `PlatformRequest::CopyText`.
    CopyFinished(Result<()>),
    /// A request from a screen reader.
    Accessibility(NodeId, AccessibilityAction),
}

#[derive(Clone, Debug)]
pub enum AccessibilityAction {
    Press,
    Focus,
    SetText(String),
}

impl Event {
    /// Whether the effect of the event depends on what is displayed.
    pub(super) fn is_input(&self) -> bool {
        !matches!(
            self,
            Self::Resized(..)
                | Self::FocusChanged(_)
                | Self::DarkModeChanged(_)
                | Self::KeyLabel(..)
                | Self::KeyboardLayout(_)
                | Self::CopyFinished(_)
        )
    }
}

/// Everything except the frame, which is drawn only when the platform can present it.
pub struct PlatformOutput {
    pub title: String,
    pub window: WindowConfig,
    pub pointer_shape: PointerShape,
    /// `None` while the sound is off.
    pub volume: Option<f32>,
    /// The bounds of the focused text input, for an input method.
    pub text_input_rect: Option<Rect>,
    /// Changes whenever the accessibility tree would.
    pub revision: u64,
    pub requests: Vec<PlatformRequest>,
    pub wake_at: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PointerShape {
    Arrow,
    Hand,
    Text,
}
