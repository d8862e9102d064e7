//! Keeps text and translucent controls readable on a background image, by painting a backing rectangle under them.

use foldhash::HashMap;

use super::layout_tree::LayoutNode;
use super::node::NodeContent;
use super::{AccessibilityRole, LayoutTree, NodeId, Painter, TextStyle};
use crate::media::{Color, ColorRole};
use crate::render::{Rect, TextAlign, ease_out};
use crate::settings::Theme;

const BACKING_OPACITY: f32 = 0.93;
/// WCAG's minimum contrast ratios for large and for normal text.
const MIN_LARGE_TEXT_CONTRAST: f32 = 3.0;
const MIN_NORMAL_TEXT_CONTRAST: f32 = 4.5;
/// The image may reduce the theme's own contrast to this fraction.
const CONTRAST_TOLERANCE: f32 = 0.85;
/// The horizontal and vertical padding around text, in units.
const TEXT_PADDING: [f32; 2] = [8.0, 4.0];

/// Returns `None` if the theme has no background image, or if its text is readable on all of the image.
pub fn get_backing_color(theme: &Theme) -> Option<Color> {
    let background = theme[ColorRole::Background].over(Color::WHITE);
    let extremes = theme.background_image.as_ref()?.bitmap()?.get_luminance_extremes();
    let [darkest, lightest] = extremes.map(|color| color.over(background));
    let get_contrast = |role: ColorRole, below: Color| theme[role].over(below).contrast_ratio(below);
    let is_readable = |role: ColorRole, lower_limit: f32, upper_limit: f32| {
        let required = (CONTRAST_TOLERANCE * get_contrast(role, background)).clamp(lower_limit, upper_limit);
        let [on_darkest, on_lightest] = [darkest, lightest].map(|below| get_contrast(role, below));
        // If the text's luminance is between the extremes, some part of the image matches it.
        on_darkest.min(on_lightest) >= required && darkest.contrast_ratio(lightest) < on_darkest.max(on_lightest)
    };
    if is_readable(ColorRole::Text, MIN_LARGE_TEXT_CONTRAST, MIN_NORMAL_TEXT_CONTRAST)
        && [ColorRole::Title, ColorRole::Muted].into_iter().all(|role| is_readable(role, 1.0, MIN_LARGE_TEXT_CONTRAST))
    {
        return None;
    }
    // A theme may have chosen `text` for its image and left the hidden `background` at its default.
    let color = if get_contrast(ColorRole::Text, background) >= MIN_LARGE_TEXT_CONTRAST {
        background
    } else {
        theme[ColorRole::Text].pick_text_color(Color::BLACK, Color::WHITE)
    };
    Some(color.with_opacity(BACKING_OPACITY))
}

/// Call it before painting any node, so that no backing covers a neighboring node.
///
/// Returns the horizontal offset that centers each text node on its backing.
pub(super) fn paint_backings(painter: &mut Painter, tree: &LayoutTree) -> HashMap<NodeId, i32> {
    let mut text_offsets = HashMap::default();
    let Some(color) = get_backing_color(painter.theme) else { return text_offsets };
    let mut covers_image: Vec<bool> = Vec::with_capacity(tree.nodes.len());
    for layout_node in &tree.nodes {
        let LayoutNode { node, rect, .. } = layout_node;
        let box_style = node.box_style;
        let is_on_image = layout_node.parent.is_none_or(|parent| !covers_image[parent]);
        covers_image.push(!is_on_image || box_style.fill.is_some() || box_style.backing_width.is_some());
        if !is_on_image || !layout_node.is_visible() {
            continue;
        }
        painter.opacity = tree.get_fade_progress(layout_node, painter.now).map_or(0.0, ease_out);
        painter.clip = layout_node.clip;
        let radius = box_style.radius.unwrap_or(painter.corner_radius());
        if let Some(width) = box_style.backing_width {
            painter.fill_rect(rect.centered(painter.to_pixels(width).min(rect.width), rect.height), 0.0, color);
        } else if let Some(fill) = box_style.fill {
            if fill.resolve_fill(painter.theme).stop_colors().iter().any(|color| color.0[3] < 255) {
                painter.fill_rect(*rect, radius, color);
            }
        } else if node.role == AccessibilityRole::Slider {
            painter.fill_rect(*rect, radius, color);
        } else if let NodeContent::Text(style) = node.content
            && !node.label.trim().is_empty()
        {
            let (backing, offset) = lay_out_text_backing(painter, *rect, &node.label, style);
            painter.fill_rect(backing, radius, color);
            text_offsets.insert(layout_node.id, offset);
        }
    }
    text_offsets
}

/// Returns the backing rectangle and the horizontal offset of `text`. The backing stays inside `rect` if it fits, so
/// that it aligns with the neighboring boxes.
fn lay_out_text_backing(painter: &mut Painter, rect: Rect, text: &str, style: TextStyle) -> (Rect, i32) {
    let text_run = style.to_text_run(text, painter.scale, Color::default());
    let text_size = painter.fonts.measure_text(&text_run, if style.wraps { rect.width } else { 0 });
    let [text_width, text_height] = text_size.map(|length| length.ceil() as i32);
    let [padding_x, padding_y] = TEXT_PADDING.map(|padding| painter.to_pixels(padding));
    let padding_y = if text_height + 2 * padding_y <= rect.height { padding_y } else { 0 };
    let backing =
        rect.centered(text_width.min(rect.width) + 2 * padding_x, rect.height.min(text_height + 2 * padding_y));
    let margin = (rect.width - text_width).max(0) / 2;
    let direction = match style.align {
        TextAlign::Left => 1,
        TextAlign::Center => 0,
        TextAlign::Right => -1,
    };
    let offset = direction * margin.min(padding_x);
    (backing.translated(offset - direction * margin, 0), offset)
}
