//! Paths for tile shapes, and drawing of fills, strokes and images onto a pixmap.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_3};
use std::sync::Arc;

use tiny_skia::{
    FillRule, FilterQuality, GradientStop, LineCap, LineJoin, LinearGradient, Paint, Path, PathBuilder, Pattern,
    Pixmap, Point, SpreadMode, Stroke, Transform,
};

use super::Rect;
use super::scene::Pixels;
use crate::engine::Shape;
use crate::media::{Bitmap, Color, Fill};

/// The height of a regular hexagon divided by its width.
pub const HEX_ASPECT_RATIO: f32 = 1.154_700_5;
/// Bicubic filtering of more pixels than this would delay the frame noticeably.
const MAX_BICUBIC_AREA: i64 = 256 * 256;

/// Returns one path with a rounded `shape` in each of `rects`, or `None` if all of them are empty.
pub fn build_path(shape: Shape, rects: impl IntoIterator<Item = Rect>, inset: f32, radius: f32) -> Option<Path> {
    let mut path = PathBuilder::new();
    rects.into_iter().filter(|rect| !rect.is_empty()).for_each(|rect| add_shape(&mut path, shape, rect, inset, radius));
    path.finish()
}

fn add_shape(path: &mut PathBuilder, shape: Shape, rect: Rect, inset: f32, radius: f32) {
    let [x, y] = rect.center();
    let half_width = rect.width as f32 / 2.0 - inset;
    let half_height = rect.height as f32 / 2.0 - inset;
    let (corners, exterior_angle): (&[[f32; 2]], f32) = match shape {
        Shape::Square => (&[[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]], FRAC_PI_2),
        Shape::Hex => (&[[0.0, -1.0], [1.0, -0.5], [1.0, 0.5], [0.0, 1.0], [-1.0, 0.5], [-1.0, -0.5]], FRAC_PI_3),
    };
    let get_corner = |index: usize| {
        let [dx, dy] = corners[index % corners.len()];
        Point::from_xy(x + dx * half_width, y + dy * half_height)
    };
    // A cubic Bézier curve approximates each arc. Both distances are measured from the corner along its sides.
    let tangent_distance = radius.min(half_width.min(half_height)).max(0.0) * (exterior_angle / 2.0).tan();
    let handle_fraction = 4.0 / 3.0 * (exterior_angle / 4.0).tan() / (exterior_angle / 2.0).tan();
    let control_distance = tangent_distance * (1.0 - handle_fraction);
    for index in 0..corners.len() {
        let [previous, corner, next] = [index, index + 1, index + 2].map(get_corner);
        let move_toward = |other: Point, distance: f32| {
            let fraction = distance / corner.distance(other).max(f32::EPSILON);
            Point::from_xy(corner.x + (other.x - corner.x) * fraction, corner.y + (other.y - corner.y) * fraction)
        };
        let [start, end] = [previous, next].map(|other| move_toward(other, tangent_distance));
        let [first_control, second_control] = [previous, next].map(|other| move_toward(other, control_distance));
        if index == 0 {
            path.move_to(start.x, start.y)
        } else {
            path.line_to(start.x, start.y)
        }
        path.cubic_to(first_control.x, first_control.y, second_control.x, second_control.y, end.x, end.y);
    }
    path.close();
}

/// Returns the distance from `point` to the outline of the rounded `shape` that fills `rect`. It is negative inside.
pub fn compute_signed_distance(shape: Shape, rect: Rect, radius: f32, point: [f32; 2]) -> f32 {
    let [x, y] = rect.center();
    let dx = (point[0] - x).abs();
    let dy = (point[1] - y).abs();
    let half_width = rect.width as f32 / 2.0;
    let radius = radius.clamp(0.0, half_width);
    // Each arm measures the distance to the shape inset by `radius`, and then subtracts `radius`.
    match shape {
        Shape::Hex => {
            let (sin, cos) = FRAC_PI_3.sin_cos();
            let slanted = dx * cos + dy * sin;
            // These coordinates are relative to the nearest side.
            let (normal, tangent) = if dx > slanted { (dx, dy) } else { (slanted, (dy * cos - dx * sin).abs()) };
            let normal = normal - half_width + radius;
            let past_end = tangent - (half_width - radius) * HEX_ASPECT_RATIO / 2.0;
            if normal > 0.0 { normal.hypot(past_end.max(0.0)) - radius } else { normal - radius }
        }
        Shape::Square => {
            let dx = dx - half_width + radius;
            let dy = dy - rect.height as f32 / 2.0 + radius;
            dx.max(0.0).hypot(dy.max(0.0)) + dx.max(dy).min(0.0) - radius
        }
    }
}

pub fn create_solid_paint(color: Color) -> Paint<'static> {
    let mut paint = Paint::default();
    let [r, g, b, a] = color.0;
    paint.set_color_rgba8(r, g, b, a);
    paint
}

