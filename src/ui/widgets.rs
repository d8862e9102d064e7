//! Builders of the basic widgets that many screens use.

use super::{AccessibilityRole, IntoAction, Node, Paint, TextStyle};
use crate::media::ColorRole;

#[derive(Clone, Copy, PartialEq)]
pub enum ButtonVariant {
    Primary,
    Secondary,
    /// The button represents something that is switched on.
    Active,
    Disabled,
}

impl ButtonVariant {
    pub fn from_enabled(is_enabled: bool) -> Self {
        if is_enabled { Self::Secondary } else { Self::Disabled }
    }

    pub fn text_color(self) -> ColorRole {
        match self {
            Self::Primary => ColorRole::ButtonText,
            Self::Secondary => ColorRole::Text,
            Self::Active => ColorRole::AccentText,
            Self::Disabled => ColorRole::DisabledText,
        }
    }
}

pub fn build_button<M>(label: &str, variant: ButtonVariant, action: impl IntoAction<M>) -> Node<M> {
    let size = if variant == ButtonVariant::Primary { 16.0 } else { 15.0 };
    let text = Node::text(label, TextStyle::new(size, variant.text_color()).bold().centered()).flex_grow();
    build_empty_button(label, variant, action).with_children([text])
}

/// Builds a button without children. `label` is only its accessible name.
pub fn build_empty_button<M>(label: &str, variant: ButtonVariant, action: impl IntoAction<M>) -> Node<M> {
    let mut button = Node::empty()
        .with_role(AccessibilityRole::Button, label)
        .on_press(action)
        .height(36.0)
        .padding(5.0, 0.0)
        .align_center();
    button.is_disabled = variant == ButtonVariant::Disabled;
    match variant {
        ButtonVariant::Primary => button.fill(ColorRole::Button).hover_fill(ColorRole::ButtonHover).raised(),
        ButtonVariant::Secondary => button.fill(ColorRole::Panel).hover_fill(ColorRole::PanelHover),
        ButtonVariant::Active => button.fill(ColorRole::Accent).raised(),
        ButtonVariant::Disabled => button.fill(Paint::Translucent(ColorRole::Panel, 0.45)),
    }
}

pub fn build_keycap<M>(key_name: &str, color: ColorRole) -> Node<M> {
    let text = Node::text(key_name, TextStyle::new(12.0, color).bold().centered()).flex_grow();
    Node::row([text])
        .align_center()
        .height(24.0)
        .min_width(24.0)
        .padding(5.0, 0.0)
        .radius(4.0)
        .fill(Paint::Translucent(color, 0.13))
}

/// Builds only the appearance of a switch. The enclosing node must provide the role and the action.
pub fn build_switch<M>(is_on: bool) -> Node<M> {
    let knob_color = if is_on { ColorRole::AccentText } else { ColorRole::Background };
    let knob = Node::empty().width(18.0).radius(12.0).fill(knob_color);
    let track = Node::row([knob]).width(42.0).height(24.0).padding(3.0, 3.0).radius(12.0);
    if is_on { track.fill(ColorRole::Accent).justify_end() } else { track.fill(ColorRole::Muted) }
}

pub fn build_heading<M>(text: &str) -> Node<M> {
    Node::text(text, TextStyle::new(17.0, ColorRole::Title).bold())
        .with_role(AccessibilityRole::Heading, text)
        .margin_top(10.0)
}

pub fn build_paragraph<M>(text: &str) -> Node<M> {
    Node::text(text, TextStyle::new(15.0, ColorRole::Text).wrapped())
}

pub fn build_note<M>(text: &str) -> Node<M> {
    Node::text(text, TextStyle::new(13.5, ColorRole::Muted).wrapped())
}

/// Arranges `cells` in rows of `column_count` columns of equal width.
pub fn build_grid<M>(cells: impl IntoIterator<Item = Node<M>>, column_count: usize, gap: f32) -> Node<M> {
    let mut cells = cells.into_iter().peekable();
    let mut rows = Vec::new();
    while cells.peek().is_some() {
        // Each cell has a wrapper, because flexbox would otherwise make a cell with more padding wider.
        let row = (0..column_count.max(1)).map(|_| Node::row(cells.next().map(Node::flex_fill)).flex_fill());
        rows.push(Node::row(row).gap(gap));
    }
    Node::column(rows).gap(gap)
}

/// Returns the number of columns of `min_column_width` that fit in `width`, but at least 1.
pub fn count_columns(width: f32, min_column_width: f32) -> usize {
    ((width / min_column_width) as usize).max(1)
}
