//! Paints a board with its floors and tiles, for the game and for thumbnails.

use std::sync::Arc;

use crate::engine::{CellId, Layout, Shape};
use crate::media::{Color, ColorRole};
use crate::render::{BoardGeometry, BoardPoint, Primitive, Rect, TileTransform, TileVisual};
use crate::settings::Theme;
use crate::ui::{Painter, TextStyle};

/// The distance that a glow extends beyond its tile, in tile widths.
const GLOW_SPREAD: f32 = 0.3;
/// A glow has at least this corner radius in tile widths, even around a square tile.
const MIN_GLOW_RADIUS: f32 = 0.107;

pub struct BoardPainter<'a> {
    pub layout: &'a Layout,
    pub theme: &'a Theme,
    pub geometry: BoardGeometry,
    /// During a layout transition: the other layout's geometry, and the progress from it to `geometry`, from 0 to 1.
    pub layout_transition: Option<(BoardGeometry, f32)>,
    pub opacity: f32,
}

impl<'a> BoardPainter<'a> {
    pub fn new(layout: &'a Layout, theme: &'a Theme, bounds: Rect) -> Self {
        Self {
            layout,
            theme,
            geometry: BoardGeometry::fit(layout, theme, bounds),
            layout_transition: None,
            opacity: 1.0,
        }
    }

    pub fn paint_board(&self, painter: &mut Painter) {
        let primitive = self.geometry.build_board_primitive(self.layout, self.theme);
        self.draw(painter, self.geometry.board_center(), self.geometry.bounds, primitive, (1.0, 1.0));
    }

    /// Each floor extends into the gaps, so that it is visible around a tile.
    pub fn paint_floors(&self, painter: &mut Painter, floors: &[(CellId, Arc<TileVisual>)]) {
        let geometry = &self.geometry;
        let spread = self.geometry.gap * 2 / 5;
        let radius = (geometry.tile_radius(self.theme) + spread as f32).into();
        for (cell, visual) in floors {
            let position = self.layout.center(*cell);
            self.paint_glow(painter, position, visual, 1.0);
            let rect = geometry.tile_rect(position);
            let background = TileVisual {
                fill: visual.fill.clone(),
                ring_color: visual.ring_color,
                image: visual.image.clone(),
                ..TileVisual::default()
            };
            let primitive = Primitive::Tile { visual: background.into(), shape: geometry.shape, radius };
            self.draw(painter, position, rect.inset(-spread, -spread), primitive, (1.0, 1.0));
            // A floor's text is smaller and fainter than a tile's, so that it is not mistaken for a tile.
            let TileVisual { label, caption, text_color, bar_fraction, .. } = TileVisual::clone(visual);
            let foreground = TileVisual { label, caption, text_color, bar_fraction, ..TileVisual::default() };
            let rect = rect.inset(rect.width / 10, rect.height / 10);
            self.draw(
                painter,
                position,
                rect,
                geometry.build_tile_primitive(&foreground.into(), self.theme),
                (1.0, 0.7),
            );
        }
    }

    pub fn paint_tiles(&self, painter: &mut Painter, transforms: &[TileTransform]) {
        for transform in transforms {
            self.paint_shadow(painter, transform);
        }
        for transform in transforms {
            self.paint_glow(painter, transform.position, transform.visual, transform.opacity);
        }
        for transform in transforms {
            let rect = self.geometry.tile_rect(transform.position);
            let primitive = self.geometry.build_tile_primitive(transform.visual, self.theme);
            self.draw(painter, transform.position, rect, primitive, (transform.zoom, transform.opacity));
        }
    }

    /// Paints each floor's badge, and a miniature of each floor that a tile hides. Call it after painting the tiles.
    pub fn paint_floor_overlays(
        &self,
        painter: &mut Painter,
        floors: &[(CellId, Arc<TileVisual>)],
        tiles: &[Option<Arc<TileVisual>>],
    ) {
        let geometry = &self.geometry;
        for (cell, floor) in floors {
            let position = self.layout.center(*cell);
            let rect = geometry.tile_rect(position);
            let has_label_or_image = !floor.label.is_empty() || floor.image.is_some();
            let has_color = floor.fill.color.0[3] > 0 || floor.ring_color.is_some();
            let is_visible_around_tile = geometry.gap >= 3 && has_color;
            let is_visible = has_color || !floor.caption.is_empty();
            if tiles[cell.index()].is_some() && (has_label_or_image || (is_visible && !is_visible_around_tile)) {
                let fill = floor.ring_color.unwrap_or(floor.fill.color).over(self.theme.empty_cell_color());
                let miniature = TileVisual {
                    fill: fill.into(),
                    text_color: self.theme.pick_tile_text_color(fill, None),
                    ring_color: None,
                    caption: String::new(),
                    badge: String::new(),
                    bar_fraction: None,
                    ..TileVisual::clone(floor)
                };
                let size = rect.width * 3 / 10;
                let y_offset = (rect.height - rect.width) * 3 / 2;
                let corner = Rect { y: rect.y + y_offset, width: size, height: size, ..rect };
                let primitive = Primitive::Tile {
                    visual: miniature.into(),
                    shape: Shape::Square,
                    radius: (size as f32 / 5.0).into(),
                };
                self.draw(painter, position, corner, primitive, (1.0, 1.0));
            }
            if !floor.badge.is_empty() && self.layout_transition.is_none() {
                paint_badge(painter, &floor.badge, rect);
            }
        }
    }