/// If `fill` is a gradient, it spans `area`.
pub fn create_fill_paint(fill: &Fill, area: Rect) -> Paint<'static> {
    let Some(gradient) = &fill.gradient else { return create_solid_paint(fill.color) };
    let [x, y] = area.center();
    let [start, end] = gradient
        .compute_endpoints(area.width as f32, area.height as f32)
        .map(|[dx, dy]| Point::from_xy(x + dx, y + dy));
    let convert_stop = |&(offset, Color([r, g, b, a])): &(Pixels, Color)| {
        GradientStop::new(offset.0, tiny_skia::Color::from_rgba8(r, g, b, a))
    };
    let stops = gradient.stops.iter().map(convert_stop).collect();
    match LinearGradient::new(start, end, stops, SpreadMode::Pad, Transform::identity()) {
        Some(shader) => Paint { shader, ..Paint::default() },
        None => create_solid_paint(fill.color),
    }
}

pub fn fill_path(pixmap: &mut Pixmap, path: Option<Path>, paint: &Paint) {
    if let Some(path) = path {
        pixmap.fill_path(&path, paint, FillRule::Winding, Transform::identity(), None);
    }
}

/// Fills the area between `outer` and `inner`.
pub fn fill_ring(pixmap: &mut Pixmap, outer: Option<Path>, inner: Option<Path>, color: Color) {
    let mut ring = PathBuilder::new();
    outer.iter().chain(&inner).for_each(|path| ring.push_path(path));
    if let Some(ring) = ring.finish() {
        pixmap.fill_path(&ring, &create_solid_paint(color), FillRule::EvenOdd, Transform::identity(), None);
    }
}

pub fn stroke_path(pixmap: &mut Pixmap, path: Option<Path>, width: f32, color: Color) {
    let stroke = Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
    if let Some(path) = path {
        pixmap.stroke_path(&path, &create_solid_paint(color), &stroke, Transform::identity(), None);
    }
}

/// Scales `bitmap` to fit inside `bounds` and keeps its aspect ratio, like CSS `object-fit: contain`.
pub fn draw_image_contained(pixmap: &mut Pixmap, bitmap: &Arc<Bitmap>, bounds: Rect) -> Option<()> {
    let [width, height] = [bitmap.pixmap.width(), bitmap.pixmap.height()].map(|length| length as f32);
    let scale = (bounds.width as f32 / width).min(bounds.height as f32 / height);
    let target = bounds.centered((width * scale).round() as i32, (height * scale).round() as i32);
    let area = tiny_skia::Rect::from_xywh(target.x as f32, target.y as f32, target.width as f32, target.height as f32)?;
    let downscaled = bitmap.downscale([target.width as u32, target.height as u32]);
    let paint = create_image_paint(&downscaled.pixmap, area, select_filter_quality(bitmap, scale));
    fill_path(pixmap, Some(PathBuilder::from_rect(area)), &paint);
    Some(())
}

/// Scales `bitmap` to cover `bounds`, like CSS `object-fit: cover`, and clips it to `outline`.
pub fn draw_image_cropped(
    pixmap: &mut Pixmap,
    bitmap: &Arc<Bitmap>,
    bounds: Rect,
    outline: Option<Path>,
) -> Option<()> {
    let bitmap = bitmap.downscale([bounds.width as u32, bounds.height as u32]);
    let [width, height] = [bitmap.pixmap.width(), bitmap.pixmap.height()].map(|length| length as f32);
    let scale = (bounds.width as f32 / width).max(bounds.height as f32 / height);
    let [x, y] = bounds.center();
    let width = width * scale;
    let height = height * scale;
    let area = tiny_skia::Rect::from_xywh(x - width / 2.0, y - height / 2.0, width, height)?;
    let quality = match select_filter_quality(&bitmap, scale) {
        FilterQuality::Bicubic if bounds.area() > MAX_BICUBIC_AREA => FilterQuality::Bilinear,
        quality => quality,
    };
    fill_path(pixmap, outline, &create_image_paint(&bitmap.pixmap, area, quality));
    Some(())
}

/// An image that is enlarged three times or more is probably pixel art, which must not be smoothed.
fn select_filter_quality(bitmap: &Bitmap, scale: f32) -> FilterQuality {
    if scale >= 3.0 && bitmap.is_full_resolution() { FilterQuality::Nearest } else { FilterQuality::Bicubic }
}

fn create_image_paint(image: &Pixmap, area: tiny_skia::Rect, quality: FilterQuality) -> Paint<'_> {
    let x_scale = area.width() / image.width() as f32;
    let y_scale = area.height() / image.height() as f32;
    let transform = Transform::from_row(x_scale, 0.0, 0.0, y_scale, area.x(), area.y());
    Paint { shader: Pattern::new(image.as_ref(), SpreadMode::Pad, quality, 1.0, transform), ..Paint::default() }
}
