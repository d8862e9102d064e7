//! Rasterizes each kind of [`Primitive`] onto its own pixmap.

use std::collections::HashSet;
use std::sync::Arc;

use tiny_skia::{PathBuilder, Pixmap};
use unicode_segmentation::UnicodeSegmentation;

use super::draw::{
    HEX_ASPECT_RATIO, build_path, compute_signed_distance, create_fill_paint, create_solid_paint, draw_image_contained,
    draw_image_cropped, fill_path, fill_ring, stroke_path,
};
use super::{FontRole, Fonts, Primitive, Rect, TextAlign, TextRun, TileVisual};
use crate::common::text;
use crate::engine::Shape;
use crate::media::{Bitmap, Color, Image};

/// The font size of a tile's label as a fraction of the tile width, for up to 2, 3, 4 and more characters.
const LABEL_SIZES: [f32; 4] = [0.515, 0.42, 0.33, 0.28];

/// Text on a tile is truncated to this many characters, because more would be too small to read.
const MAX_LABEL_LENGTH: usize = 40;
const MAX_UNWRAPPED_CAPTION_LENGTH: usize = 13;
const MAX_UNWRAPPED_LABEL_LENGTH: usize = 6;

/// Returns `None` if `width` or `height` is zero, or if an image primitive is not decoded yet.
pub fn rasterize(primitive: &Primitive, width: i32, height: i32, fonts: &mut Fonts) -> Option<Pixmap> {
    let mut pixmap = Pixmap::new(width as u32, height as u32)?;
    let bounds = Rect::new(0, 0, width, height);
    match primitive {
        Primitive::Fill { shape, radius, fill } => {
            fill_path(&mut pixmap, build_path(*shape, [bounds], 0.0, radius.0), &create_fill_paint(fill, bounds))
        }
        Primitive::Image { image, radius } => {
            let outline = build_path(Shape::Square, [bounds], 0.0, radius.0);
            draw_image_cropped(&mut pixmap, &image.bitmap()?, bounds, outline)?
        }
        Primitive::Outline { shape, radius, width, color } => {
            let path = build_path(*shape, [bounds], width.0 / 2.0, radius.0 - width.0 / 2.0);
            stroke_path(&mut pixmap, path, width.0, *color);
        }
        Primitive::Glow { shape, radius, spread, color } => {
            draw_glow(&mut pixmap, *shape, radius.0, bounds.inset(*spread, *spread), *color)
        }
        Primitive::Text(text_run) => fonts.draw_text(&mut pixmap, text_run, bounds),
        Primitive::Tile { visual, shape, radius } => draw_tile(&mut pixmap, visual, *shape, radius.0, fonts),
        Primitive::Board { cells, shape, gap, radius, cell_radius, fill, cell_fill } => {
            let background = build_path(*shape, get_board_background_rects(cells, *shape, *gap, bounds), 0.0, radius.0);
            fill_path(&mut pixmap, background, &create_fill_paint(fill, bounds));
            // A gradient spans one cell, so each cell needs its own path. A solid color fills all cells in one pass.
            for cells in cells.chunks(if cell_fill.gradient.is_some() { 1 } else { cells.len() }) {
                let path = build_path(*shape, cells.iter().copied(), 0.0, cell_radius.0);
                fill_path(&mut pixmap, path, &create_fill_paint(cell_fill, cells[0]));
            }
        }
        Primitive::Polyline { points, width, color } => {
            let mut path = PathBuilder::new();
            for &[x, y] in points.iter() {
                if path.is_empty() { path.move_to(x as f32, y as f32) } else { path.line_to(x as f32, y as f32) }
            }
            stroke_path(&mut pixmap, path.finish(), width.0, *color);
        }
    }
    Some(pixmap)
}

