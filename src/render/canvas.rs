//! The frame buffer, and the compositing of sprites onto it.

use std::ops::Range;

use tiny_skia::Pixmap;

use super::Rect;
use crate::common::{Error, Result};
use crate::media::Color;

/// A frame of opaque RGBA pixels in row-major order.
#[derive(Clone, Default, PartialEq)]
pub struct Canvas {
    pub bounds: Rect,
    pixels: Vec<[u8; 4]>,
}

/// A rasterized primitive.
pub struct Sprite {
    pub pixmap: Pixmap,
    /// The first run of opaque pixels in each row. Copying these is faster than blending them.
    opaque_ranges: Vec<Range<usize>>,
}

impl Sprite {
    pub fn new(pixmap: Pixmap) -> Self {
        let pixels: &[[u8; 4]] = bytemuck::cast_slice(pixmap.data());
        let opaque_ranges = pixels.chunks(pixmap.width() as usize).map(|row| {
            let start = row.iter().position(|pixel| pixel[3] == 255).unwrap_or(0);
            start..start + row[start..].iter().take_while(|pixel| pixel[3] == 255).count()
        });
        Self { opaque_ranges: opaque_ranges.collect(), pixmap }
    }
}

impl Canvas {
    pub fn new(bounds: Rect) -> Self {
        Self { bounds, pixels: vec![[0; 4]; bounds.area() as usize] }
    }

    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// Returns the index range in [`Self::pixels`] of each row of `rect`.
    pub fn row_ranges(&self, rect: Rect) -> impl Iterator<Item = Range<usize>> + use<> {
        let stride = self.bounds.width as usize;
        (rect.y..rect.bottom())
            .map(move |y| y as usize * stride + rect.x as usize)
            .map(move |start| start..start + rect.width as usize)
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, self.bounds.width as u32, self.bounds.height as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let result = encoder.write_header().and_then(|mut writer| writer.write_image_data(self.pixels.as_flattened()));
        result.map(|()| png).map_err(Error::new)
    }

    pub(super) fn clear(&mut self, rect: Rect, color: Color) {
        let [r, g, b, _] = color.0;
        self.row_ranges(rect).for_each(|row| self.pixels[row].fill([r, g, b, 255]));
    }

    /// Composites the part of `sprite` inside `clip`. `clip` must lie within both `sprite_rect` and the canvas.
    pub(super) fn blit(&mut self, sprite: &Sprite, sprite_rect: Rect, clip: Rect, opacity: u8) {
        let source: &[[u8; 4]] = bytemuck::cast_slice(sprite.pixmap.data());
        let left = (clip.x - sprite_rect.x) as usize;
        for (row, y) in self.row_ranges(clip).zip((clip.y - sprite_rect.y) as usize..) {
            let target = &mut self.pixels[row];
            let source = &source[y * sprite.pixmap.width() as usize + left..][..target.len()];
            let opaque = if opacity == 255 { sprite.opaque_ranges[y].clone() } else { 0..0 };
            let [start, end] = [opaque.start, opaque.end].map(|x| x.saturating_sub(left).min(source.len()));
            target[start..end].copy_from_slice(&source[start..end]);
            for translucent in [0..start, end..source.len()] {
                let pairs = target[translucent.clone()].iter_mut().zip(&source[translucent]);
                pairs.for_each(|(target, source)| *target = blend_pixel(*source, opacity, *target));
            }
        }
    }
}

/// Composites the premultiplied `source`, scaled by `opacity`, over `target`.
#[inline]
pub fn blend_pixel(source: [u8; 4], opacity: u8, target: [u8; 4]) -> [u8; 4] {
    let source = scale_channels(u32::from_le_bytes(source), opacity.into());
    source.wrapping_add(scale_channels(u32::from_le_bytes(target), 255 - (source >> 24))).to_le_bytes()
}

/// Multiplies each channel of `pixel` by `factor` / 255 with rounding. One multiplication handles two channels.
#[inline]
fn scale_channels(pixel: u32, factor: u32) -> u32 {
    const EVEN_BYTES: u32 = 0x00ff_00ff;
    let scale_even_bytes = |bytes: u32| {
        let product = (bytes & EVEN_BYTES).wrapping_mul(factor).wrapping_add(0x0080_0080);
        (product.wrapping_add((product >> 8) & EVEN_BYTES) >> 8) & EVEN_BYTES
    };
    scale_even_bytes(pixel) | (scale_even_bytes(pixel >> 8) << 8)
}
