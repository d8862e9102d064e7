//! A widget tree of [`Node`]s with layout, painting, keyboard and pointer input, and screen reader support.
//! This module does not depend on the game.

mod accessibility;
mod action;
mod backing;
mod custom_widget;
mod interaction;
mod layout_tree;
mod menu_page;
mod node;
mod paint;
mod painter;
mod scale;
mod style;
mod text_input;
pub mod widgets;

pub use accessibility::build_accessibility_tree;
pub use action::{Action, IntoAction, Message};
pub use backing::get_backing_color;
pub use custom_widget::{AccessibleCell, CustomWidget};
pub use interaction::{InteractionState, MIN_SWIPE_DISTANCE, find_nearest_in_direction};
pub use layout_tree::LayoutTree;
pub use menu_page::{MenuPage, Tab};
pub use node::{AccessibilityRole, Node, NodeId};
pub use paint::paint_tree;
pub use painter::Painter;
pub use scale::{AvailableSize, Scale};
pub use style::{Paint, TextStyle};
pub use text_input::{EditResult, TextInput};
