//! The graph of the success estimate over the course of a reviewed game, with its mistakes.

use crate::analysis::Review;
use crate::media::ColorRole;
use crate::render::{Primitive, Rect};
use crate::screens::components::play_message::PlayMessage;
use crate::ui::{Action, CustomWidget, IntoAction, Paint, Painter};

/// Each column shows the mean of the inputs that fall in it.
const MAX_COLUMN_COUNT: usize = 80;
const MAX_MARKED_MISTAKES: usize = 30;

/// All horizontal positions and heights are fractions from 0 to 1.
pub struct ReviewGraph {
    /// The height of each column. It is `None` until one of its inputs is analyzed.
    columns: Vec<Option<f32>>,
    /// The position and the cost of each mistake.
    mistakes: Vec<(f32, f32)>,
    cursor: f32,
}

impl ReviewGraph {
    pub fn new(review: &Review, input_count: usize, input_index: usize) -> Self {
        let input_count = input_count.max(1);
        let mut sums = vec![(0.0, 0_u32); review.0.len().clamp(1, MAX_COLUMN_COUNT).min(input_count)];
        let column_count = sums.len();
        for analysis in &review.0 {
            let (sum, sample_count) = &mut sums[(analysis.input_number - 1) * column_count / input_count];
            *sum += analysis.success_estimate as f32;
            *sample_count += 1;
        }
        let to_fraction = |index: usize| index as f32 / input_count as f32;
        let mistakes = review.mistakes().into_iter().take(MAX_MARKED_MISTAKES);
        Self {
            columns: sums
                .into_iter()
                .map(|(sum, sample_count)| (sample_count > 0).then(|| sum / sample_count as f32))
                .collect(),
            mistakes: mistakes.map(|mistake| (to_fraction(mistake.input_number - 1), mistake.cost as f32)).collect(),
            cursor: to_fraction(input_index),
        }
    }

    fn get_plot_area(rect: Rect) -> Rect {
        rect.inset(rect.height / 6, rect.height / 6)
    }

    /// Interpolates linearly between the centers of adjacent columns.
    fn interpolate_height(&self, fraction: f32) -> Option<f32> {
        let last_index = self.columns.len() - 1;
        let position = (fraction * self.columns.len() as f32 - 0.5).clamp(0.0, last_index as f32);
        let [before, after] =
            [position as usize, (position as usize + 1).min(last_index)].map(|column| self.columns[column]);
        let (before, after) = (before.or(after)?, after.or(before)?);
        Some(before + (after - before) * position.fract())
    }
}

impl CustomWidget for ReviewGraph {
    fn paint(&self, painter: &mut Painter, rect: Rect) {
        let plot_area = Self::get_plot_area(rect);
        let get_x = |fraction: f32| plot_area.x + (fraction * plot_area.width as f32) as i32;
        let get_y = |height: f32| plot_area.bottom() - (height * plot_area.height as f32).round() as i32;
        let step = painter.to_pixels(2.0).max(1);
        let mut points = Vec::new();
        for x in (plot_area.x..=plot_area.right()).step_by(step as usize) {
            let Some(height) = self.interpolate_height((x - plot_area.x) as f32 / plot_area.width.max(1) as f32) else {
                continue;
            };
            let y = get_y(height);
            painter.fill_rect(
                Rect::new(x, y, step, plot_area.bottom() - y),
                0.0,
                Paint::Translucent(ColorRole::Accent, 0.3),
            );
            points.push([x - rect.x, y - rect.y]);
        }
        let points = points.iter().step_by(3).chain(points.last()).copied().collect();
        painter.draw(
            rect,
            Primitive::Polyline {
                points,
                width: (2.0 * painter.scale.pixels_per_unit).into(),
                color: painter.theme[ColorRole::Accent],
            },
        );

        let cursor = Rect { x: get_x(self.cursor), width: 0, ..rect };
        painter.fill_rect(cursor.centered(step, rect.height - 3 * step), 1.0, ColorRole::Title);
        for &(fraction, cost) in self.mistakes.iter().rev() {
            let size = painter.to_pixels(6.0 + 6.0 * cost);
            let y = get_y(self.interpolate_height(fraction).unwrap_or(0.0));
            painter.fill_rect(Rect::new(get_x(fraction), y, 0, 0).centered(size, size), 6.0, ColorRole::Error);
        }
    }

    fn handle_drag(&self, rect: Rect, [x, _]: [f32; 2]) -> Option<Action> {
        let plot_area = Self::get_plot_area(rect);
        Some(
            PlayMessage::Seek(((x - plot_area.x as f32) / plot_area.width.max(1) as f32).clamp(0.0, 1.0)).into_action(),
        )
    }
}
