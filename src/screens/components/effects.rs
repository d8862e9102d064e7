//! Paints a mod's floating text, sparks and shakes, and the confetti of a win.

use std::f32::consts::TAU;
use std::time::Duration;

use crate::engine::GameRng;
use crate::media::{Color, ColorRole};
use crate::presentation::ActiveEffect;
use crate::render::{BoardPoint, Rect, ease_out};
use crate::ui::{Node, Painter, TextStyle};

pub const CONFETTI_DURATION: Duration = Duration::from_millis(1800);
const CONFETTI_PIECE_COUNT: usize = 70;
const CONFETTI_COLORS: [ColorRole; 5] =
    [ColorRole::Accent, ColorRole::Win, ColorRole::Error, ColorRole::Button, ColorRole::Win];
const SPARK_COUNT: u8 = 12;
/// A shake lasts for this fraction of its effect's duration.
const SHAKE_DURATION_FRACTION: f32 = 0.45;

/// Returns the horizontal offset in cell widths of the tile at `position`, or of the whole board for `None`.
pub fn compute_shake_offset(effects: &[ActiveEffect], position: Option<BoardPoint>, now: Duration) -> f32 {
    let mut shakes = effects.iter().filter(|effect| effect.has_shake && effect.position == position);
    let progress = shakes
        .find_map(|effect| Some(effect.progress(now)? / SHAKE_DURATION_FRACTION).filter(|progress| *progress < 1.0));
    progress.map_or(0.0, |progress| 0.07 * (1.0 - progress) * (3.5 * TAU * progress).sin())
}

/// `anchor` is the rectangle of the effect's cell or of the board. The text stays horizontally within `bounds`.
pub fn paint_effect(painter: &mut Painter, effect: &ActiveEffect, anchor: Rect, bounds: Rect) {
    let Some(progress) = effect.progress(painter.now) else { return };
    let opacity = painter.opacity;
    if effect.has_burst {
        painter.opacity = opacity * (1.0 - progress * progress);
        paint_sparks(painter, effect.color, anchor, progress);
    }
    if !effect.text.is_empty() {
        painter.opacity = opacity * (8.0 * progress).min(4.0 * (1.0 - progress)).min(1.0);
        let style =
            TextStyle::new(if effect.position.is_some() { 17.0 } else { 28.0 }, pick_effect_text_color(effect.color))
                .bold()
                .centered();
        let height = painter.to_pixels(style.size * 1.7);
        let width = (painter.measure_text_width(&effect.text, style) + height * 3 / 4).min(bounds.width);
        let rise_fraction = if painter.theme.animation.is_reduced { 0.5 } else { ease_out(progress) };
        let mut pill = anchor.centered(width, height).translated(0, -(1.6 * height as f32 * rise_fraction) as i32);
        pill.x = pill.x.clamp(bounds.x, bounds.right() - width);
        painter.fill_rect(pill, style.size, effect.color);
        painter.draw_text(pill.inset(height / 4, 0), &effect.text, style);
    }
    painter.opacity = opacity;
}

/// The confetti is launched from both sides at `start_time`, and covers the parent node.
pub fn build_confetti<M>(start_time: Duration) -> Node<M> {
    let confetti = Node::from_paint_fn(move |painter, rect| {
        let Some(elapsed) = painter.now.checked_sub(start_time).filter(|elapsed| *elapsed < CONFETTI_DURATION) else {
            return;
        };
        let progress = elapsed.div_duration_f32(CONFETTI_DURATION);
        let mut rng = GameRng::new(1);
        painter.opacity = (3.0 * (1.0 - progress)).min(1.0);
        for index in 0..CONFETTI_PIECE_COUNT {
            let [range_x, range_y, size] = [(); 3].map(|()| rng.next_f64() as f32);
            let launch_progress = 1.0 - (1.0 - progress).powi(4);
            let x = 0.55 * range_x * launch_progress + 0.01 * (9.0 * progress + 20.0 * size).sin();
            let y = 0.55 - (0.15 + 0.5 * range_y) * launch_progress + (0.35 + 0.3 * size) * progress * progress;
            let x = if index % 2 == 0 { x } else { 1.0 - x };
            let piece_size = painter.to_pixels(6.0 + (5.0 * size).round());
            let particle_rect = Rect::new(
                rect.x + (x * rect.width as f32) as i32,
                rect.y + (y * rect.height as f32) as i32,
                piece_size,
                piece_size,
            );
            let color = painter.theme[CONFETTI_COLORS[index % CONFETTI_COLORS.len()]];
            painter.fill_rect(particle_rect, 2.0, color.over(color));
        }
    });
    confetti.absolute()
}

fn paint_sparks(painter: &mut Painter, color: Color, anchor: Rect, progress: f32) {
    let anchor_size = anchor.width.min(anchor.height) as f32;
    let max_distance = anchor_size
        * (0.25 + 0.5 * ease_out((1.6 * progress).min(1.0))).min(painter.to_pixels(260.0) as f32 / anchor_size);
    for index in 0..SPARK_COUNT {
        let angle = TAU * f32::from(index) / f32::from(SPARK_COUNT) + 0.3;
        let is_near = index % 2 == 1;
        let distance = if is_near { 0.72 * max_distance } else { max_distance };
        let size = ((anchor_size * if is_near { 0.08 } else { 0.12 }).min(painter.to_pixels(18.0) as f32)
            * (1.0 - 0.6 * progress)) as i32;
        let particle_rect =
            anchor.centered(size, size).translated((distance * angle.cos()) as i32, (distance * angle.sin()) as i32);
        painter.fill_rect(particle_rect, size as f32, color);
    }
}

fn pick_effect_text_color(color: Color) -> Color {
    if color.contrast_ratio(Color::WHITE) >= 2.2 { Color::WHITE } else { Color([40, 36, 32, 255]) }
}
