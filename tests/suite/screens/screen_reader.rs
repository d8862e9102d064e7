//! The AccessKit tree. The window tests check the same through AT-SPI.

use accesskit::{Action, Live, Node, Role};
use lua2048::app::{AccessibilityAction, Event};
use lua2048::ui::NodeId;

use super::checks::*;
use crate::support::*;

/// Returns the ID and the label of each node that satisfies `predicate`.
fn find_nodes(ui: &mut TestApp, predicate: impl Fn(&Node) -> bool) -> Vec<(NodeId, String)> {
    let nodes = ui.app.build_accessibility_tree().nodes.into_iter().filter(|(_, node)| predicate(node));
    nodes.map(|(id, node)| (NodeId(id.0), node.label().unwrap_or_default().to_owned())).collect()
}

fn get_announcement(ui: &mut TestApp) -> String {
    find_nodes(ui, |node| node.live() == Some(Live::Polite)).pop().unwrap().1
}

#[track_caller]
fn assert_each_node_has_one_parent(ui: &mut TestApp, keys: &str) {
    let nodes = ui.app.build_accessibility_tree().nodes;
    let mut child_ids: Vec<_> = nodes.iter().flat_map(|(_, node)| node.children()).copied().collect();
    let mut non_root_ids: Vec<_> = nodes[1..].iter().map(|(id, _)| *id).collect();
    child_ids.sort();
    non_root_ids.sort();
    assert_eq!(child_ids, non_root_ids, "after `{keys}`");
    assert!(non_root_ids.windows(2).all(|pair| pair[0] != pair[1]), "duplicate ID after `{keys}`");
}

#[track_caller]
fn assert_each_control_has_a_name(ui: &mut TestApp, keys: &str) {
    let controls = find_nodes(ui, |node| node.supports_action(Action::Click));
    assert!(!controls.is_empty(), "no controls after `{keys}`");
    for (_, label) in controls {
        assert!(label.contains(char::is_alphanumeric), "control `{label}` after `{keys}`");
    }
}

#[test]
fn every_screen_has_a_well_formed_tree() {
    let directory = TestDirectory::with_files(&[("config.toml", "mods = ['hex', 'powerups']")]);
    let mut ui = directory.open_app();
    for keys in
        ["a d", "i", "v", "m", "right", "right", "o", "right", "right", "f1", "t", "right", "right", "f9", "f12"]
    {
        ui.press(keys);
        assert_each_node_has_one_parent(&mut ui, keys);
        assert_each_control_has_a_name(&mut ui, keys);
    }
}

#[test]
fn blocked_move_is_announced() {
    let directory = TestDirectory::new();
    assert_eq!(get_announcement(directory.open_with_board("2 2 . .").press("up")), "Nothing moves.");
}

#[test]
fn move_is_announced_with_its_results() {
    let directory = TestDirectory::new();
    let announcement = get_announcement(directory.open_with_board("2 2 . .").press("left"));
    assert_contains_all(announcement, &["Left. Made 4 at row 1, column 1. New 2 at row ", "Score 4."]);
}

#[test]
fn cells_are_named_after_their_tiles() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_board("2 2 . .");
    let cells = find_nodes(ui.press("left"), |node| node.role() == Role::GridCell);
    let labels: Vec<_> = cells.into_iter().map(|(_, label)| label).collect();
    assert_eq!(labels.join(" ").replace("empty", "."), ui.board().replace('/', " "));
}

#[test]
fn focus_follows_the_board_cursor() {
    let directory = create_directory_with_bundled_mod("powerups");
    let mut ui = directory.open_with_board("2 8 . .");
    let update = ui.press("shift+right shift+right").app.build_accessibility_tree();
    let (_, focused) = update.nodes.iter().find(|(id, _)| *id == update.focus).unwrap();
    assert_eq!(focused.label(), Some("8"));
    assert_eq!(focused.description(), Some("Row 1, column 2"));
}

#[test]
fn press_actions_can_play_a_targeted_mod_action() {
    let directory = create_directory_with_bundled_mod("powerups");
    let mut ui = directory.open_with_board("2 8 . .");
    for label in ["Remove", "8, can be clicked"] {
        let (id, _) = find_nodes(&mut ui, |node| node.label() == Some(label)).remove(0);
        ui.send(Event::Accessibility(id, AccessibilityAction::Press));
    }
    assert_eq!(ui.board(), pad_board("2 . . ."));
}
