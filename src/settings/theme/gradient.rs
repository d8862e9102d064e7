//! Converts the stops of a CSS gradient to stops that the rasterizer draws identically.
//!
//! CSS interpolates with premultiplied alpha, in any color space, between positions of any value. The rasterizer
//! interpolates only straight sRGB, from 0 to 1.

use ordered_float::OrderedFloat;

use crate::media::{Color, ColorSpace};

/// The number of linear segments that approximate a curve over the whole gradient. Drawing time grows with it.
const SEGMENTS_PER_GRADIENT: f32 = 24.0;
const MIN_SEGMENTS_PER_CURVE: f32 = 4.0;

pub struct ColorStop {
    pub color: Color,
    pub position: Option<f32>,
    /// The position at which this color and the previous one are mixed equally.
    pub hint: Option<f32>,
}

/// `stops` has at least two entries. The result is sorted, and spans exactly 0 to 1.
pub fn flatten_stops(stops: &[ColorStop], space: ColorSpace) -> Vec<(OrderedFloat<f32>, Color)> {
    let positions = resolve_positions(stops);
    let last = stops.len() - 1;
    let mut flattened = Vec::new();
    if positions[0] > 0.0 {
        flattened.extend([0.0, positions[0].min(1.0)].map(|position| (position.into(), stops[0].color)));
    }
    for ([from, to], &[start, end]) in stops.array_windows().zip(positions.array_windows()) {
        let [visible_start, visible_end] = [start, end].map(|position| position.clamp(0.0, 1.0));
        if visible_start == visible_end {
            continue;
        }
        let midpoint = to.hint.map_or(0.5, |hint| ((hint - start) / (end - start)).clamp(0.001, 0.999));
        let [from, to] = [inherit_rgb(from.color, to.color), inherit_rgb(to.color, from.color)];
        let is_premultiplication_neutral = from.0[3] == to.0[3] || from.0[..3] == to.0[..3];
        let segment_count = if space == ColorSpace::Srgb && midpoint == 0.5 && is_premultiplication_neutral {
            1.0
        } else {
            (SEGMENTS_PER_GRADIENT * (visible_end - visible_start)).ceil().max(MIN_SEGMENTS_PER_CURVE)
        };
        for index in 0..=segment_count as u32 {
            let fraction = index as f32 / segment_count;
            let position = visible_start * (1.0 - fraction) + visible_end * fraction;
            let color = match ((position - start) / (end - start)).powf(0.5f32.log(midpoint)) {
                ..=0.0 => from,
                1.0.. => to,
                weight => from.mix(to, weight, space),
            };
            flattened.push((position.into(), color));
        }
    }
    if positions[last] < 1.0 {
        flattened.extend([positions[last].max(0.0), 1.0].map(|position| (position.into(), stops[last].color)));
    }
    flattened.dedup();
    flattened
}

/// Makes the positions non-decreasing, and distributes missing ones evenly between their neighbors.
fn resolve_positions(stops: &[ColorStop]) -> Vec<f32> {
    let mut previous = stops[0].position.unwrap_or(0.0);
    let mut positions = vec![previous];
    for index in 1..stops.len() {
        let next = stops[index..].iter().zip(1..).find_map(|(stop, distance)| Some((stop.position?, distance)));
        let (next, distance) = next.unwrap_or((1.0, stops.len() - index));
        previous =
            if distance == 1 { next.max(previous) } else { previous + (next - previous).max(0.0) / distance as f32 };
        positions.push(previous);
    }
    positions
}

/// A fully transparent color takes the RGB of `neighbor`, so that only alpha changes between the two.
fn inherit_rgb(color: Color, neighbor: Color) -> Color {
    if color.0[3] == 0 { neighbor.with_opacity(0.0) } else { color }
}
