//! The score plot and the best-tile histogram of the statistics screen.

use std::sync::Arc;

use crate::common::text::{format_rounded, pluralize};
use crate::common::{date, numbers};
use crate::engine::Tile;
use crate::media::ColorRole;
use crate::render::{Primitive, Rect};
use crate::store::GameRecord;
use crate::ui::{AccessibilityRole, Node, Painter, TextStyle};

/// The score plot shows at most this many of the most recent games.
const MAX_POINT_COUNT: usize = 300;
const BAR_WIDTH: f32 = 44.0;
const MAX_BAR_HEIGHT: f32 = 70.0;

/// `games` must be non-empty and sorted from oldest to newest.
pub fn build_score_plot<M>(games: &[&GameRecord], width: f32) -> Node<M> {
    let games = &games[games.len().saturating_sub(MAX_POINT_COUNT)..];
    let min_score = games.iter().map(|game| game.score).fold(0.0, f64::min);
    let max_score = games.iter().map(|game| game.score).fold(1.0, f64::max);
    let points: Vec<_> = games
        .iter()
        .map(|game| (((max_score - game.score) / (max_score - min_score)) as f32, game.is_assisted))
        .collect();

    let label_style = TextStyle::new(12.0, ColorRole::Muted);
    let axis = Node::column([
        Node::text(format_rounded(max_score), label_style.right_aligned()),
        Node::empty().flex_fill(),
        Node::text(format_rounded(min_score), label_style.right_aligned()),
    ]);
    let plot_area = Node::from_paint_fn(move |painter, rect| paint_scores(painter, rect, &points));
    let [first_date, last_date] =
        [games[0], games[games.len() - 1]].map(|game| format_date(game.started_at_ms, "%-d %b %Y"));
    let legend = Node::text(if width > 400.0 { "● unaided   ○ with help" } else { "" }, label_style.centered());
    let dates = Node::row([
        Node::text(first_date, label_style),
        legend.flex_fill(),
        Node::text(last_date, label_style.right_aligned()),
    ]);
    let plot =
        Node::column([Node::row([axis, plot_area.flex_fill()]).flex_fill(), dates]).height(150.0).padding(12.0, 6.0);
    plot.fill(ColorRole::Panel).with_role(
        AccessibilityRole::Image,
        format!("The scores of {}, up to {}", pluralize(games.len(), "game"), format_rounded(max_score)),
    )
}

pub fn build_best_tile_histogram<M>(counts: &[(String, usize)], width: f32) -> Node<M> {
    let counts = &counts[counts.len().saturating_sub((width / BAR_WIDTH) as usize)..];
    let max_count = counts.iter().map(|(_, count)| *count).max().unwrap_or(1);
    let build_bar = |(tile, count): &(String, usize)| {
        let height = (MAX_BAR_HEIGHT * *count as f32 / max_count as f32).max(2.0);
        let parts = [
            Node::text(count.to_string(), TextStyle::new(12.0, ColorRole::Muted).centered()),
            Node::empty().height(height).radius(3.0).fill(ColorRole::Accent),
            Node::text(format_tile_name(tile), TextStyle::new(13.0, ColorRole::Text).bold().centered()).height(20.0),
        ];
        Node::column(parts)
            .justify_end()
            .flex_fill()
            .max_width(62.0)
            .with_role(AccessibilityRole::Text, format!("{tile}: {}", pluralize(count, "game")))
    };
    Node::row(counts.iter().map(build_bar)).gap(6.0).padding(10.0, 8.0).justify_center().fill(ColorRole::Panel)
}

/// Formats the stored text of a tile, and abbreviates a large number.
pub fn format_tile_name(tile: &str) -> String {
    match tile.parse() {
        Ok(Tile::Number(number)) => numbers::format_abbreviated(number.get()),
        _ => tile.to_owned(),
    }
}

pub fn format_date(timestamp_ms: i64, format: &str) -> String {
    date::to_local_datetime(timestamp_ms).strftime(format).to_string()
}

/// Each of `points` is a distance from the top, from 0 to 1, and whether that game was assisted.
fn paint_scores(painter: &mut Painter, rect: Rect, points: &[(f32, bool)]) {
    let plot_area = rect.inset(painter.to_pixels(9.0), painter.to_pixels(9.0));
    for y in [plot_area.y, plot_area.y + plot_area.height / 2, plot_area.bottom()] {
        painter.fill_rect(Rect { y, height: painter.to_pixels(1.0).max(1), ..plot_area }, 0.0, ColorRole::PanelHover);
    }
    let to_position = |(index, (y_fraction, _)): (usize, &(f32, bool))| {
        let x_fraction = if points.len() == 1 { 0.5 } else { index as f32 / (points.len() - 1) as f32 };
        [
            plot_area.x - rect.x + (x_fraction * plot_area.width as f32) as i32,
            plot_area.y - rect.y + (y_fraction * plot_area.height as f32) as i32,
        ]
    };
    let positions: Arc<[_]> = points.iter().enumerate().map(to_position).collect();
    let width = (1.5 * painter.scale.pixels_per_unit).into();
    let color = painter.theme[ColorRole::Accent].with_opacity(0.55);
    painter.draw(rect, Primitive::Polyline { points: positions.clone(), width, color });

    let dot_size = painter.to_pixels(if points.len() > 60 { 5.0 } else { 9.0 });
    for ([x, y], (_, is_assisted)) in positions.iter().zip(points) {
        let dot = Rect::new(rect.x + x, rect.y + y, 0, 0).centered(dot_size, dot_size);
        painter.fill_rect(dot, 5.0, ColorRole::Accent);
        if *is_assisted {
            painter.fill_rect(dot.inset(dot_size / 4, dot_size / 4), 5.0, ColorRole::Background);
        }
    }
}
