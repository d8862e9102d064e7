use std::sync::Arc;

use ordered_float::OrderedFloat;

use super::{Color, ColorSpace};

/// A solid color or a gradient.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fill {
    /// The solid color, or the mean color of `gradient` for callers that need a single color.
    pub color: Color,
    pub gradient: Option<Arc<Gradient>>,
}

impl Fill {
    /// `stops` must not be empty; see [`Gradient::stops`].
    pub fn from_gradient(direction: GradientDirection, stops: Vec<(OrderedFloat<f32>, Color)>) -> Self {
        let mut mean_color = stops[0].1;
        let mut total_length = 0.0;
        for [(start, from), (end, to)] in stops.array_windows().filter(|[(start, _), (end, _)]| start < end) {
            let length = end.0 - start.0;
            total_length += length;
            mean_color = mean_color.mix(from.mix(*to, 0.5, ColorSpace::Srgb), length / total_length, ColorSpace::Srgb);
        }
        Self { color: mean_color, gradient: Some(Arc::new(Gradient { direction, stops })) }
    }

    /// Returns the color of each gradient stop, or the solid color alone.
    pub fn stop_colors(&self) -> Vec<Color> {
        match &self.gradient {
            Some(gradient) => gradient.stops.iter().map(|(_, color)| *color).collect(),
            None => vec![self.color],
        }
    }
}

impl From<Color> for Fill {
    fn from(color: Color) -> Self {
        Self { color, gradient: None }
    }
}

/// A CSS `linear-gradient`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Gradient {
    pub direction: GradientDirection,
    /// The stops, sorted by position from 0 to 1. Colors between them are interpolated in sRGB with straight alpha.
    pub stops: Vec<(OrderedFloat<f32>, Color)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GradientDirection {
    /// An angle in degrees, clockwise from up.
    Angle(OrderedFloat<f32>),
    /// A side or a corner as `[x, y]`. Each is -1, 0 or 1, and y points down.
    Towards([i8; 2]),
}

impl Gradient {
    /// Returns the start and the end of the gradient line in a `width` by `height` box, relative to the box's center.
    /// As in CSS, the line is long enough for the corners to get the first and the last color.
    pub fn compute_endpoints(&self, width: f32, height: f32) -> [[f32; 2]; 2] {
        let [x, y] = match self.direction {
            GradientDirection::Angle(degrees) => [degrees.to_radians().sin(), -degrees.to_radians().cos()],
            GradientDirection::Towards([x, y]) => [f32::from(x) * height, f32::from(y) * width],
        };
        let scale = (width * x.abs() + height * y.abs()) / (2.0 * (x * x + y * y));
        [[-x * scale, -y * scale], [x * scale, y * scale]]
    }
}
