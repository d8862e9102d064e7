//! Decodes an image file to 8-bit pixels and the metadata that affects how they are displayed.

use std::io::{BufRead, Seek};

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageFormat, ImageReader};

use crate::bail;
use crate::common::{Error, Result};

/// The limit admits a phone's 64-megapixel photo.
const MAX_PIXEL_COUNT: u64 = 70_000_000;

#[derive(Default)]
pub struct ImageMetadata {
    /// The EXIF data, starting with the TIFF header. It is empty if the file has none.
    pub exif: Vec<u8>,
    pub icc_profile: Option<Vec<u8>>,
}

impl ImageMetadata {
    fn new(exif: Option<&[u8]>, icc_profile: Option<Vec<u8>>) -> Self {
        let exif = exif.unwrap_or_default();
        // Some encoders copy the prefix of JPEG's APP1 segment into PNG and WebP files.
        Self { exif: exif.strip_prefix(b"Exif\0\0").unwrap_or(exif).to_vec(), icc_profile }
    }

    pub fn get_orientation(&self) -> Orientation {
        Orientation::from_exif_chunk(&self.exif).unwrap_or(Orientation::NoTransforms)
    }
}

/// Reads only the header, and fails if the image is too large.
pub fn read_pixel_count(reader: ImageReader<impl BufRead + Seek>) -> Result<usize> {
    check_dimensions(if reader.format() == Some(ImageFormat::Png) {
        png::Decoder::new(reader.into_inner()).read_header_info().map_err(Error::new)?.size()
    } else {
        reader.into_dimensions().map_err(Error::new)?
    })
}

pub fn decode_image(reader: ImageReader<impl BufRead + Seek>) -> Result<(DynamicImage, ImageMetadata)> {
    if reader.format() == Some(ImageFormat::Png) {
        return decode_png(reader.into_inner());
    }
    let mut decoder = reader.into_decoder().map_err(Error::new)?;
    check_dimensions(decoder.dimensions())?;
    // Corrupt metadata is ignored, because the pixels are still usable.
    let exif = decoder.exif_metadata().unwrap_or_default();
    let metadata = ImageMetadata::new(exif.as_deref(), decoder.icc_profile().unwrap_or_default());
    Ok((DynamicImage::from_decoder(decoder).map_err(Error::new)?, metadata))
}

/// Calls `png` directly: `image` keeps 16-bit samples, which doubles the buffer, and reads no chunk after the pixels.
fn decode_png(file: impl BufRead + Seek) -> Result<(DynamicImage, ImageMetadata)> {
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(Error::new)?.size();
    let pixel_count = check_dimensions((width, height))?;
    let mut reader = decoder.read_info().map_err(Error::new)?;
    let channel_count = reader.output_color_type().0.samples();
    let mut samples = vec![0; pixel_count * channel_count];
    reader.next_frame(&mut samples).map_err(Error::new)?;
    // An error after the pixels loses only metadata.
    _ = reader.finish();
    let image = match channel_count {
        1 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLuma8),
        2 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLumaA8),
        3 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgb8),
        _ => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba8),
    };
    let info = reader.info();
    let metadata = ImageMetadata::new(info.exif_metadata.as_deref(), info.icc_profile.as_deref().map(Vec::from));
    Ok((image.expect("`samples` holds every pixel"), metadata))
}

/// Returns the pixel count, or an error if it is 0 or exceeds [`MAX_PIXEL_COUNT`].
fn check_dimensions((width, height): (u32, u32)) -> Result<usize> {
    let pixel_count = u64::from(width) * u64::from(height);
    if !(1..=MAX_PIXEL_COUNT).contains(&pixel_count) {
        bail!("the size {width}x{height} exceeds the limit of {} megapixels", MAX_PIXEL_COUNT / 1_000_000);
    }
    Ok(pixel_count as usize)
}
