//! The flexbox layout of a view, and queries on its result.

use std::time::Duration;

use foldhash::HashMap;
use taffy::{AvailableSpace, TaffyTree};

use super::node::{NodeContent, ScrollAnchor};
use super::{AccessibilityRole, AccessibleCell, Action, CustomWidget, Node, NodeId, Scale, TextInput, TextStyle};
use crate::media::Color;
use crate::render::{Fonts, LINE_HEIGHT, Rect, compute_progress};

const SCROLL_BAR_WIDTH: f32 = 14.0;
const MIN_THUMB_HEIGHT: f32 = 28.0;

/// The offset of each scroll container from its [`ScrollAnchor`], in pixels.
pub type ScrollOffsets = HashMap<NodeId, f32>;

pub struct LayoutTree {
    pub scale: Scale,
    /// The nodes in pre-order, which is also the paint order.
    pub nodes: Vec<LayoutNode>,
    /// A counter that increases whenever scroll offsets are applied.
    pub revision: u64,
}

pub struct LayoutNode {
    pub id: NodeId,
    /// The source node, without its children.
    pub node: Node,
    /// The index of the parent in [`LayoutTree::nodes`].
    pub parent: Option<usize>,
    pub rect: Rect,
    /// The intersection of the window and all enclosing scroll containers.
    pub clip: Rect,
    /// The index of the innermost enclosing scroll container.
    pub scroll_container: Option<usize>,
    pub(super) unscrolled_rect: Rect,
    /// The offset of the node's content from its start, in pixels.
    pub(super) scroll_offset: i32,
    /// It is zero unless the node is a scroll container whose content overflows.
    pub(super) max_scroll_offset: i32,
}

pub struct ScrollBar {
    pub track: Rect,
    pub thumb: Rect,
}

impl LayoutTree {
    pub fn lay_out(root: Node, scale: Scale, fonts: &mut Fonts) -> Self {
        fonts.evict_unused_sizes();
        let size = scale.available_size();
        let mut pass = LayoutPass { taffy: TaffyTree::new(), taffy_ids: Vec::new(), nodes: Vec::new() };
        // taffy works in units. Rounding to pixels comes last, so that rounding errors do not accumulate.
        pass.taffy.disable_rounding();
        pass.add_node(root.width(size.width).height(size.height), None, NodeId(0));
        pass.compute_layout(scale, fonts);
        Self { scale, nodes: pass.into_positioned_nodes(scale), revision: 0 }
    }

    /// Updates the rectangle and the clip of each node.
    pub(super) fn apply_scroll_offsets(&mut self, offsets: &ScrollOffsets) {
        self.revision += 1;
        let mut translations = Vec::with_capacity(self.nodes.len());
        for index in 0..self.nodes.len() {
            let (translation, clip, scroll_container) = match self.nodes[index].parent {
                None => (0, self.scale.bounds, None),
                Some(parent_index) => {
                    let parent = &self.nodes[parent_index];
                    let translation = translations[parent_index];
                    if parent.node.scroll_anchor.is_some() {
                        (translation - parent.scroll_offset, parent.clip.intersection(parent.rect), Some(parent_index))
                    } else {
                        (translation, parent.clip, parent.scroll_container)
                    }
                }
            };
            translations.push(translation);
            let layout_node = &mut self.nodes[index];
            layout_node.rect = layout_node.unscrolled_rect.translated(0, translation);
            layout_node.clip = clip;
            layout_node.scroll_container = scroll_container;
            let max_offset = layout_node.max_scroll_offset;
            let offset = offsets.get(&layout_node.id).map_or(0, |offset| offset.round() as i32).min(max_offset);
            let is_from_end = layout_node.node.scroll_anchor == Some(ScrollAnchor::End);
            layout_node.scroll_offset = if is_from_end { max_offset - offset } else { offset };
        }
    }

    pub fn find_node(&self, id: NodeId) -> Option<&LayoutNode> {
        self.find_index(id).map(|index| &self.nodes[index])
    }

    pub(super) fn find_index(&self, id: NodeId) -> Option<usize> {
        self.nodes.iter().position(|layout_node| layout_node.id == id)
    }

