//! The nodes from which a screen builds its view. Lengths are in units, which `Scale` converts to pixels.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::marker::PhantomData;
use std::time::Duration;

use taffy::prelude::{auto, length};
use taffy::{AlignContent, AlignItems, FlexDirection, FlexWrap, Position};

use super::style::BoxStyle;
use super::{Action, CustomWidget, IntoAction, Paint, Painter, TextInput, TextStyle};
use crate::render::Rect;

/// Identifies a node across rebuilds of the view, so that it keeps its focus and its scroll offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AccessibilityRole {
    /// The node exists only for layout or decoration, and screen readers skip it.
    Generic,
    Window,
    Text,
    Heading,
    Image,
    Button,
    Tab,
    RadioButton,
    Switch,
    TextInput,
    Slider,
    Grid,
    /// A screen reader announces the node when it appears.
    Alert,
}

/// `M` is the type of the messages that the node sends. In a laid-out tree it is erased to the default.
pub struct Node<M = ()> {
    pub role: AccessibilityRole,
    /// The accessible name, which a text node also displays.
    pub label: String,
    pub description: String,
    pub action: Option<Action>,
    pub is_disabled: bool,
    /// The state of a switch, tab or radio button. It is `None` for a node without such a state.
    pub is_checked: Option<bool>,
    pub(super) id: Option<NodeId>,
    pub(super) has_default_focus: bool,
    /// It is `None` unless the node is a scroll container.
    pub(super) scroll_anchor: Option<ScrollAnchor>,
    pub(super) fade_in: Option<FadeIn>,
    pub(super) layout: taffy::Style,
    pub(super) box_style: BoxStyle,
    pub(super) content: NodeContent,
    pub(super) children: Vec<Node>,
    message_type: PhantomData<M>,
}

/// The edge of its content that a scroll container shows initially, and measures its offset from.
#[derive(Clone, Copy, PartialEq)]
pub enum ScrollAnchor {
    Start,
    End,
}

#[derive(Clone, Copy)]
pub struct FadeIn {
    pub start_time: Duration,
    pub duration: Duration,
}

pub enum NodeContent {
    Empty,
    Text(TextStyle),
    Input { input: TextInput, style: TextStyle, placeholder: String },
    Custom(Box<dyn CustomWidget>),
}

impl NodeId {
    /// Returns the ID of the node that was given `key` with [`Node::key`].
    pub fn from_key(key: impl Hash) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::default().hash_one(key))
    }
}

impl<M> Node<M> {
    pub fn row(children: impl IntoIterator<Item = Self>) -> Self {
        let layout = taffy::Style {
            position: Position::Relative,
            flex_shrink: 0.0,
            min_size: taffy::Size { width: length(0.0), height: length(0.0) },
            ..taffy::Style::default()
        };
        Self {
            role: AccessibilityRole::Generic,
            label: String::new(),
            description: String::new(),
            action: None,
            is_disabled: false,
            is_checked: None,
            id: None,
            has_default_focus: false,
            scroll_anchor: None,
            fade_in: None,
            layout,
            box_style: BoxStyle::default(),
            content: NodeContent::Empty,
            children: children.into_iter().map(Node::cast).collect(),
            message_type: PhantomData,
        }
    }

    pub fn column(children: impl IntoIterator<Item = Self>) -> Self {
        let mut node = Self::row(children);
        node.layout.flex_direction = FlexDirection::Column;
        node
    }

    pub fn empty() -> Self {
        Self::row([])
    }

    pub fn text(text: impl Into<String>, style: TextStyle) -> Self {
        Self { content: NodeContent::Text(style), ..Self::empty().with_role(AccessibilityRole::Text, text) }
    }

    /// Creates a text input. Enter sends its [`Self::on_press`] action.
    pub fn input(input: &TextInput, style: TextStyle, label: &str, placeholder: &str) -> Self {
        Self {
            content: NodeContent::Input { input: input.clone(), style, placeholder: placeholder.to_owned() },
            ..Self::empty().with_role(AccessibilityRole::TextInput, label)
        }
    }

    pub fn custom(widget: impl CustomWidget + 'static) -> Self {
        Self { content: NodeContent::Custom(Box::new(widget)), ..Self::empty() }
    }

    /// Creates a node that calls `paint` with its rectangle in each frame.
    pub fn from_paint_fn(paint: impl Fn(&mut Painter, Rect) + 'static) -> Self {
        Self::custom(paint)
    }

