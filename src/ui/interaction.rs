//! Keyboard focus, scrolling and pointer gestures. A touch is handled as a pointer.

use std::time::Duration;

use super::layout_tree::{LayoutNode, ScrollOffsets};
use super::node::{NodeContent, ScrollAnchor};
use super::text_input::TextInputLayout;
use super::{AccessibilityRole, Action, LayoutTree, NodeId, TextInput};
use crate::render::{Fonts, Rect};

/// A drag of fewer units than this is a tap.
pub const MIN_SWIPE_DISTANCE: f32 = 22.0;
/// Scrolling a focused node into view also reveals this many units beyond it.
const FOCUS_SCROLL_MARGIN: f32 = 40.0;
/// Scrolling by one page moves by this fraction of the visible height.
const PAGE_SCROLL_FRACTION: f32 = 0.9;

/// The focus, scroll offsets and pointer gesture of one screen. It outlives each [`LayoutTree`] of that screen.
#[derive(Default)]
pub struct InteractionState {
    focused_id: Option<NodeId>,
    scroll_offsets: ScrollOffsets,
    pointer_press: Option<PointerPress>,
}

struct PointerPress {
    start_position: [f32; 2],
    gesture: Gesture,
}

#[derive(Clone, Copy)]
enum Gesture {
    /// The pointer has moved less than [`MIN_SWIPE_DISTANCE`]. The ID is that of the control under it, if any.
    Tap(Option<NodeId>),
    Swipe,
    /// The container scrolls from `start_offset`, by `rate` pixels for each pixel that the pointer moves down.
    Scroll {
        container_id: NodeId,
        start_offset: i32,
        rate: f32,
    },
    Drag(NodeId),
    SelectText(NodeId),
}

impl InteractionState {
    /// Call it with each new tree.
    pub fn apply_to_tree(&mut self, tree: &mut LayoutTree) {
        tree.apply_scroll_offsets(&self.scroll_offsets);
        self.focused_id.take_if(|id| tree.find_node(*id).is_none());
    }

