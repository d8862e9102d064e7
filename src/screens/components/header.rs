//! The title, the score boxes and the HUD boxes.

use std::sync::Arc;

use crate::common::text::{format_rounded, truncate};
use crate::engine::Shape;
use crate::media::ColorRole;
use crate::presentation::{GameView, HudBox};
use crate::render::{Primitive, TileVisual, compute_progress, ease_out};
use crate::script::LuaRules;
use crate::ui::{AccessibilityRole, Node, TextStyle};

pub const BOX_HEIGHT: f32 = 56.0;
/// A lower box shows its label beside its value instead of above it.
const MIN_TWO_LINE_HEIGHT: f32 = 46.0;
const MAX_TEXT_LENGTH: usize = 80;
const MAX_UNWRAPPED_LENGTH: usize = 14;

/// The title is the last selected game mod, or else the first modifier. A subtitle lists the other selected mods.
pub fn build_title<M>(rules: &LuaRules) -> Node<M> {
    let infos = &rules.infos;
    let main_index = infos.iter().rposition(|info| !info.is_modifier).unwrap_or(0).max(usize::from(infos.len() > 1));
    let other_mods = infos.iter().enumerate().skip(1).filter(|(index, _)| *index != main_index);
    let day = rules.stack.daily_date.map(|day| day.strftime("Daily, %-d %b %Y").to_string());
    let subtitle = other_mods.map(|(_, info)| format!("+ {}", info.name)).chain(day).collect::<Vec<_>>().join("   ");
    let name = truncate(&infos[main_index].name, MAX_TEXT_LENGTH);
    let build_name = |size: f32| {
        Node::text(&name, TextStyle::new(size, ColorRole::Title).bold()).with_role(AccessibilityRole::Heading, &name)
    };
    let lines = if subtitle.is_empty() {
        vec![build_name(if name.chars().count() <= 4 { 68.0 } else { 46.0 }).height(60.0)]
    } else {
        vec![
            build_name(38.0).height(42.0),
            Node::text(truncate(&subtitle, 200), TextStyle::new(14.0, ColorRole::Muted).bold()).height(18.0),
        ]
    };
    Node::column(lines)
}

pub fn build_text_box<M>(label: &str, text: String, height: f32) -> Node<M> {
    build_hud_box(&HudBox { label: label.to_owned(), text, tiles: Vec::new() }, height)
}

/// The box includes the animation of the last score change.
pub fn build_score_box<M>(view: &GameView, height: f32) -> Node<M> {
    let score_change = view.score_change;
    let floating_points = Node::from_paint_fn(move |painter, rect| {
        let Some((points, start_time)) = score_change.filter(|_| !painter.theme.animation.is_reduced) else { return };
        let progress = compute_progress(
            painter.now.saturating_sub(start_time).as_secs_f32(),
            painter.theme.animation.points.as_secs_f32(),
        );
        if progress < 1.0 {
            let text = format!("{}{}", if points > 0.0 { "+" } else { "" }, format_rounded(points));
            let rise = painter.to_pixels(4.0 - 38.0 * ease_out(progress));
            painter.opacity = 1.0 - progress * progress;
            let style = TextStyle::new(23.0, ColorRole::Points).bold().centered();
            painter.draw_text(rect.inset(-painter.to_pixels(10.0), 0).translated(0, rise), &text, style);
        }
    });
    build_text_box("Score", format_rounded(view.score.get()), height).with_children([floating_points.absolute()])
}

pub fn build_hud_box<M>(entry: &HudBox, height: f32) -> Node<M> {
    let is_single_line = height < MIN_TWO_LINE_HEIGHT;
    let value_height = if is_single_line { (height - 4.0).min(24.0) } else { (height - 24.0).min(30.0) };
    let label_style = TextStyle::new(12.0, ColorRole::ScoreLabel).bold().centered();
    let label =
        Node::text(truncate(&entry.label, MAX_TEXT_LENGTH).to_uppercase(), label_style).height(16.0).flex_shrink();
    let label = if entry.label.is_empty() { None } else { Some(label) };
    let value = if entry.text.chars().count() > MAX_UNWRAPPED_LENGTH && !is_single_line {
        let style = TextStyle::new(13.0, ColorRole::ScoreText).bold().centered().wrapped();
        Node::text(truncate(&entry.text, 2 * MAX_TEXT_LENGTH), style).height(value_height + 4.0)
    } else if entry.tiles.is_empty() {
        let style = TextStyle::new((0.78 * value_height).max(17.0), ColorRole::ScoreText).bold().centered();
        Node::text(truncate(&entry.text, MAX_TEXT_LENGTH), style).height(value_height).flex_shrink()
    } else {
        Node::row(entry.tiles.iter().map(|visual| build_tile(visual, value_height - 1.0)))
            .gap(3.0)
            .justify_center()
            .flex_shrink()
    };

    let names: Vec<_> = entry.tiles.iter().map(|visual| visual.accessible_name.as_str()).collect();
    let accessible_name = format!("{} {}{}", entry.label, entry.text, names.join(", "));
    let content = label.into_iter().chain([value]);
    let node = if is_single_line {
        Node::row(content).gap(5.0).align_center().padding(8.0, 0.0)
    } else {
        Node::column(content).min_width(58.0).padding(9.0, 0.0)
    };
    node.justify_center()
        .height(height)
        .max_width(260.0)
        .flex_shrink()
        .fill(ColorRole::Score)
        .with_role(AccessibilityRole::Text, accessible_name.trim())
}

pub fn build_tile<M>(visual: &Arc<TileVisual>, size: f32) -> Node<M> {
    let visual = visual.clone();
    let node = Node::from_paint_fn(move |painter, rect| {
        let radius = (painter.theme.radius.min(6.0) * painter.scale.pixels_per_unit).into();
        let size = rect.width.min(rect.height);
        painter
            .draw(rect.centered(size, size), Primitive::Tile { visual: visual.clone(), shape: Shape::Square, radius });
    });
    node.width(size).height(size).flex_shrink()
}
