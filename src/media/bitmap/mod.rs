//! Decodes a PNG, JPEG, WebP or GIF file to upright sRGB pixels, downscaled by powers of two for a target size.

mod color_profile;
mod decode;

use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use image::{DynamicImage, ImageReader};
use ordered_float::OrderedFloat;
use tiny_skia::{ColorU8, IntSize, Pixmap};

use super::Color;
use crate::bail;
use crate::common::{Error, Result};

/// The maximum ratio of a bitmap's area to that of its target size. It bounds memory for extreme aspect ratios.
const MAX_AREA_RATIO: u64 = 16;
/// The number of rows and of columns that [`Bitmap::get_luminance_extremes`] samples.
const SAMPLE_GRID_SIZE: u32 = 48;

#[derive(Debug)]
pub struct Bitmap {
    pub pixmap: Pixmap,
    pub is_opaque: bool,
    /// The size that the bitmap was downscaled for, or `None` at full resolution.
    target_size: Option<[u32; 2]>,
    luminance_extremes: OnceLock<[Color; 2]>,
}

impl Bitmap {
    pub(super) fn decode(file: impl BufRead + Seek, target_size: [u32; 2]) -> Result<Arc<Self>> {
        let (mut image, metadata) = decode::decode_image(create_reader(file)?)?;
        // Rotation is slow, so the image is first downscaled to a size that suffices in both orientations.
        let square_size = [target_size[0].max(target_size[1]); 2];
        let full_size = [image.width(), image.height()];
        let mut pixmap = match image {
            // Converting a full-size photo to RGBA would take longer than decoding it.
            DynamicImage::ImageRgb8(photo) if can_halve(full_size, square_size) => halve_pixels::<3>(&photo, full_size),
            image => to_premultiplied_pixmap(image),
        };
        while can_halve(get_dimensions(&pixmap), square_size) {
            pixmap = halve_pixmap(&pixmap);
        }
        let is_downscaled = get_dimensions(&pixmap) != full_size;
        let rgba = image::RgbaImage::from_raw(pixmap.width(), pixmap.height(), pixmap.take());
        image = rgba.expect("a pixmap is RGBA").into();
        image.apply_orientation(metadata.get_orientation());
        let pixmap = create_pixmap(image.width(), image.height(), image.into_bytes());
        let is_opaque = pixmap.pixels().iter().all(|pixel| pixel.is_opaque());
        let mut bitmap = Self::new(pixmap, is_opaque, is_downscaled.then_some(target_size)).downscale(target_size);
        // Color conversion runs last, because its cost is proportional to the pixel count.
        let pixmap = &mut Arc::get_mut(&mut bitmap).expect("`bitmap` is not shared yet").pixmap;
        color_profile::convert_to_srgb(pixmap, &metadata);
        Ok(bitmap)
    }

    fn new(pixmap: Pixmap, is_opaque: bool, target_size: Option<[u32; 2]>) -> Arc<Self> {
        Arc::new(Self { pixmap, is_opaque, target_size, luminance_extremes: OnceLock::new() })
    }

    /// Halves the bitmap as long as the result covers `target_size`. Like a mipmap level, the result draws without
    /// aliasing, and is much cheaper to compute than a wide filter.
    pub fn downscale(self: &Arc<Self>, target_size: [u32; 2]) -> Arc<Self> {
        let mut bitmap = self.clone();
        while can_halve(get_dimensions(&bitmap.pixmap), target_size) {
            bitmap = Self::new(halve_pixmap(&bitmap.pixmap), self.is_opaque, Some(target_size));
        }
        bitmap
    }

    /// Returns the darkest and the lightest color. The extreme 2% of pixels at each end, such as stars, are ignored.
    pub fn get_luminance_extremes(&self) -> [Color; 2] {
        *self.luminance_extremes.get_or_init(|| {
            let [width, height] = get_dimensions(&self.pixmap).map(u64::from);
            let to_coordinate =
                |index: u32, length: u64| (u64::from(index) * length / u64::from(SAMPLE_GRID_SIZE)) as u32;
            let mut samples: Vec<_> = (0..SAMPLE_GRID_SIZE.pow(2))
                .filter_map(|index| {
                    self.pixmap.pixel(
                        to_coordinate(index % SAMPLE_GRID_SIZE, width),
                        to_coordinate(index / SAMPLE_GRID_SIZE, height),
                    )
                })
                .map(|pixel| pixel.demultiply())
                .map(|color| Color([color.red(), color.green(), color.blue(), color.alpha()]))
                .collect();
            // Transparent pixels sort towards the opposite end, because they do not change the background.
            [Color::WHITE, Color::BLACK].map(|opposite| {
                samples.sort_by_cached_key(|color| OrderedFloat(color.over(opposite).contrast_ratio(opposite)));
                samples[samples.len() * 98 / 100]
            })
        })
    }

