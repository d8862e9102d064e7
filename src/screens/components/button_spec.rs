//! The description of a game or replay button, independent of where the layout puts it.

use super::icons::Icon;
use crate::media::ColorRole;
use crate::model::PlaybackSpeed;
use crate::settings::{Command, KeyAction};
use crate::ui::widgets::{self, ButtonVariant};
use crate::ui::{IntoAction, Node, TextStyle};

#[derive(Clone)]
pub struct ButtonSpec {
    pub label: String,
    pub action: KeyAction,
    pub variant: ButtonVariant,
    /// The name of a key to display on the button.
    pub keycap: Option<String>,
    /// An icon that replaces the label.
    pub icon: Option<Icon>,
    pub is_hinted: bool,
}

impl ButtonSpec {
    pub fn new(label: &str, action: impl Into<KeyAction>, variant: ButtonVariant) -> Self {
        Self { label: label.to_owned(), action: action.into(), variant, keycap: None, icon: None, is_hinted: false }
    }

    pub fn secondary(label: &str, command: Command, is_enabled: bool) -> Self {
        Self::new(label, command, ButtonVariant::from_enabled(is_enabled))
    }

    pub fn with_icon(label: &str, command: Command, icon: Icon) -> Self {
        Self { icon: Some(icon), ..Self::secondary(label, command, true) }
    }

    pub fn slower(speed: PlaybackSpeed) -> Self {
        Self::secondary("Slower", Command::Slower, speed.slower() != speed)
    }

    pub fn faster(speed: PlaybackSpeed) -> Self {
        Self::secondary("Faster", Command::Faster, speed.faster() != speed)
    }

    pub fn build_button<M>(&self) -> Node<M> {
        let button = match self.icon {
            Some(icon) => widgets::build_empty_button(&self.label, self.variant, self.action)
                .with_children([icon.into_node().absolute()]),
            None => self.build_text_button(self.action),
        };
        let button = if let Some(Icon::Speaker(is_on)) = self.icon { button.checked(is_on) } else { button };
        if self.is_hinted { button.outline(ColorRole::Title).fill(ColorRole::Accent) } else { button }
    }

    /// Builds a button that shows the label, even if an icon is set.
    pub fn build_text_button<M>(&self, action: impl IntoAction<M>) -> Node<M> {
        if let Some(Icon::Speaker(is_on)) = self.icon {
            return widgets::build_button(
                &self.label,
                if is_on { ButtonVariant::Active } else { self.variant },
                action,
            )
            .checked(is_on);
        }
        let Some(key) = &self.keycap else { return widgets::build_button(&self.label, self.variant, action) };
        let label = Node::text(&self.label, TextStyle::new(15.0, self.variant.text_color()).bold()).flex_shrink();
        let content = [label, widgets::build_keycap(key, self.variant.text_color())];
        let button = widgets::build_empty_button(&self.label, self.variant, action).with_children(content);
        button.gap(7.0).justify_center().with_description(format!("Key {key}"))
    }
}

/// In a row that has text buttons, icon buttons have a small fixed width.
pub fn build_button_row<M>(specs: &[ButtonSpec], height: f32, gap: f32) -> Node<M> {
    let has_text_button = specs.iter().any(|spec| spec.icon.is_none());
    let build_cell = |spec: &ButtonSpec| {
        // Each button has a wrapper, because flexbox would otherwise make one with more padding wider.
        let cell = Node::row([spec.build_button().height(height).flex_fill()]);
        if spec.icon.is_some() && has_text_button { cell.width(height + 4.0) } else { cell.flex_fill() }
    };
    Node::row(specs.iter().map(build_cell)).gap(gap)
}
