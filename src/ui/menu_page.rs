//! The common frame of menu screens, and the widgets that adapt to its width.

use std::fmt::Display;

use strum::IntoEnumIterator;

use super::widgets::{ButtonVariant, build_button, build_grid};
use super::{AccessibilityRole, AvailableSize, Message, Node, TextStyle};
use crate::media::ColorRole;
use crate::settings::{Command, KeyAction};

/// An enum whose variants are the tabs of a page.
pub trait Tab: IntoEnumIterator + Display + Copy + PartialEq + 'static {
    /// Returns the next or the previous tab, and wraps around at the ends.
    fn adjacent(self, is_next: bool) -> Self {
        let tabs: Vec<_> = Self::iter().collect();
        let index = tabs.iter().position(|tab| *tab == self).unwrap_or(0);
        tabs[(index + if is_next { 1 } else { tabs.len() - 1 }) % tabs.len()]
    }
}

/// Builds a page with a title, a Back button and a scrolling list.
pub struct MenuPage {
    pub content_width: f32,
    available_size: AvailableSize,
}

impl MenuPage {
    pub fn new(available_size: AvailableSize, max_content_width: f32) -> Self {
        let margin = if available_size.width < 440.0 { 14.0 } else { 20.0 };
        Self { content_width: (available_size.width - 2.0 * margin).clamp(0.0, max_content_width), available_size }
    }

    pub fn is_narrow(&self) -> bool {
        self.content_width < 420.0
    }

    /// Pressing a tab sends the message that `to_message` builds from it.
    pub fn build_tabs<T: Tab, M: Message>(&self, selected_tab: T, to_message: fn(T) -> M) -> Node<M> {
        let build_tab = |tab: T| {
            let label = tab.to_string();
            let is_selected = tab == selected_tab;
            let variant = if is_selected { ButtonVariant::Primary } else { ButtonVariant::Secondary };
            let button = build_button(&label, variant, to_message(tab))
                .with_role(AccessibilityRole::Tab, &label)
                .checked(is_selected);
            if self.is_narrow() { button.padding(1.0, 0.0).flex_grow() } else { button.flex_fill() }
        };
        Node::row(T::iter().map(build_tab)).gap(if self.is_narrow() { 3.0 } else { 6.0 })
    }

    /// Builds a grid of cards. Each item of `statistics` is a label, a value and an optional note.
    pub fn build_statistics<'a, M>(
        &self,
        statistics: impl IntoIterator<Item = (&'a str, String, Option<String>)>,
    ) -> Node<M> {
        let small_style = TextStyle::new(12.0, ColorRole::Muted).centered();
        let build_card = |(label, value, note): (&str, String, Option<String>)| {
            let accessible_name =
                format!("{label}: {value}{}", note.as_ref().map_or_default(|note| format!(", {note}")));
            let lines = [
                Node::text(label.to_uppercase(), small_style.bold()),
                Node::text(value, TextStyle::new(26.0, ColorRole::Title).bold().centered()),
            ];
            let card = Node::column(lines).with_children(note.map(|note| Node::text(note, small_style)));
            card.padding(6.0, 9.0).fill(ColorRole::Panel).with_role(AccessibilityRole::Text, accessible_name)
        };
        build_grid(statistics.into_iter().map(build_card), if self.is_narrow() { 2 } else { 4 }, 8.0)
    }

    /// `buttons` go below the text if they would leave too little width beside it.
    pub fn build_list_row<M>(&self, title: &str, details: &str, buttons: Node<M>, buttons_width: f32) -> Node<M> {
        let text = Node::column([
            Node::text(title, TextStyle::new(15.0, ColorRole::Text).bold()),
            Node::text(details, TextStyle::new(12.0, ColorRole::Muted).wrapped()),
        ]);
        let row = if self.content_width - buttons_width < 200.0 {
            Node::column([text, buttons])
        } else {
            Node::row([text.flex_fill(), buttons.width(buttons_width)]).align_center()
        };
        row.gap(8.0).padding(10.0, 8.0).fill(ColorRole::Panel)
    }

    /// `title_bar_content` goes after the title and `header` below it. Each `list_key` has its own scroll offset.
    pub fn build<M>(
        &self,
        title: &str,
        title_bar_content: Node<M>,
        header: Option<Node<M>>,
        list_key: &str,
        list_items: Vec<Node<M>>,
    ) -> Node<M> {
        let is_compact = self.is_narrow() || self.available_size.height < 480.0;
        let margin = (self.available_size.width - self.content_width) / 2.0;
        let title = Node::text(title, TextStyle::new(if is_compact { 24.0 } else { 32.0 }, ColorRole::Title).bold())
            .with_role(AccessibilityRole::Heading, title);
        let back_button = build_button("Back", ButtonVariant::Primary, KeyAction::Command(Command::Back))
            .width(if is_compact { 68.0 } else { 84.0 })
            .height(if is_compact { 34.0 } else { 38.0 });
        let title_bar = Node::row([title.flex_shrink(), title_bar_content.flex_fill(), back_button])
            .gap(12.0)
            .align_center()
            .height(if is_compact { 36.0 } else { 48.0 });
        let top = Node::column([title_bar])
            .with_children(header)
            .gap(8.0)
            .padding(margin, 0.0)
            .margin_top(if is_compact { 8.0 } else { 20.0 });
        let list = Node::column(list_items).with_children([Node::empty().height(8.0)]).gap(10.0).padding(margin, 6.0);
        let page = Node::column([top, Node::column([list]).key(list_key).scrollable().flex_fill()]);
        page.gap(6.0).flex_fill().backing_width(self.content_width + 40.0)
    }
}