/// Returns rectangles whose union is the board's background: each cell, expanded by `gap` on all sides.
fn get_board_background_rects(cells: &[Rect], shape: Shape, gap: i32, bounds: Rect) -> Vec<Rect> {
    let vertical_gap = (gap as f32 * if shape == Shape::Hex { HEX_ASPECT_RATIO } else { 1.0 }).round() as i32;
    let expand = |cell: Rect| cell.inset(-gap, -vertical_gap);
    let pitch = cells[0].width + gap;
    if shape == Shape::Hex {
        return cells.iter().copied().map(expand).collect();
    }
    if cells.len() as i64 * i64::from(pitch).pow(2) == Rect::new(0, 0, bounds.width - gap, bounds.height - gap).area() {
        return vec![bounds];
    }
    // Adjacent cells are joined, because their rounded corners would otherwise notch every straight edge.
    let cell_set: HashSet<_> = cells.iter().collect();
    let join = |cell: Rect, [x, y]: [i32; 2]| {
        let block = [[x, 0], [0, y], [x, y]].map(|[x, y]| cell.translated(x * pitch, y * pitch));
        block.iter().all(|other| cell_set.contains(other)).then(|| expand(cell.union(block[2])))
    };
    cells.iter().flat_map(|&cell| [[0, 0], [1, 0], [0, 1], [1, 1]].map(|offset| join(cell, offset))).flatten().collect()
}

/// tiny-skia has no blur filter, so the alpha is a smoothstep of the distance from the shape that fills `shape_rect`.
fn draw_glow(pixmap: &mut Pixmap, shape: Shape, radius: f32, shape_rect: Rect, color: Color) {
    let width = pixmap.width() as usize;
    let spread = shape_rect.x.max(1) as f32;
    let [r, g, b, a] = color.0;
    for (index, pixel) in pixmap.pixels_mut().iter_mut().enumerate() {
        let point = [(index % width) as f32 + 0.5, (index / width) as f32 + 0.5];
        let proximity = (1.0 - compute_signed_distance(shape, shape_rect, radius, point) / spread).clamp(0.0, 1.0);
        let alpha = f32::from(a) * proximity * proximity * (3.0 - 2.0 * proximity);
        *pixel = tiny_skia::ColorU8::from_rgba(r, g, b, alpha as u8).premultiply();
    }
}