    /// Returns the topmost node at `point` that accepts pointer input, even if it is disabled.
    pub fn find_control_at(&self, point: [f32; 2], now: Duration) -> Option<&LayoutNode> {
        let is_control = |node: &Node| {
            node.action.is_some()
                || matches!(
                    node.role,
                    AccessibilityRole::TextInput | AccessibilityRole::Slider | AccessibilityRole::Grid
                )
        };
        self.nodes.iter().rfind(|candidate| {
            is_control(&candidate.node) && candidate.contains(point) && self.get_fade_progress(candidate, now).is_some()
        })
    }

    /// Returns the index of the topmost container at `point` that can scroll.
    pub(super) fn find_scroll_container_at(&self, point: [f32; 2]) -> Option<usize> {
        self.nodes.iter().rposition(|candidate| candidate.max_scroll_offset > 0 && candidate.contains(point))
    }

    /// Returns the action of the node or accessible cell with `id`, unless that is disabled.
    pub fn find_action(&self, id: NodeId) -> Option<Action> {
        if let Some(target) = self.find_node(id) {
            return target.node.action.clone().filter(|_| target.is_pressable());
        }
        self.nodes.iter().find_map(|grid| {
            let mut cells = grid.custom_widget()?.accessible_cells(grid.rect).into_iter().flatten();
            cells.find(|cell| grid.get_cell_id(cell) == id)?.action
        })
    }

    /// Returns the product of the fade-in progress of `layout_node` and its ancestors, or `None` before it appears.
    pub fn get_fade_progress(&self, layout_node: &LayoutNode, now: Duration) -> Option<f32> {
        let progress = match layout_node.node.fade_in {
            Some(fade) => {
                compute_progress(now.checked_sub(fade.start_time)?.as_secs_f32(), fade.duration.as_secs_f32())
            }
            None => 1.0,
        };
        match layout_node.parent {
            Some(parent_index) => Some(progress * self.get_fade_progress(&self.nodes[parent_index], now)?),
            None => Some(progress),
        }
    }
}

impl LayoutNode {
    pub fn is_pressable(&self) -> bool {
        self.node.action.is_some() && !self.node.is_disabled
    }

    pub fn is_focusable(&self) -> bool {
        self.is_pressable() || self.node.role == AccessibilityRole::TextInput
    }

    pub fn text_input(&self) -> Option<&TextInput> {
        if let NodeContent::Input { input, .. } = &self.node.content { Some(input) } else { None }
    }

    pub(super) fn custom_widget(&self) -> Option<&dyn CustomWidget> {
        if let NodeContent::Custom(widget) = &self.node.content { Some(widget.as_ref()) } else { None }
    }

    /// Whether `point` is in the visible part of the node.
    pub fn contains(&self, point: [f32; 2]) -> bool {
        self.rect.contains(point) && self.clip.contains(point)
    }

    pub fn is_visible(&self) -> bool {
        !self.rect.intersection(self.clip).is_empty()
    }

    pub(super) fn get_cell_id(&self, cell: &AccessibleCell) -> NodeId {
        NodeId::from_key((self.id, "cell", cell.number))
    }

    /// Returns `None` if the node cannot scroll.
    pub fn get_scroll_bar(&self, scale: Scale) -> Option<ScrollBar> {
        if self.max_scroll_offset == 0 {
            return None;
        }
        let width = scale.to_pixels(SCROLL_BAR_WIDTH);
        let track = Rect { x: self.rect.right() - width, width, ..self.rect }.inset(0, scale.to_pixels(4.0));
        let visible_fraction = self.rect.height as f32 / (self.rect.height + self.max_scroll_offset) as f32;
        let height =
            ((track.height as f32 * visible_fraction) as i32).max(scale.to_pixels(MIN_THUMB_HEIGHT)).min(track.height);
        let offset = (track.height - height) as f32 * self.scroll_offset as f32 / self.max_scroll_offset as f32;
        Some(ScrollBar { track, thumb: Rect { y: track.y + offset as i32, height, ..track } })
    }
}

/// The temporary state of [`LayoutTree::lay_out`].
struct LayoutPass {
    /// The context of each taffy node is its index in `nodes`.
    taffy: TaffyTree<usize>,
    /// The taffy ID of each element of `nodes`.
    taffy_ids: Vec<taffy::NodeId>,
    nodes: Vec<LayoutNode>,
}

