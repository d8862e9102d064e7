//! The board widget, with its animated tiles, overlays and pointer input.

use std::f32::consts::PI;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::board_painter::BoardPainter;
use super::effects::{compute_shake_offset, paint_effect};
use super::play_message::{Node, PlayMessage};
use crate::engine::{CellId, DirectionId, Input, Layout, Shape};
use crate::media::ColorRole;
use crate::presentation::GameView;
use crate::render::{BoardGeometry, Primitive, Rect, compute_progress, ease_out};
use crate::settings::{KeyAction, Theme};
use crate::ui::{AccessibilityRole, AccessibleCell, Action, CustomWidget, IntoAction, MIN_SWIPE_DISTANCE, Painter};

/// The distance that a blocked move displaces the board, in cell widths.
const NUDGE_DISTANCE: f32 = 0.06;
/// The maximum distance that tiles lean toward a swipe in progress, in cell widths.
const SWIPE_LEAN_DISTANCE: f32 = 0.1;

pub struct BoardWidget {
    pub view: Rc<GameView>,
    pub theme: Arc<Theme>,
    pub cursor: Option<CellId>,
    pub hint: Option<Input>,
    /// The input that was played instead of `hint`, which a review marks.
    pub mistake: Option<Input>,
    /// Whether swipes and taps send input to the game.
    pub is_interactive: bool,
}

impl BoardWidget {
    pub fn new(view: &Rc<GameView>, theme: &Arc<Theme>) -> Self {
        Self {
            view: view.clone(),
            theme: theme.clone(),
            cursor: None,
            hint: None,
            mistake: None,
            is_interactive: false,
        }
    }

    pub fn into_node(self) -> Node {
        Node::custom(self).with_role(AccessibilityRole::Grid, "Board").key("board").default_focus()
    }

    fn compute_geometry(&self, bounds: Rect) -> BoardGeometry {
        BoardGeometry::fit(&self.view.layout, &self.theme, bounds)
    }

    /// Returns the offset of the tiles toward the move that a release would make, in cell widths.
    fn compute_swipe_lean(&self, painter: &Painter, pitch: f32) -> Option<[f32; 2]> {
        let offset = painter.swipe_offset.filter(|_| self.is_interactive && !self.theme.animation.slide.is_zero())?;
        let direction = find_swipe_direction(&self.view.layout, offset.map(|pixels| pixels / pitch))?;
        let progress =
            compute_progress(offset[0].hypot(offset[1]) - painter.to_pixels(MIN_SWIPE_DISTANCE) as f32, 0.6 * pitch);
        Some(
            get_direction_vector(&self.view.layout, direction)
                .map(|component| component * SWIPE_LEAN_DISTANCE * ease_out(progress)),
        )
    }

    /// Returns the offset of the whole board from shakes and nudges, in cell widths.
    fn compute_board_offset(&self, now: Duration) -> [f32; 2] {
        let [x, y] = self.view.nudge_progress(now).map_or([0.0; 2], |(direction, progress)| {
            get_direction_vector(&self.view.layout, direction)
                .map(|component| component * NUDGE_DISTANCE * (PI * ease_out(progress)).sin())
        });
        [x + compute_shake_offset(&self.view.effects, None, now), y]
    }

    /// During a layout transition, the old board fades out under the new one.
    fn paint_position(&self, painter: &mut Painter, bounds: Rect) {
        let view = &*self.view;
        let now = painter.now;
        let elapsed = view.elapsed(now);
        let mut board = BoardPainter::new(&view.layout, &self.theme, bounds);
        let mut transforms = view.tile_transforms(now);
        let lean = self.compute_swipe_lean(painter, board.geometry.pitch).unwrap_or_default();
        for transform in &mut transforms {
            transform.position[0] += lean[0] + compute_shake_offset(&view.effects, Some(transform.position), now);
            transform.position[1] += lean[1];
        }
        if let Some((old_layout, progress)) = view.animation.layout_transition(elapsed) {
            painter.clip_to(bounds);
            let mut old_board = BoardPainter::new(old_layout, &self.theme, bounds);
            board.layout_transition = Some((old_board.geometry.clone(), progress));
            old_board.layout_transition = Some((board.geometry.clone(), 1.0 - progress));
            old_board.opacity = 1.0 - progress * progress;
            old_board.paint_board(painter);
            old_board.paint_floors(painter, &view.previous_floors);
            if progress == 0.0 {
                return old_board.paint_tiles(painter, &transforms);
            }
            board.opacity = ease_out(progress);
        }
        board.paint_board(painter);
        board.paint_floors(painter, &view.floors);
        let overlay_opacity = std::mem::replace(&mut board.opacity, 1.0);
        board.paint_tiles(painter, &transforms);
        board.opacity = overlay_opacity;
        board.paint_floor_overlays(painter, &view.floors, &view.tiles);
        self.paint_overlays(painter, &board);
    }