fn draw_tile(pixmap: &mut Pixmap, visual: &TileVisual, shape: Shape, radius: f32, fonts: &mut Fonts) {
    let text_color = visual.text_color;
    let bitmap = visual.image.as_ref().and_then(Image::bitmap);
    let may_be_cropped = visual.image.as_ref().is_some_and(Image::may_be_cropped);
    let photo = bitmap.as_ref().filter(|bitmap| bitmap.is_opaque && may_be_cropped);
    let surface = draw_tile_background(pixmap, visual, photo, shape, radius);

    let tile_width = surface.width as f32;
    let to_pixels = |fraction: f32| (tile_width * fraction).round() as i32;
    // A hexagonal or nearly circular tile has less space near its corners.
    let is_round = shape == Shape::Hex || radius > tile_width / 4.0;
    let border_width = to_pixels(visual.decoration.border_width.0);
    let interior = surface.inset(border_width, border_width);
    let body_width = to_pixels(if is_round { 0.8 } else { 0.85 });
    let body_height = to_pixels(if is_round { 0.8 } else { 0.9 });
    let mut body = surface.centered(body_width.min(interior.width * 9 / 10), body_height.min(interior.height));
    let badge_corner = [body.right() + to_pixels(if is_round { -0.02 } else { 0.03 }), body.y];
    let top_row = Rect { height: to_pixels(0.22), ..body };
    let uses_top_row = !visual.badge.is_empty() || !visual.corner_label.is_empty();
    if uses_top_row && visual.image.is_none() {
        body = Rect { y: body.y + to_pixels(0.14), height: body.height - to_pixels(0.14), ..body };
    }
    if visual.ring_color.is_some() && visual.bar_fraction.is_some() {
        body = body.inset(to_pixels(0.03), to_pixels(0.04));
    }
    let bar_rect = body.split_off_bottom(if visual.bar_fraction.is_some() { to_pixels(0.12) } else { 0 });
    let wraps = visual.caption.chars().count() > MAX_UNWRAPPED_CAPTION_LENGTH && visual.caption.contains(' ');
    let caption_height = if visual.caption.is_empty() { 0 } else { to_pixels(if wraps { 0.38 } else { 0.24 }) };
    let caption_rect = body.split_off_bottom(caption_height);
    if let Some(bitmap) = bitmap.as_ref().filter(|_| photo.is_none()) {
        let fills_tile = !is_round && visual.caption.is_empty();
        let corner_inset = radius as i32 / 3;
        draw_image_contained(
            pixmap,
            bitmap,
            if fills_tile { interior.inset(corner_inset, corner_inset) } else { body },
        );
    }

    let margin = if is_round { to_pixels(0.08) } else { 0 };
    let mut label = build_main_label(visual, tile_width);
    let backing_color =
        visual.fill.color.over(text_color.pick_text_color(Color::BLACK, Color::WHITE)).with_opacity(0.88);
    if !visual.caption.is_empty() {
        label.size *= 0.88;
        body = body.translated(0, to_pixels(0.04));
        let size = tile_width * if wraps { 0.14 } else { 0.16 };
        let caption = TextRun { wraps, ..build_text_run(&visual.caption, size, text_color) };
        if photo.is_some() {
            draw_text_backing(pixmap, fonts, &caption, caption_rect.inset(margin, 0), backing_color);
        }
        draw_text(pixmap, fonts, &caption, caption_rect.inset(margin, 0));
    }
    if photo.is_some() && !visual.label.is_empty() {
        label = build_text_run(&visual.label, tile_width * 0.22, text_color);
        body = body.split_off_bottom(to_pixels(0.3)).inset(margin, 0);
        draw_text_backing(pixmap, fonts, &label, body, backing_color);
    }
    draw_text(pixmap, fonts, &label, body);
    if !visual.corner_label.is_empty() {
        let corner_label = build_text_run(&visual.corner_label, tile_width * 0.16, text_color);
        let width = (fonts.measure_text(&corner_label, 0)[0] as i32 + top_row.height * 2 / 3).min(top_row.width);
        let is_centered = is_round && visual.badge.is_empty();
        let rect = if is_centered { top_row.centered(width, top_row.height) } else { Rect { width, ..top_row } };
        let rect = rect.translated(if is_round { 0 } else { -to_pixels(0.02) }, 0);
        if bitmap.is_some() {
            draw_pill(pixmap, rect, backing_color);
        }
        draw_text(pixmap, fonts, &corner_label, rect);
    }
    if let Some(fraction) = visual.bar_fraction {
        let track = bar_rect.centered(bar_rect.width - 2 * margin - to_pixels(0.05), to_pixels(0.07).max(2));
        draw_pill(pixmap, track, text_color.with_opacity(0.25));
        draw_pill(pixmap, Rect { width: (track.width as f32 * fraction.0).round() as i32, ..track }, text_color);
    }
    if let Some(color) = visual.ring_color {
        // The inner line has the text color, so the ring is visible even if it has the color of the tile.
        let width = (tile_width * 0.06).max(2.0);
        stroke_path(pixmap, build_path(shape, [surface], width * 1.15, radius - width), width * 0.4, text_color);
        stroke_path(pixmap, build_path(shape, [surface], width / 2.0, radius - width / 2.0), width, color);
    }
    if !visual.badge.is_empty() {
        draw_badge(pixmap, fonts, visual, badge_corner, tile_width);
    }
}