    pub fn focused_node<'a>(&self, tree: &'a LayoutTree) -> Option<&'a LayoutNode> {
        match self.focused_id {
            Some(id) => tree.find_node(id),
            None => tree.nodes.iter().rfind(|layout_node| layout_node.node.has_default_focus),
        }
    }

    pub fn focused_input<'a>(&self, tree: &'a LayoutTree) -> Option<&'a TextInput> {
        self.focused_node(tree)?.text_input()
    }

    /// Returns the action that Enter would send.
    pub fn focused_action(&self, tree: &LayoutTree) -> Option<Action> {
        self.focused_node(tree).filter(|focused| focused.is_pressable())?.node.action.clone()
    }

    pub fn clear_focus(&mut self) {
        self.focused_id = None;
    }

    /// Moves the focus in tab order. Returns whether any node is focusable.
    pub fn focus_next(&mut self, tree: &mut LayoutTree, is_forward: bool) -> bool {
        let current_index = self.focused_id.and_then(|id| tree.find_index(id));
        let mut tab_order: Vec<_> = tree.nodes.iter().collect();
        tab_order.rotate_left(current_index.map_or(0, |index| index + usize::from(is_forward)));
        if !is_forward {
            tab_order.reverse();
        }
        let next = tab_order.into_iter().find(|layout_node| layout_node.is_focusable());
        let next = if current_index.is_none() && is_forward { find_first_list_item(tree).or(next) } else { next };
        self.focus_node(tree, next.map(|next| next.id))
    }

    /// Moves the focus for an arrow key. A horizontal move stays in its row. Returns whether the focus moved.
    pub fn focus_in_direction(&mut self, tree: &mut LayoutTree, direction: [f32; 2], stays_in_list: bool) -> bool {
        let is_horizontal = direction[1] == 0.0;
        let next = match self.focused_node(tree).filter(|focused| focused.is_focusable() && focused.is_visible()) {
            Some(focused) => {
                // Unscrolled rectangles are compared, so that a list's header is above all of its items.
                let origin = focused.unscrolled_rect;
                let is_in_same_row = |rect: Rect| rect.y < origin.bottom() && origin.y < rect.bottom();
                let candidates = tree
                    .nodes
                    .iter()
                    .filter(|other| other.is_focusable() && is_in_same_row(other.unscrolled_rect) == is_horizontal)
                    .filter(|other| !stays_in_list || other.scroll_container == focused.scroll_container)
                    .map(|other| (other, other.unscrolled_rect.center()));
                find_nearest_in_direction(origin.center(), direction, candidates)
            }
            None if is_horizontal => None,
            None => find_first_list_item(tree),
        };
        self.focus_node(tree, next.map(|next| next.id))
    }

    /// Focuses the node and scrolls it into view. Returns whether `tree` has a node with `id`.
    pub fn focus_node(&mut self, tree: &mut LayoutTree, id: Option<NodeId>) -> bool {
        let Some(layout_node) = id.and_then(|id| tree.find_node(id)) else { return false };
        self.focused_id = id;
        if let Some(container_index) = layout_node.scroll_container {
            let viewport = tree.nodes[container_index].rect;
            let max_margin = (viewport.height - layout_node.rect.height) / 2;
            let margin = tree.scale.to_pixels(FOCUS_SCROLL_MARGIN).min(max_margin).max(0);
            let target = layout_node.rect.inset(0, -margin);
            let pixels = (target.bottom() - viewport.bottom()).max(0).min(target.y - viewport.y);
            self.scroll_by(tree, container_index, pixels as f32);
        }
        true
    }

    /// Scrolls the container under `pointer`, or else the main one. Positive `pixels` scroll toward the end.
    pub fn scroll_at(&mut self, tree: &mut LayoutTree, pointer: Option<[f32; 2]>, pixels: f32) {
        let hovered_index = pointer.and_then(|point| tree.find_scroll_container_at(point));
        if let Some(container_index) = hovered_index.or_else(|| self.find_main_scroll_container(tree)) {
            self.scroll_by(tree, container_index, pixels);
        }
    }

    /// Returns whether `tree` has a container that can scroll.
    pub fn scroll_pages(&mut self, tree: &mut LayoutTree, page_count: f32) -> bool {
        let Some(container_index) = self.find_main_scroll_container(tree) else { return false };
        let pixels = page_count * PAGE_SCROLL_FRACTION * tree.nodes[container_index].rect.height as f32;
        self.scroll_by(tree, container_index, pixels);
        true
    }

    fn scroll_by(&mut self, tree: &mut LayoutTree, container_index: usize, pixels: f32) {
        let container = &tree.nodes[container_index];
        let pixels = if container.node.scroll_anchor == Some(ScrollAnchor::End) { -pixels } else { pixels };
        // The offset stays fractional, so that the small steps of a touchpad accumulate.
        let offset = self.scroll_offsets.entry(container.id).or_default();
        let max_offset = container.max_scroll_offset as f32;
        *offset = (offset.min(max_offset) + pixels).clamp(0.0, max_offset);
        tree.apply_scroll_offsets(&self.scroll_offsets);
    }

    /// Returns the index of the container of the focused node, or else that of the largest container.
    fn find_main_scroll_container(&self, tree: &LayoutTree) -> Option<usize> {
        let containers = (0..tree.nodes.len()).filter(|&index| tree.nodes[index].max_scroll_offset > 0);
        let find_largest = || containers.max_by_key(|&index| tree.nodes[index].rect.area());
        self.focused_node(tree).and_then(|focused| focused.scroll_container).or_else(find_largest)
    }

    pub fn is_pressed(&self) -> bool {
        self.pointer_press.is_some()
    }

    /// Returns the offset of `position` from the start of the swipe in progress, if there is one.
    pub(super) fn get_swipe_offset(&self, position: [f32; 2]) -> Option<[f32; 2]> {
        let press = self.pointer_press.as_ref()?;
        matches!(press.gesture, Gesture::Swipe).then(|| press.get_offset(position))
    }

    /// Ends the gesture without an action. Call it if no release event will follow.
    pub fn cancel_press(&mut self) {
        self.pointer_press = None;
    }

    pub fn handle_pointer_down(
        &mut self,
        tree: &mut LayoutTree,
        fonts: &mut Fonts,
        position: [f32; 2],
        now: Duration,
    ) -> Option<Action> {
        self.focused_id = None;
        let gesture = match (start_scroll_bar_drag(tree, position), tree.find_control_at(position, now)) {
            (Some(gesture), _) => gesture,
            (None, Some(control)) if control.node.role == AccessibilityRole::Slider => Gesture::Drag(control.id),
            (None, Some(control)) if control.node.role == AccessibilityRole::TextInput => {
                self.focused_id = Some(control.id);
                move_text_cursor(tree, control, fonts, position, false);
                Gesture::SelectText(control.id)
            }
            (None, control) => Gesture::Tap(control.map(|control| control.id)),
        };
        self.pointer_press = Some(PointerPress { start_position: position, gesture });
        self.handle_pointer_move(tree, fonts, position)
    }

    pub fn handle_pointer_move(
        &mut self,
        tree: &mut LayoutTree,
        fonts: &mut Fonts,
        position: [f32; 2],
    ) -> Option<Action> {
        let press = self.pointer_press.as_mut()?;
        let [dx, dy] = press.get_offset(position);
        if matches!(press.gesture, Gesture::Tap(_)) && dx.hypot(dy) >= MIN_SWIPE_DISTANCE * tree.scale.pixels_per_unit {
            press.gesture = match tree.find_scroll_container_at(press.start_position).map(|index| &tree.nodes[index]) {
                Some(container) => {
                    Gesture::Scroll { container_id: container.id, start_offset: container.scroll_offset, rate: -1.0 }
                }
                None => Gesture::Swipe,
            };
        }
        match press.gesture {
            Gesture::Tap(_) | Gesture::Swipe => {}
            Gesture::Scroll { container_id, start_offset, rate } => {
                let container_index = tree.find_index(container_id)?;
                let pixels = start_offset as f32 + rate * dy - tree.nodes[container_index].scroll_offset as f32;
                self.scroll_by(tree, container_index, pixels);
            }
            Gesture::SelectText(id) => move_text_cursor(tree, tree.find_node(id)?, fonts, position, true),
            Gesture::Drag(id) => {
                let slider = tree.find_node(id)?;
                return slider.custom_widget()?.handle_drag(slider.rect, position);
            }
        }
        None
    }

    pub fn handle_pointer_up(&mut self, tree: &LayoutTree, position: [f32; 2], now: Duration) -> Option<Action> {
        let press = self.pointer_press.take()?;
        match press.gesture {
            Gesture::Tap(pressed_id) => {
                let control = tree
                    .find_control_at(position, now)
                    .filter(|control| Some(control.id) == pressed_id && !control.node.is_disabled)?;
                let tap_widget = || control.custom_widget()?.handle_tap(control.rect, press.start_position);
                control.node.action.clone().or_else(tap_widget)
            }
            Gesture::Swipe => {
                let offset = press.get_offset(position);
                tree.nodes.iter().find_map(|target| target.custom_widget()?.handle_swipe(target.rect, offset))
            }
            Gesture::Scroll { .. } | Gesture::Drag(_) | Gesture::SelectText(_) => None,
        }
    }
}

