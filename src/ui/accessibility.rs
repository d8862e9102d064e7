//! Converts a [`LayoutTree`] to an AccessKit tree for screen readers.

use accesskit::{Action, Live, Role, TextPosition, TextSelection, TreeId, TreeInfo, TreeUpdate};

use super::layout_tree::LayoutNode;
use super::node::NodeContent;
use super::{AccessibilityRole, AccessibleCell, InteractionState, LayoutTree, NodeId, TextInput};
use crate::render::Rect;

type AccessNodes = Vec<(accesskit::NodeId, accesskit::Node)>;

pub fn build_accessibility_tree(tree: &LayoutTree, interaction: &InteractionState) -> TreeUpdate {
    let root_id = to_access_id(tree.nodes[0].id);
    let mut focus = interaction.focused_node(tree).map_or(root_id, |focused| to_access_id(focused.id));
    let mut nodes = AccessNodes::new();
    // For each layout node, the index in `nodes` of the node that receives its children.
    // It is `None` inside a control, because a screen reader reads a control as a whole.
    let mut container_indexes: Vec<Option<usize>> = Vec::with_capacity(tree.nodes.len());
    for layout_node in &tree.nodes {
        let LayoutNode { node, parent, .. } = layout_node;
        let container_index = parent.and_then(|parent| container_indexes[parent]);
        let is_unlabeled = node.role == AccessibilityRole::Generic || node.label.is_empty();
        if parent.is_some() && (container_index.is_none() || is_unlabeled) {
            container_indexes.push(container_index);
            continue;
        }
        let id = to_access_id(layout_node.id);
        if let Some(container_index) = container_index {
            nodes[container_index].1.push_child(id);
        }
        let index = nodes.len();
        container_indexes.push((node.role == AccessibilityRole::Window).then_some(index));
        nodes.push((id, build_access_node(layout_node)));
        match &node.content {
            NodeContent::Input { input, .. } => add_text_run(&mut nodes, index, layout_node, input),
            NodeContent::Custom(widget) => {
                let focused_cell = add_cells(&mut nodes, index, layout_node, widget.accessible_cells(layout_node.rect));
                focus = focused_cell.filter(|_| focus == id).unwrap_or(focus);
            }
            NodeContent::Empty | NodeContent::Text(_) => {}
        }
    }
    if nodes.iter().all(|(id, _)| *id != focus) {
        focus = root_id;
    }
    TreeUpdate { nodes, tree: Some(TreeInfo::new(root_id)), tree_id: TreeId::ROOT, focus }
}

fn build_access_node(layout_node: &LayoutNode) -> accesskit::Node {
    let node = &layout_node.node;
    let mut access_node = accesskit::Node::new(match node.role {
        AccessibilityRole::Generic | AccessibilityRole::Window => Role::Window,
        AccessibilityRole::Text => Role::Label,
        AccessibilityRole::Heading => Role::Heading,
        AccessibilityRole::Image => Role::Image,
        AccessibilityRole::Button => Role::Button,
        AccessibilityRole::Tab => Role::Tab,
        AccessibilityRole::RadioButton => Role::RadioButton,
        AccessibilityRole::Switch => Role::Switch,
        AccessibilityRole::TextInput => Role::TextInput,
        AccessibilityRole::Slider => Role::Slider,
        AccessibilityRole::Grid => Role::Grid,
        AccessibilityRole::Alert => Role::Alert,
    });
    access_node.set_bounds(to_access_rect(layout_node.rect));
    if node.role == AccessibilityRole::Text {
        access_node.set_value(node.label.as_str());
    } else {
        access_node.set_label(node.label.as_str());
    }
    if !node.description.is_empty() {
        access_node.set_description(node.description.as_str());
    }
    match (node.role, node.is_checked) {
        (AccessibilityRole::Alert, _) => access_node.set_live(Live::Polite),
        (AccessibilityRole::Tab, Some(is_checked)) => access_node.set_selected(is_checked),
        (_, Some(is_checked)) => access_node.set_toggled(is_checked.into()),
        (_, None) => {}
    }
    if node.is_disabled {
        access_node.set_disabled();
    }
    // A disabled node also declares the action, because AT-SPI clients query a node's actions only once.
    if node.action.is_some() {
        access_node.add_action(Action::Click);
    }
    if layout_node.is_focusable() || node.has_default_focus {
        access_node.add_action(Action::Focus);
    }
    access_node
}

fn add_text_run(nodes: &mut AccessNodes, parent_index: usize, layout_node: &LayoutNode, input: &TextInput) {
    let state = input.state();
    let run_id = to_access_id(NodeId::from_key((layout_node.id, "text")));
    let mut run = accesskit::Node::new(Role::TextRun);
    run.set_value(state.text.as_str());
    run.set_character_lengths(state.text.chars().map(|character| character.len_utf8() as u8).collect::<Vec<_>>());
    nodes.push((run_id, run));

    let to_position =
        |byte_offset: usize| TextPosition { node: run_id, character_index: state.text[..byte_offset].chars().count() };
    let parent = &mut nodes[parent_index].1;
    parent.push_child(run_id);
    parent.set_text_selection(TextSelection { anchor: to_position(state.anchor), focus: to_position(state.cursor) });
    parent.add_action(Action::SetValue);
}

/// Returns the ID of the cell that has the focus.
fn add_cells(
    nodes: &mut AccessNodes,
    parent_index: usize,
    layout_node: &LayoutNode,
    rows: Vec<Vec<AccessibleCell>>,
) -> Option<accesskit::NodeId> {
    let mut focused_id = None;
    for (row_index, cells) in rows.into_iter().enumerate() {
        let mut row_node = accesskit::Node::new(Role::Row);
        row_node.set_label(format!("Row {}", row_index + 1));
        for (column_index, cell) in cells.into_iter().enumerate() {
            let cell_id = to_access_id(layout_node.get_cell_id(&cell));
            let mut cell_node = accesskit::Node::new(Role::GridCell);
            cell_node.set_label(cell.name);
            cell_node.set_description(format!("Row {}, column {}", row_index + 1, column_index + 1));
            cell_node.set_row_index(row_index);
            cell_node.set_column_index(column_index);
            cell_node.set_bounds(to_access_rect(cell.rect));
            cell_node.add_action(Action::Focus);
            if cell.action.is_some() {
                cell_node.add_action(Action::Click);
            }
            if cell.has_focus {
                focused_id = Some(cell_id);
            }
            row_node.push_child(cell_id);
            nodes.push((cell_id, cell_node));
        }
        let row_id = to_access_id(NodeId::from_key((layout_node.id, "row", row_index)));
        nodes[parent_index].1.push_child(row_id);
        nodes.push((row_id, row_node));
    }
    focused_id
}

fn to_access_id(id: NodeId) -> accesskit::NodeId {
    accesskit::NodeId(id.0)
}

fn to_access_rect(rect: Rect) -> accesskit::Rect {
    accesskit::Rect::new(rect.x.into(), rect.y.into(), rect.right().into(), rect.bottom().into())
}