/// Returns the top surface of the tile, which is the whole pixmap minus the edge of a raised tile.
fn draw_tile_background(
    pixmap: &mut Pixmap,
    visual: &TileVisual,
    photo: Option<&Arc<Bitmap>>,
    shape: Shape,
    radius: f32,
) -> Rect {
    let bounds = Rect::new(0, 0, pixmap.width() as i32, pixmap.height() as i32);
    let decoration = &visual.decoration;
    let tile_width = bounds.width as f32;
    let build_outline = |rect: Rect, inset: f32| build_path(shape, [rect], inset, radius - inset);
    let surface = Rect { height: bounds.height - (tile_width * decoration.edge_height.0).round() as i32, ..bounds };
    if surface != bounds {
        fill_path(pixmap, build_outline(bounds, 0.0), &create_solid_paint(visual.fill.color));
        fill_path(pixmap, build_outline(bounds, 0.0), &create_solid_paint(decoration.edge_color));
    }
    fill_path(pixmap, build_outline(surface, 0.0), &create_fill_paint(&visual.fill, surface));
    if let Some(photo) = photo {
        draw_image_cropped(pixmap, photo, surface, build_outline(surface, 0.0));
    }
    if decoration.shine.color.0[3] > 0 {
        fill_path(pixmap, build_outline(surface, 0.0), &create_fill_paint(&decoration.shine, surface));
    }
    if decoration.border_width.0 > 0.0 {
        // The border is a filled ring, because a stroke would round the corners of a square tile.
        let width = (tile_width * decoration.border_width.0).round().max(1.0);
        fill_ring(pixmap, build_outline(surface, 0.0), build_outline(surface, width), decoration.border_color);
    }
    surface
}

/// A long label of several words wraps, because it would be too small to read on one line.
fn build_main_label(visual: &TileVisual, tile_width: f32) -> TextRun {
    let length = visual.label.graphemes(true).count();
    let label = build_text_run(&visual.label, tile_width * LABEL_SIZES[length.clamp(2, 5) - 2], visual.text_color);
    if length <= MAX_UNWRAPPED_LABEL_LENGTH || !visual.label.trim().contains(' ') {
        return label;
    }
    let max_word_length = visual.label.split(' ').map(|word| word.chars().count()).max().unwrap_or(1);
    TextRun { wraps: true, size: label.size.min((1.2 * tile_width / max_word_length as f32).into()), ..label }
}

/// Fills a rounded rectangle behind `text_run`, so that the text is readable on a photo.
fn draw_text_backing(pixmap: &mut Pixmap, fonts: &mut Fonts, text_run: &TextRun, text_rect: Rect, color: Color) {
    let font_size = text_run.size.0;
    let width = (fonts.measure_text(text_run, text_rect.width)[0] + font_size) as i32;
    let backing = text_rect.centered(width.min(text_rect.width + font_size as i32 / 2), text_rect.height);
    fill_path(pixmap, build_path(Shape::Square, [backing], 0.0, 0.7 * font_size), &create_solid_paint(color));
}

fn draw_badge(pixmap: &mut Pixmap, fonts: &mut Fonts, visual: &TileVisual, [right, top]: [i32; 2], tile_width: f32) {
    let text_color = visual.text_color.pick_text_color(Color([30, 28, 26, 255]), Color::WHITE);
    let text_run = build_text_run(&visual.badge, tile_width * 0.17, text_color);
    let height = (tile_width * 0.24).round() as i32;
    let text_width = fonts.measure_text(&text_run, 0)[0] as i32;
    let width = (text_width + height * 2 / 3).min((tile_width * 0.85) as i32).max(height);
    let rect = Rect::new(right - width, top, width, height);
    draw_pill(pixmap, rect, visual.text_color);
    draw_text(pixmap, fonts, &text_run, rect.inset(height / 6, 0));
}

fn draw_pill(pixmap: &mut Pixmap, rect: Rect, color: Color) {
    fill_path(pixmap, build_path(Shape::Square, [rect], 0.0, rect.height as f32), &create_solid_paint(color));
}

fn build_text_run(text: &str, size: f32, color: Color) -> TextRun {
    TextRun {
        text: text::truncate(text, MAX_LABEL_LENGTH).into(),
        size: size.into(),
        min_size: 1.0.into(),
        font_role: FontRole::Tile,
        color,
        align: TextAlign::Center,
        wraps: false,
    }
}

fn draw_text(pixmap: &mut Pixmap, fonts: &mut Fonts, text_run: &TextRun, rect: Rect) {
    if !text_run.text.is_empty() && !rect.is_empty() {
        fonts.draw_text(pixmap, text_run, rect);
    }
}
