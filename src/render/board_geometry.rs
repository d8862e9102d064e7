//! Maps the cells of a board layout to pixels.

use std::sync::Arc;

use super::draw::{HEX_ASPECT_RATIO, compute_signed_distance};
use super::{BoardPoint, Primitive, Rect, TileVisual};
use crate::engine::{CellId, Layout, Shape};
use crate::media::ColorRole;
use crate::settings::Theme;

/// A smaller pitch stays fractional, because rounding it down would shrink the board noticeably.
const MIN_INTEGER_PITCH: f32 = 6.0;
const MIN_TILE_WIDTH: f32 = 2.0;

/// The on-screen positions of a layout's cells. Cells are aligned to pixels, so that gaps are equal and edges sharp.
#[derive(Clone, Debug)]
pub struct BoardGeometry {
    pub bounds: Rect,
    pub shape: Shape,
    /// The distance in pixels between the centers of adjacent cells.
    pub pitch: f32,
    tile_width: i32,
    pub gap: i32,
    /// The center of the top left cell.
    first_cell_center: BoardPoint,
    /// The number of screen pixels per length unit of the theme.
    theme_scale: f32,
}

impl BoardGeometry {
    /// Returns the largest geometry that fits in `container`, centered in it.
    pub fn fit(layout: &Layout, theme: &Theme, container: Rect) -> Self {
        let get_range = |axis: usize| {
            let coordinates = layout.open_cells().iter().map(|&cell| layout.center(cell)[axis]);
            coordinates.fold((f32::MAX, f32::MIN), |(min, max), coordinate| (min.min(coordinate), max.max(coordinate)))
        };
        let (left, right) = get_range(0);
        let (top, bottom) = get_range(1);
        let theme_pitch = theme.cell_pitch();
        let gap_fraction = theme.gap / theme_pitch;
        let aspect_ratio = get_aspect_ratio(layout.shape);
        // The second limit keeps the last tile of a row inside, even if tiles are wider than the pitch.
        let get_max_pitch = |length: i32, center_span: f32, tile_extent: f32| {
            (length as f32 / (center_span + tile_extent)).min((length as f32 - MIN_TILE_WIDTH) / center_span.max(0.001))
        };
        let max_pitch_x = get_max_pitch(container.width, right - left, 1.0 + gap_fraction);
        let max_pitch_y = get_max_pitch(container.height, bottom - top, (1.0 + gap_fraction) * aspect_ratio);
        let exact_pitch = max_pitch_x.min(max_pitch_y).max(0.001);
        let pitch = if exact_pitch >= MIN_INTEGER_PITCH { exact_pitch.floor() } else { exact_pitch };
        let has_gap = theme.gap > 0.0 && pitch >= MIN_INTEGER_PITCH;
        let gap = if has_gap { (pitch * gap_fraction).round().max(1.0) } else { 0.0 };
        // Overlapping cells shrink, which limits the total area to draw to four times that of `container`.
        let max_tile_width = (4.0 * container.area() as f32 / layout.open_cells().len() as f32).sqrt();
        let tile_width = (pitch - gap).min(max_tile_width).ceil().max(MIN_TILE_WIDTH);
        let width = pitch * (right - left) + tile_width + 2.0 * gap;
        let height = pitch * (bottom - top) + (tile_width + 2.0 * gap) * aspect_ratio;
        Self {
            bounds: container.centered(width.round() as i32, height.round() as i32),
            shape: layout.shape,
            pitch,
            tile_width: tile_width as i32,
            gap: gap as i32,
            first_cell_center: [left, top],
            theme_scale: pitch / theme_pitch,
        }
    }

    pub fn tile_rect(&self, center: BoardPoint) -> Rect {
        let aspect_ratio = get_aspect_ratio(self.shape);
        let get_offset = |axis: usize, margin: f32| {
            ((center[axis] - self.first_cell_center[axis]) * self.pitch + margin).round() as i32
        };
        let x = get_offset(0, self.gap as f32);
        let y = get_offset(1, self.gap as f32 * aspect_ratio);
        let tile_height = (self.tile_width as f32 * aspect_ratio).round() as i32;
        Rect::new(self.bounds.x + x, self.bounds.y + y, self.tile_width, tile_height)
    }

    pub fn board_center(&self) -> BoardPoint {
        let origin = self.tile_rect(self.first_cell_center).center();
        [0, 1].map(|axis| self.first_cell_center[axis] + (self.bounds.center()[axis] - origin[axis]) / self.pitch)
    }

    /// A `point` in a gap selects the nearest cell.
    pub fn find_cell_at(&self, layout: &Layout, point: [f32; 2]) -> Option<CellId> {
        let get_distance =
            |cell: &CellId| compute_signed_distance(self.shape, self.tile_rect(layout.center(*cell)), 0.0, point);
        let nearest = layout.open_cells().iter().min_by(|a, b| get_distance(a).total_cmp(&get_distance(b)))?;
        (get_distance(nearest) <= self.gap as f32 + 1.0).then_some(*nearest)
    }

    pub fn build_board_primitive(&self, layout: &Layout, theme: &Theme) -> Primitive {
        let get_local_rect = |&cell| self.tile_rect(layout.center(cell)).translated(-self.bounds.x, -self.bounds.y);
        Primitive::Board {
            cells: layout.open_cells().iter().map(get_local_rect).collect(),
            shape: self.shape,
            gap: self.gap,
            radius: (theme.board_radius * self.theme_scale.max(0.5)).into(),
            cell_radius: self.tile_radius(theme).into(),
            fill: theme.fill(ColorRole::Board).clone(),
            cell_fill: theme.fill(ColorRole::Cell).clone(),
        }
    }

    pub fn build_tile_primitive(&self, visual: &Arc<TileVisual>, theme: &Theme) -> Primitive {
        Primitive::Tile { visual: visual.clone(), shape: self.shape, radius: self.tile_radius(theme).into() }
    }

    /// Returns the corner radius of a tile, in pixels.
    pub fn tile_radius(&self, theme: &Theme) -> f32 {
        theme.radius * self.theme_scale * if self.shape == Shape::Hex { 2.0 } else { 1.0 }
    }
}

fn get_aspect_ratio(shape: Shape) -> f32 {
    if shape == Shape::Hex { HEX_ASPECT_RATIO } else { 1.0 }
}