    /// Paints the click targets, the cursor, and the markers of a mistake and a hint.
    fn paint_overlays(&self, painter: &mut Painter, board: &BoardPainter) {
        let cursor_color = self.theme[ColorRole::Cursor];
        for &cell in self.view.targets.iter().flatten().filter(|_| self.is_interactive) {
            if self.view.tiles[cell.index()].is_some()
                || self.view.floors.iter().any(|(floor_cell, _)| *floor_cell == cell)
            {
                board.paint_outline(painter, cell, 0.03, self.theme[ColorRole::Title].with_opacity(0.6));
            } else {
                let rect = board.geometry.tile_rect(self.view.layout.center(cell));
                let dot_size = (rect.width / 8).max(3);
                painter.fill_rect(rect.centered(dot_size, dot_size), dot_size as f32, cursor_color.with_opacity(0.8));
            }
        }
        if let Some(cell) = self.cursor {
            board.paint_outline(painter, cell, 0.055, cursor_color);
        }
        if let Some(mistake) = &self.mistake {
            // On a cube, two directions have the same vector, so their markers would overlap.
            let [mistake_vector, hint_vector] = [Some(mistake), self.hint.as_ref()]
                .map(|input| Some(get_direction_vector(board.layout, input?.direction()?)));
            let lateral_offset = if mistake_vector == hint_vector { 40.0 } else { 0.0 };
            paint_input_marker(painter, board, mistake, [ColorRole::Error, ColorRole::ErrorText], lateral_offset);
        }
        if let Some(hint) = &self.hint {
            paint_input_marker(painter, board, hint, [ColorRole::Title, ColorRole::Background], 0.0);
        }
    }
}

impl CustomWidget for BoardWidget {
    fn paint(&self, painter: &mut Painter, rect: Rect) {
        let geometry = self.compute_geometry(rect);
        let [x, y] = self.compute_board_offset(painter.now).map(|cells| (cells * geometry.pitch).round() as i32);
        self.paint_position(painter, rect.translated(x, y));
        for effect in &self.view.effects {
            let anchor = effect.position.map_or(geometry.bounds, |position| geometry.tile_rect(position));
            paint_effect(painter, effect, anchor, rect);
        }
    }

    fn accessible_cells(&self, rect: Rect) -> Vec<Vec<AccessibleCell>> {
        let geometry = self.compute_geometry(rect);
        let layout = &self.view.layout;
        let build_cell = |&cell: &CellId| {
            let is_wall = layout.is_wall(cell);
            let name = match &self.view.tiles[cell.index()] {
                Some(visual) => &visual.accessible_name,
                None if is_wall => "wall",
                None => "empty",
            };
            let floor = self
                .view
                .floors
                .iter()
                .find(|(floor_cell, floor)| *floor_cell == cell && !floor.accessible_name.is_empty());
            let is_target = self.view.targets.as_ref().is_some_and(|targets| targets.contains(&cell));
            let floor = floor.map_or_default(|(_, floor)| format!(", on {}", floor.accessible_name));
            AccessibleCell {
                number: cell.number(),
                name: format!("{name}{floor}{}", if is_target { ", can be clicked" } else { "" }),
                rect: if is_wall { Rect::default() } else { geometry.tile_rect(layout.center(cell)) },
                action: (self.is_interactive && !is_wall).then(|| PlayMessage::ClickCell(cell).into_action()),
                has_focus: self.cursor == Some(cell),
            }
        };
        layout.rows().iter().map(|row| row.iter().map(build_cell).collect()).collect()
    }