impl LayoutPass {
    /// Adds `node` and its descendants. `default_id` applies if `node` has no key.
    fn add_node(&mut self, mut node: Node, parent: Option<usize>, default_id: NodeId) {
        let index = self.nodes.len();
        let id = node.id.unwrap_or(default_id);
        let children = std::mem::take(&mut node.children);
        let style = std::mem::take(&mut node.layout);
        let taffy_id = self.taffy.new_leaf_with_context(style, index).expect("creating a taffy leaf cannot fail");
        self.taffy_ids.push(taffy_id);
        if let Some(parent) = parent {
            self.taffy.add_child(self.taffy_ids[parent], taffy_id).expect("both IDs belong to this taffy tree");
        }
        self.nodes.push(LayoutNode {
            id,
            node,
            parent,
            rect: Rect::default(),
            clip: Rect::default(),
            scroll_container: None,
            unscrolled_rect: Rect::default(),
            scroll_offset: 0,
            max_scroll_offset: 0,
        });
        for (child_index, child) in children.into_iter().enumerate() {
            self.add_node(child, Some(index), NodeId::from_key((id, child_index)));
        }
    }

    fn compute_layout(&mut self, scale: Scale, fonts: &mut Fonts) {
        let measure_leaf = |input, _, index: Option<&mut usize>, style: &taffy::Style| {
            let node = index.map(|index| &self.nodes[*index].node);
            taffy::compute_leaf_layout(
                input,
                style,
                |_, _| 0.0,
                |known_size, available_space| match node {
                    Some(Node { content: NodeContent::Text(text_style), label, .. }) => {
                        measure_text(label, *text_style, known_size.width, available_space.width, scale, fonts)
                    }
                    _ => taffy::Size::ZERO,
                },
            )
        };
        let size = scale.available_size();
        let available_space = taffy::Size { width: size.width.into(), height: size.height.into() };
        self.taffy
            .compute_layout_with_measure(self.taffy_ids[0], available_space, measure_leaf)
            .expect("the root ID belongs to this taffy tree");
    }

    /// Converts taffy's parent-relative layouts to rectangles in window pixels.
    fn into_positioned_nodes(mut self, scale: Scale) -> Vec<LayoutNode> {
        let mut origins: Vec<[f32; 2]> = Vec::with_capacity(self.nodes.len());
        for (index, taffy_id) in self.taffy_ids.into_iter().enumerate() {
            let layout = self.taffy.layout(taffy_id).expect("the ID belongs to this taffy tree");
            let parent_index = self.nodes[index].parent;
            let [parent_x, parent_y] = parent_index.map_or([0.0; 2], |parent_index| origins[parent_index]);
            let [x, y] = [parent_x + layout.location.x, parent_y + layout.location.y];
            origins.push([x, y]);
            let [left, top, right, bottom] =
                [x, y, x + layout.size.width, y + layout.size.height].map(|edge| scale.to_pixels(edge));
            self.nodes[index].unscrolled_rect = Rect::new(left, top, right - left, bottom - top);
            if let Some(parent) = parent_index.map(|parent_index| &mut self.nodes[parent_index])
                && parent.node.scroll_anchor.is_some()
            {
                parent.max_scroll_offset = parent.max_scroll_offset.max(bottom - parent.unscrolled_rect.bottom());
            }
        }
        self.nodes
    }
}

/// Returns the size of `text` in units.
fn measure_text(
    text: &str,
    style: TextStyle,
    known_width: Option<f32>,
    available_width: AvailableSpace,
    scale: Scale,
    fonts: &mut Fonts,
) -> taffy::Size<f32> {
    let mut text_run = style.to_text_run(text, scale, Color::default());
    let max_width = known_width.or(available_width.into_option()).filter(|_| style.wraps);
    text_run.wraps = max_width.is_some();
    // The wrap width is reduced and the result is padded, because the edges are rounded to pixels later.
    let wrap_width = max_width.map_or(0, |max_width| (max_width * scale.pixels_per_unit) as i32 - 1);
    let [width, height] = fonts.measure_text(&text_run, wrap_width);
    let height = if text.is_empty() { 0.0 } else { height.max(text_run.size.0 * LINE_HEIGHT) };
    taffy::Size { width: (width.ceil() + 2.0) / scale.pixels_per_unit, height: height / scale.pixels_per_unit }
}