    /// Appends `children`.
    pub fn with_children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children.into_iter().map(Node::cast));
        self
    }

    /// Changes the message type. The screen stack uses it to nest the view of one screen in that of another.
    pub fn cast<N>(self) -> Node<N> {
        Node {
            role: self.role,
            label: self.label,
            description: self.description,
            action: self.action,
            is_disabled: self.is_disabled,
            is_checked: self.is_checked,
            id: self.id,
            has_default_focus: self.has_default_focus,
            scroll_anchor: self.scroll_anchor,
            fade_in: self.fade_in,
            layout: self.layout,
            box_style: self.box_style,
            content: self.content,
            children: self.children,
            message_type: PhantomData,
        }
    }

    // Semantics and behavior.

    pub fn with_role(self, role: AccessibilityRole, label: impl Into<String>) -> Self {
        Self { role, ..self.with_label(label) }
    }

    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn with_description(self, description: impl Into<String>) -> Self {
        Self { description: description.into(), ..self }
    }

    /// Derives the node's ID from `key` instead of its position in the tree. `key` must be unique in the tree.
    pub fn key(self, key: impl Hash) -> Self {
        Self { id: Some(NodeId::from_key(key)), ..self }
    }

    pub fn on_press(self, action: impl IntoAction<M>) -> Self {
        Self { action: Some(action.into_action()), ..self }
    }

    pub fn checked(self, is_checked: bool) -> Self {
        Self { is_checked: Some(is_checked), ..self }
    }

    /// Gives the node the focus whenever no other node has it.
    pub fn default_focus(self) -> Self {
        Self { has_default_focus: true, ..self }
    }

    pub fn scrollable(self) -> Self {
        Self { scroll_anchor: Some(ScrollAnchor::Start), ..self }
    }

    /// Keeps the end of the content visible, as in a log, until the user scrolls back.
    pub fn scrollable_from_end(self) -> Self {
        Self { scroll_anchor: Some(ScrollAnchor::End), ..self }
    }

    // Appearance.

    /// Before `start_time`, the node is invisible and ignores the pointer.
    pub fn fade_in(self, start_time: Duration, duration: Duration) -> Self {
        Self { fade_in: Some(FadeIn { start_time, duration }), ..self }
    }

    pub fn fill(mut self, paint: impl Into<Paint>) -> Self {
        self.box_style.fill = Some(paint.into());
        self
    }

    pub fn hover_fill(mut self, paint: impl Into<Paint>) -> Self {
        self.box_style.hover_fill = Some(paint.into());
        self
    }

    pub fn outline(mut self, paint: impl Into<Paint>) -> Self {
        self.box_style.outline = Some(paint.into());
        self
    }

    pub fn hover_outline(mut self, paint: impl Into<Paint>) -> Self {
        self.box_style.hover_outline = Some(paint.into());
        self
    }

    pub(super) fn backing_width(mut self, width: f32) -> Self {
        self.box_style.backing_width = Some(width);
        self
    }

    pub(super) fn raised(mut self) -> Self {
        self.box_style.is_raised = true;
        self
    }

    pub fn radius(mut self, radius: f32) -> Self {
        self.box_style.radius = Some(radius);
        self
    }

    // Layout, with the semantics of CSS flexbox.

    pub fn width(mut self, width: f32) -> Self {
        self.layout.size.width = length(width);
        self
    }

    pub fn height(mut self, height: f32) -> Self {
        self.layout.size.height = length(height);
        self
    }

    pub fn min_width(mut self, width: f32) -> Self {
        self.layout.min_size.width = length(width);
        self
    }

    pub fn min_height(mut self, height: f32) -> Self {
        self.layout.min_size.height = length(height);
        self
    }

    pub fn max_width(mut self, width: f32) -> Self {
        self.layout.max_size.width = length(width);
        self
    }

    pub fn max_height(mut self, height: f32) -> Self {
        self.layout.max_size.height = length(height);
        self
    }

    /// Sets `flex: 1 1 0`, so the node takes an equal part of the free space regardless of its content.
    pub fn flex_fill(mut self) -> Self {
        self.layout.flex_basis = length(0.0);
        self.flex_grow()
    }

    /// Sets `flex: 1 1 auto`, so the node grows or shrinks from the size of its content.
    pub fn flex_grow(mut self) -> Self {
        self.layout.flex_grow = 1.0;
        self.flex_shrink()
    }

    pub fn flex_shrink(mut self) -> Self {
        self.layout.flex_shrink = 1.0;
        self
    }

    pub fn gap(mut self, gap: f32) -> Self {
        self.layout.gap = length(gap);
        self
    }

    pub fn padding(mut self, x: f32, y: f32) -> Self {
        self.layout.padding = taffy::Rect { left: length(x), right: length(x), top: length(y), bottom: length(y) };
        self
    }

    pub fn margin_top(mut self, margin: f32) -> Self {
        self.layout.margin.top = length(margin);
        self
    }

    pub fn flex_wrap(mut self) -> Self {
        self.layout.flex_wrap = FlexWrap::Wrap;
        self.layout.align_content = AlignContent::START;
        self
    }

    /// Centers the children on the cross axis.
    pub fn align_center(mut self) -> Self {
        self.layout.align_items = AlignItems::CENTER;
        self
    }

    /// Centers the children on the main axis.
    pub fn justify_center(mut self) -> Self {
        self.layout.justify_content = AlignContent::SAFE_CENTER;
        self
    }

    pub fn justify_end(mut self) -> Self {
        self.layout.justify_content = AlignContent::SAFE_END;
        self
    }

    /// Makes the node cover its parent without affecting the layout of its siblings.
    pub fn absolute(mut self) -> Self {
        self.layout.position = Position::Absolute;
        self.layout.inset = length(0.0);
        self.layout.size = auto();
        self
    }
}