    fn handle_tap(&self, rect: Rect, position: [f32; 2]) -> Option<Action> {
        let cell =
            self.compute_geometry(rect).find_cell_at(&self.view.layout, position).filter(|_| self.is_interactive)?;
        Some(PlayMessage::ClickCell(cell).into_action())
    }

    fn handle_swipe(&self, rect: Rect, offset: [f32; 2]) -> Option<Action> {
        let pitch = self.compute_geometry(rect).pitch;
        let direction = find_swipe_direction(&self.view.layout, offset.map(|pixels| pixels / pitch))
            .filter(|_| self.is_interactive)?;
        Some(Action::Key(KeyAction::Move(direction)))
    }
}

/// Outlines the cell of a click, or draws an arrow on the edge of a move, shifted along it by `lateral_offset` units.
fn paint_input_marker(
    painter: &mut Painter,
    board: &BoardPainter,
    input: &Input,
    color_roles: [ColorRole; 2],
    lateral_offset: f32,
) {
    let [fill, arrow_color] = color_roles.map(|role| board.theme[role]);
    if let Input::Click(cell) = input {
        board.paint_outline(painter, *cell, 0.055, fill);
    }
    let Some(direction) = input.direction() else { return };
    let [x, y] = get_direction_vector(board.layout, direction);
    let bounds = board.geometry.bounds;
    let mut distance = (bounds.width as f32 / x.abs()).min(bounds.height as f32 / y.abs()) / 2.0;
    if board.layout.shape == Shape::Hex {
        distance = distance.min(bounds.width.max(bounds.height) as f32 / 2.0);
    }
    // The marker mostly overlaps the board's edge, so that it does not cover adjacent buttons.
    distance -= painter.to_pixels(7.0) as f32;
    let size = painter.to_pixels(32.0);
    let lateral_offset = painter.to_pixels(lateral_offset) as f32;
    let marker = bounds
        .centered(size, size)
        .translated((x * distance - y * lateral_offset) as i32, (y * distance + x * lateral_offset) as i32);
    let marker = painter.clamp_to_window(marker);
    painter.fill_rect(marker, 17.0, fill);

    let angle = y.atan2(x);
    let length = painter.to_pixels(8.5) as f32;
    let get_arrow_point = |relative_angle: f32| {
        [(angle + relative_angle).cos(), (angle + relative_angle).sin()]
            .map(|component| size / 2 + (component * length).round() as i32)
    };
    let points = [PI, 0.0, 1.45, 0.0, -1.45].map(get_arrow_point).into();
    let width = (2.6 * painter.scale.pixels_per_unit).into();
    painter.draw(marker, Primitive::Polyline { points, width, color: arrow_color });
}

/// Returns the unit vector along which tiles move in `direction`.
fn get_direction_vector(layout: &Layout, direction: DirectionId) -> [f32; 2] {
    let [x, y] = layout.direction_vector(direction).unwrap_or([1.0, 0.0]);
    [x, y].map(|component| component / x.hypot(y).max(f32::EPSILON))
}

/// Returns the direction that best matches the swipe `offset`, which is in cell widths.
fn find_swipe_direction(layout: &Layout, offset: [f32; 2]) -> Option<DirectionId> {
    const MAX_ANGLE: f32 = 1.0;
    let compute_mismatch = |id: DirectionId| {
        let step = layout.direction_vector(id)?;
        let angle = (step[0] * offset[1] - step[1] * offset[0]).atan2(step[0] * offset[0] + step[1] * offset[1]).abs();
        // The length breaks ties between parallel directions, such as within and across the layers of a cube.
        let length_error = (offset[0].hypot(offset[1]) - step[0].hypot(step[1])).abs();
        (angle < MAX_ANGLE).then_some((angle + length_error / 1000.0, id))
    };
    layout.direction_ids().filter_map(compute_mismatch).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id)
}
