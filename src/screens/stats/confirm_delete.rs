//! The inline confirmation of a deletion of saved games. It replaces the row of the delete button.

use super::message::{Node, StatsMessage};
use crate::common::text::pluralize;
use crate::media::ColorRole;
use crate::model::DeleteRequest;
use crate::ui::widgets::{self, ButtonVariant};
use crate::ui::{AccessibilityRole, TextStyle};

pub fn build_delete_button(label: &str, accessible_name: &str, request: DeleteRequest) -> Node {
    let key = get_node_key(&request);
    widgets::build_button(label, ButtonVariant::Secondary, StatsMessage::RequestDeletion(request))
        .key(key)
        .with_label(accessible_name)
}

pub fn build_history_confirmation(game_count: usize, title: &str, request: &DeleteRequest) -> Node {
    build_confirmation(
        &format!("{title}: delete {} for good, with the best score and any streak?", pluralize(game_count, "game")),
        request,
    )
}

/// The Keep button has the node key of the delete button, so the focus lands on the safe answer.
pub fn build_confirmation(text: &str, request: &DeleteRequest) -> Node {
    let question = Node::text(text, TextStyle::new(15.0, ColorRole::Text).bold().wrapped())
        .with_role(AccessibilityRole::Alert, text);
    let delete_label = Node::text("Delete", TextStyle::new(15.0, ColorRole::ErrorText).bold().centered()).flex_grow();
    let delete_button = widgets::build_empty_button("Delete", ButtonVariant::Secondary, StatsMessage::ConfirmDeletion)
        .with_children([delete_label]);
    let buttons = [
        delete_button.fill(ColorRole::Error).hover_fill(ColorRole::Error),
        widgets::build_button("Keep", ButtonVariant::Primary, StatsMessage::CancelDeletion).key(get_node_key(request)),
    ];
    let row = Node::row([question.key("deleting").flex_fill(), widgets::build_grid(buttons, 2, 6.0).width(150.0)]);
    row.gap(8.0).padding(10.0, 8.0).align_center().fill(ColorRole::Panel).outline(ColorRole::Error)
}

fn get_node_key(request: &DeleteRequest) -> impl std::hash::Hash + use<> {
    ("delete", request.is_whole_history, request.ids.first().copied())
}
