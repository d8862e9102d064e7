//! Nodes that do their own painting and pointer handling.

use super::{Action, Painter};
use crate::render::Rect;

/// In each method, `rect` is the node's rectangle. All coordinates are in pixels.
pub trait CustomWidget {
    fn paint(&self, painter: &mut Painter, rect: Rect);

    /// Returns the rows of cells that a screen reader can navigate.
    fn accessible_cells(&self, _rect: Rect) -> Vec<Vec<AccessibleCell>> {
        Vec::new()
    }

    fn handle_tap(&self, _rect: Rect, _position: [f32; 2]) -> Option<Action> {
        None
    }

    /// A slider receives this call when the pointer is pressed on it, and after each move until the release.
    fn handle_drag(&self, _rect: Rect, _position: [f32; 2]) -> Option<Action> {
        None
    }

    /// Every widget receives this call for a swipe that scrolls nothing, wherever in the window it starts.
    fn handle_swipe(&self, _rect: Rect, _offset: [f32; 2]) -> Option<Action> {
        None
    }
}

/// A cell of a [`CustomWidget`] that is a grid.
pub struct AccessibleCell {
    /// A number that is unique within the widget.
    pub number: usize,
    pub name: String,
    pub rect: Rect,
    pub action: Option<Action>,
    pub has_focus: bool,
}

impl<F: Fn(&mut Painter, Rect)> CustomWidget for F {
    fn paint(&self, painter: &mut Painter, rect: Rect) {
        self(painter, rect);
    }
}