impl PointerPress {
    fn get_offset(&self, position: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| position[axis] - self.start_position[axis])
    }
}

/// Returns the first visible item of a scrolling list, where keyboard navigation of a menu starts.
fn find_first_list_item(tree: &LayoutTree) -> Option<&LayoutNode> {
    tree.nodes.iter().find(|item| item.is_focusable() && item.scroll_container.is_some() && item.rect.y >= item.clip.y)
}

/// Returns the candidate that follows `origin` in `direction`, by a weighted sum of forward and lateral distance.
pub fn find_nearest_in_direction<T>(
    origin: [f32; 2],
    direction: [f32; 2],
    candidates: impl Iterator<Item = (T, [f32; 2])>,
) -> Option<T> {
    let lateral_weight = if direction[0] == 0.0 { 0.2 } else { 4.0 };
    let compute_cost = |(candidate, [x, y]): (T, [f32; 2])| {
        let dx = x - origin[0];
        let dy = y - origin[1];
        let forward_distance = dx * direction[0] + dy * direction[1];
        let lateral_distance = (dx * direction[1] - dy * direction[0]).abs();
        (forward_distance > 0.25).then_some((candidate, forward_distance + lateral_distance * lateral_weight))
    };
    candidates.filter_map(compute_cost).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(candidate, _)| candidate)
}

/// Returns `None` unless `position` is on a scroll bar. A press on the track centers the thumb on the pointer.
fn start_scroll_bar_drag(tree: &LayoutTree, position: [f32; 2]) -> Option<Gesture> {
    tree.nodes.iter().find_map(|container| {
        let bar = container.get_scroll_bar(tree.scale)?;
        let rate = container.max_scroll_offset as f32 / (bar.track.height - bar.thumb.height).max(1) as f32;
        let jump = if bar.thumb.contains(position) { 0.0 } else { rate * (position[1] - bar.thumb.center()[1]) };
        let start_offset = container.scroll_offset + jump as i32;
        let is_pressed = bar.track.contains(position) && container.contains(position);
        is_pressed.then_some(Gesture::Scroll { container_id: container.id, start_offset, rate })
    })
}

fn move_text_cursor(
    tree: &LayoutTree,
    target: &LayoutNode,
    fonts: &mut Fonts,
    position: [f32; 2],
    extends_selection: bool,
) {
    if let NodeContent::Input { input, style, .. } = &target.node.content {
        let layout = TextInputLayout::new(input, *style, target.rect, tree.scale, fonts);
        input.set_cursor(layout.find_byte_offset_at(position[0]), extends_selection);
    }
}
