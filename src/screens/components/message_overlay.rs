//! The overlay of errors and notices. It does not affect the layout of the screen below.

use crate::common::Error;
use crate::media::ColorRole;
use crate::model::{Messages, Model};
use crate::ui::{AccessibilityRole, AvailableSize, Message, Node, TextStyle};

const MAX_VISIBLE_ERRORS: usize = 2;
const MAX_WIDTH: f32 = 524.0;

#[derive(Clone, Copy)]
pub enum Dismiss {
    Errors,
    Notice,
}

impl Message for Dismiss {}

impl Dismiss {
    pub fn apply(self, messages: &mut Messages) {
        match self {
            Self::Errors => messages.dismiss_errors(),
            Self::Notice => messages.dismiss_notice(),
        }
    }
}

/// `is_at_top` keeps the overlay off a board. Otherwise it is at the bottom, which keeps it off a menu's title.
pub fn build_message_overlay(model: &Model, available_size: AvailableSize, is_at_top: bool) -> Node<Dismiss> {
    let messages = &model.services.messages;
    let mut cards = Vec::new();
    let errors = messages.visible_errors();
    if !errors.is_empty() {
        cards.push(build_error_card(&errors, available_size));
    }
    if let Some(notice) = messages.current_notice() {
        let text = &notice.error.format_message();
        let content = build_wrapped_text(text, TextStyle::new(14.0, ColorRole::NoticeText), available_size);
        cards.push(
            build_message_card(text, vec![content], ColorRole::Notice, ColorRole::NoticeText).on_press(Dismiss::Notice),
        );
    }
    let (count, announcement) = &model.services.announcement;
    let announcement_node =
        Node::empty().with_role(AccessibilityRole::Alert, announcement).key(("announcement", count));

    let column = Node::column(cards).gap(6.0).width(MAX_WIDTH.min(available_size.width - 16.0));
    let overlay = Node::column([column, announcement_node]).absolute().padding(8.0, 8.0);
    if is_at_top { overlay } else { overlay.justify_end().align_center() }
}

fn build_error_card(errors: &[&Error], available_size: AvailableSize) -> Node<Dismiss> {
    let style = TextStyle::new(14.0, ColorRole::ErrorText);
    let visible_count = if available_size.height < 500.0 { 1 } else { MAX_VISIBLE_ERRORS };
    let mut lines = Vec::new();
    for error in errors.iter().take(visible_count) {
        lines.extend(
            error
                .location
                .as_ref()
                .map(|location| build_wrapped_text(&location.to_string(), style.bold(), available_size)),
        );
        lines.push(build_wrapped_text(&error.format_message(), style, available_size));
    }
    if errors.len() > visible_count {
        lines.push(Node::text(format!("and {} more", errors.len() - visible_count), style.bold()));
    }
    let accessible_texts: Vec<_> = errors.iter().take(visible_count).map(|error| format!("Error: {error}")).collect();
    build_message_card(&accessible_texts.join(". "), lines, ColorRole::Error, ColorRole::ErrorText)
        .on_press(Dismiss::Errors)
}

fn build_wrapped_text<M>(text: &str, style: TextStyle, available_size: AvailableSize) -> Node<M> {
    Node::text(text, style.wrapped()).max_height((available_size.height / 4.0).min(76.0))
}

pub fn build_message_card<M>(name: &str, lines: Vec<Node<M>>, fill: ColorRole, text_color: ColorRole) -> Node<M> {
    let close_icon = Node::text("×", TextStyle::new(18.0, text_color)).height(18.0);
    let row = Node::row([Node::column(lines).flex_fill(), close_icon]).gap(8.0).padding(12.0, 10.0);
    row.fill(fill).with_role(AccessibilityRole::Alert, name).key(("message", name))
}
