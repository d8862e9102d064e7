//! Converts a [`LayoutTree`] to a [`Scene`].

use std::time::Duration;

use super::backing::paint_backings;
use super::layout_tree::LayoutNode;
use super::node::NodeContent;
use super::text_input::TextInputLayout;
use super::{AccessibilityRole, InteractionState, LayoutTree, Paint, Painter, TextInput, TextStyle};
use crate::media::ColorRole;
use crate::render::{Fonts, LINE_HEIGHT, Rect, Scene, ease_out};
use crate::settings::Theme;

pub fn paint_tree(
    tree: &LayoutTree,
    interaction: &InteractionState,
    pointer: Option<[f32; 2]>,
    theme: &Theme,
    fonts: &mut Fonts,
    now: Duration,
) -> Scene {
    let mut painter = Painter::new(theme, fonts, tree.scale, now);
    painter.swipe_offset = pointer.and_then(|point| interaction.get_swipe_offset(point));
    painter.draw_background(tree.scale.bounds, 0.0, theme);
    let text_offsets = paint_backings(&mut painter, tree);
    let hovered = pointer.and_then(|point| tree.find_control_at(point, now)).filter(|control| control.is_pressable());
    let focused_id = interaction.focused_node(tree).map(|focused| focused.id);
    for layout_node in tree.nodes.iter().filter(|layout_node| layout_node.is_visible()) {
        let &LayoutNode { id, ref node, rect, clip, .. } = layout_node;
        let Some(fade_progress) = tree.get_fade_progress(layout_node, now) else { continue };
        painter.opacity = ease_out(fade_progress);
        painter.clip = clip;
        paint_box(&mut painter, layout_node, hovered.is_some_and(|hovered| hovered.id == id));
        let has_focus = focused_id == Some(id);
        match &node.content {
            NodeContent::Empty => {}
            NodeContent::Text(style) => {
                let offset = text_offsets.get(&id).copied().unwrap_or(0);
                painter.draw_text(rect.translated(offset, 0), &node.label, *style)
            }
            NodeContent::Input { input, style, placeholder } => {
                paint_text_input(&mut painter, rect, input, *style, placeholder, has_focus)
            }
            NodeContent::Custom(widget) => widget.paint(&mut painter, rect),
        }
        painter.clip = clip;
        if has_focus && node.action.is_some() && node.role != AccessibilityRole::TextInput {
            let focus_ring = rect.inset(-painter.to_pixels(3.0), -painter.to_pixels(3.0));
            painter.draw_outline(focus_ring, painter.corner_radius() + 3.0, ColorRole::Title);
        }
        if let Some(bar) = layout_node.get_scroll_bar(tree.scale) {
            let is_hovered = pointer.is_some_and(|point| bar.track.contains(point));
            let (width, opacity) = if is_hovered { (8.0, 0.9) } else { (5.0, 0.45) };
            let thumb = bar.thumb.centered(painter.to_pixels(width), bar.thumb.height);
            painter.fill_rect(thumb, 4.0, Paint::Translucent(ColorRole::Muted, opacity));
        }
    }
    painter.scene
}

fn paint_box(painter: &mut Painter, layout_node: &LayoutNode, is_hovered: bool) {
    let style = layout_node.node.box_style;
    let radius = style.radius.unwrap_or(painter.corner_radius());
    match style.hover_fill.filter(|_| is_hovered).or(style.fill) {
        Some(fill) if style.is_raised => painter.fill_raised_rect(layout_node.rect, radius, fill),
        Some(fill) => painter.fill_rect(layout_node.rect, radius, fill),
        None => {}
    }
    if let Some(outline) = style.hover_outline.filter(|_| is_hovered).or(style.outline) {
        painter.draw_outline(layout_node.rect, radius, outline);
    }
}

fn paint_text_input(
    painter: &mut Painter,
    rect: Rect,
    input: &TextInput,
    style: TextStyle,
    placeholder: &str,
    has_focus: bool,
) {
    let layout = TextInputLayout::new(input, style, rect, painter.scale, painter.fonts);
    let state = input.state();
    let line_rect =
        layout.content_rect.centered(layout.content_rect.width, (layout.text_run.size.0 * LINE_HEIGHT) as i32);
    let get_span_rect = |start: usize, end: usize| {
        let [start_x, end_x] = [start, end].map(|byte_offset| layout.get_caret_x(byte_offset));
        Rect { x: start_x.min(end_x), width: (end_x - start_x).abs(), ..line_rect }
    };
    let stroke_width = painter.to_pixels(1.5).max(1);
    painter.clip_to(layout.content_rect.inset(-stroke_width, 0));

    let text = &layout.text_run.text;
    if text.is_empty() {
        let placeholder_style = TextStyle { color: ColorRole::Muted.into(), ..style };
        painter.draw_text(line_rect.inset(2 * stroke_width, 0), placeholder, placeholder_style);
    }
    let cursor = state.cursor + state.preedit.len();
    if state.preedit.is_empty() {
        painter.fill_rect(get_span_rect(state.cursor, state.anchor), 0.0, Paint::Translucent(ColorRole::Accent, 0.4));
    } else {
        let preedit_rect = get_span_rect(state.cursor, cursor);
        let underline = Rect { y: line_rect.bottom() - stroke_width, height: stroke_width, ..preedit_rect };
        painter.fill_rect(underline, 0.0, style.color);
    }
    let width = painter.measure_text_width(text, style) + 2;
    painter.draw_text(Rect { x: layout.text_x, width, ..line_rect }, text, style);
    // The cursor does not blink, so that an idle window draws no frames.
    if has_focus {
        painter.fill_rect(Rect { width: stroke_width, ..get_span_rect(cursor, cursor) }, 0.0, style.color);
    }
}