    /// `width` is the thickness of the line, in cell widths.
    pub fn paint_outline(&self, painter: &mut Painter, cell: CellId, width: f32, color: Color) {
        let geometry = &self.geometry;
        let position = self.layout.center(cell);
        let width = (geometry.pitch * width).max(2.0).floor();
        let radius = (geometry.tile_radius(self.theme) + width).into();
        let rect = geometry.tile_rect(position).inset(-width as i32, -width as i32);
        let primitive = Primitive::Outline { shape: geometry.shape, radius, width: width.into(), color };
        self.draw(painter, position, rect, primitive, (1.0, 1.0));
    }

    /// As in CSS, the blur extends equally far inward and outward.
    fn paint_shadow(&self, painter: &mut Painter, transform: &TileTransform) {
        let theme = self.theme;
        let rect = self.geometry.tile_rect(transform.position);
        let to_pixels = |length: f32| (theme.to_tile_widths(length) * rect.width as f32).round() as i32;
        let blur = to_pixels(theme.shadow);
        let [x, y] = theme.shadow_offset.map(to_pixels);
        if (blur, x, y) != (0, 0, 0) {
            let shape = self.geometry.shape;
            let radius = self.geometry.tile_radius(theme);
            let color = theme[ColorRole::Shadow];
            let primitive = match blur {
                0 => Primitive::Fill { shape, radius: radius.into(), fill: color.into() },
                _ => Primitive::Glow { shape, radius: (radius - blur as f32).into(), spread: 2 * blur, color },
            };
            let opacity = transform.opacity * transform.zoom.min(1.0).powi(4);
            self.draw(
                painter,
                transform.position,
                rect.inset(-blur, -blur).translated(x, y),
                primitive,
                (1.0, opacity),
            );
        }
    }

    fn paint_glow(&self, painter: &mut Painter, position: BoardPoint, visual: &TileVisual, opacity: f32) {
        if visual.glow.0 > 0.0 {
            let rect = self.geometry.tile_rect(position);
            let spread = (rect.width as f32 * GLOW_SPREAD) as i32;
            let radius = self.geometry.tile_radius(self.theme).max(MIN_GLOW_RADIUS * rect.width as f32).into();
            let glow =
                Primitive::Glow { shape: self.geometry.shape, radius, spread, color: self.theme[ColorRole::Glow] };
            // The minimum opacity keeps the faintest glow visible.
            let opacity = (0.15 + 0.85 * visual.glow.0) * opacity.powi(3);
            self.draw(painter, position, rect.inset(-spread, -spread), glow, (1.0, opacity));
        }
    }

    /// `rect` is the rectangle of the item at `position` outside a layout transition.
    fn draw(
        &self,
        painter: &mut Painter,
        position: BoardPoint,
        mut rect: Rect,
        primitive: Primitive,
        (mut zoom, opacity): (f32, f32),
    ) {
        if let Some((old_geometry, progress)) = &self.layout_transition {
            let [old_center, new_center] =
                [old_geometry, &self.geometry].map(|geometry| geometry.tile_rect(position).center());
            let [x, y] = [0, 1].map(|axis| ((old_center[axis] - new_center[axis]) * (1.0 - progress)).round() as i32);
            rect = rect.translated(x, y);
            zoom *= progress + (1.0 - progress) * old_geometry.pitch / self.geometry.pitch;
        }
        painter.draw_zoomed(rect, primitive, zoom, opacity * self.opacity);
    }
}

/// The badge straddles the top edge of its cell, so that it hides little of a tile.
fn paint_badge(painter: &mut Painter, text: &str, cell_rect: Rect) {
    let style = TextStyle::new(12.0, ColorRole::Background).bold().centered();
    let height = painter.to_pixels(19.0);
    let width = (painter.measure_text_width(text, style) + height * 2 / 3).min(cell_rect.width * 5 / 4);
    let pill = Rect::new(cell_rect.right() - width, cell_rect.y - height * 2 / 3, width, height);
    painter.fill_rect(pill, 10.0, ColorRole::Title);
    painter.draw_text(pill, text, style);
}
