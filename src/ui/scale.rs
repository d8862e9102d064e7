//! Converts layout units to pixels. One unit is one pixel at the reference window size, and it scales with the window.

use crate::render::Rect;

const REFERENCE_WINDOW_SIZE: [f32; 2] = [540.0, 720.0];
/// Below this zoom, a smaller window shows less content instead of smaller content.
const MIN_ZOOM: f32 = 0.8;
/// The minimum font size in logical pixels.
const MIN_TEXT_SIZE: f32 = 12.0;

/// The size that a view may occupy, in units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AvailableSize {
    pub width: f32,
    pub height: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// The rectangle of the window, in pixels.
    pub bounds: Rect,
    pub pixels_per_unit: f32,
    /// The minimum font size in physical pixels.
    pub min_text_size: f32,
}

impl Scale {
    /// `scale_factor` is the number of physical pixels per logical pixel.
    pub fn new([width, height]: [u32; 2], scale_factor: f32) -> Self {
        let fitting_scale = (width as f32 / REFERENCE_WINDOW_SIZE[0]).min(height as f32 / REFERENCE_WINDOW_SIZE[1]);
        Self {
            bounds: Rect::new(0, 0, width as i32, height as i32),
            pixels_per_unit: fitting_scale.max(MIN_ZOOM * scale_factor),
            min_text_size: MIN_TEXT_SIZE * scale_factor,
        }
    }

    pub fn available_size(self) -> AvailableSize {
        AvailableSize {
            width: self.bounds.width as f32 / self.pixels_per_unit,
            height: self.bounds.height as f32 / self.pixels_per_unit,
        }
    }

    pub fn to_pixels(self, units: f32) -> i32 {
        (units * self.pixels_per_unit).round() as i32
    }
}