    pub fn is_full_resolution(&self) -> bool {
        self.target_size.is_none()
    }

    /// Returns false if decoding the file again for `[width, height]` could give more detail.
    pub(super) fn is_sufficient_for(&self, [width, height]: [u32; 2]) -> bool {
        let covers = |size: [u32; 2]| size[0] >= width && size[1] >= height;
        covers(get_dimensions(&self.pixmap)) || self.target_size.is_none_or(covers)
    }
}

pub fn open_file(path: &Path) -> Result<BufReader<File>> {
    File::open(path).map(BufReader::new).map_err(Error::new)
}

/// Detects the format from the contents of `file`, because extensions are often wrong.
pub fn create_reader<R: BufRead + Seek>(file: R) -> Result<ImageReader<R>> {
    let reader = ImageReader::new(file).with_guessed_format().map_err(Error::new)?;
    if !reader.format().is_some_and(|format| format.reading_enabled()) {
        bail!("the file is not a PNG, JPEG, WebP or GIF image");
    }
    Ok(reader)
}

pub fn count_pixels(file: impl BufRead + Seek) -> Result<usize> {
    decode::read_pixel_count(create_reader(file)?)
}

fn to_premultiplied_pixmap(image: DynamicImage) -> Pixmap {
    let width = image.width();
    let height = image.height();
    let has_alpha = image.has_alpha();
    let mut bytes = image.into_rgba8().into_raw();
    if has_alpha {
        for pixel in bytes.as_chunks_mut().0 {
            let [red, green, blue, alpha] = *pixel;
            *pixel = bytemuck::cast(ColorU8::from_rgba(red, green, blue, alpha).premultiply());
        }
    }
    create_pixmap(width, height, bytes)
}

fn create_pixmap(width: u32, height: u32, bytes: Vec<u8>) -> Pixmap {
    let pixmap = IntSize::from_wh(width, height).and_then(|size| Pixmap::from_vec(bytes, size));
    pixmap.expect("the decoder checked the dimensions")
}

fn get_dimensions(pixmap: &Pixmap) -> [u32; 2] {
    [pixmap.width(), pixmap.height()]
}

/// Returns whether half of `size` still covers `target_size`, or `size` exceeds [`MAX_AREA_RATIO`].
fn can_halve(size: [u32; 2], target_size: [u32; 2]) -> bool {
    let [target_width, target_height] = target_size.map(|length| u64::from(length.max(1)));
    let [width, height] = size.map(u64::from);
    (width >= 2 * target_width && height >= 2 * target_height)
        || width * height > MAX_AREA_RATIO * target_width * target_height
}

fn halve_pixmap(pixmap: &Pixmap) -> Pixmap {
    halve_pixels::<4>(pixmap.data(), get_dimensions(pixmap))
}

/// Averages each 2x2 block of pixels. With three channels, the result is opaque.
fn halve_pixels<const CHANNEL_COUNT: usize>(bytes: &[u8], size: [u32; 2]) -> Pixmap {
    let [width, height] = size.map(|length| length as usize);
    let pixels = &bytes.as_chunks::<CHANNEL_COUNT>().0[..width * height];
    let mut output = Vec::with_capacity(width.div_ceil(2) * height.div_ceil(2));
    for row_pair in pixels.chunks(2 * width) {
        let upper_row = &row_pair[..width];
        let lower_row = &row_pair[row_pair.len() - width..];
        output.extend(upper_row.chunks(2).zip(lower_row.chunks(2)).map(|(upper, lower)| {
            let block = [upper[0], upper[upper.len() - 1], lower[0], lower[lower.len() - 1]];
            let mut mean = [255; 4];
            for channel in 0..CHANNEL_COUNT {
                mean[channel] = ((block.iter().map(|pixel| u16::from(pixel[channel])).sum::<u16>() + 2) / 4) as u8;
            }
            mean
        }));
    }
    create_pixmap(width.div_ceil(2) as u32, height.div_ceil(2) as u32, output.into_flattened())
}
