//! Converts pixels from their file's color space to sRGB.

use moxcms::{ColorProfile, DataColorSpace, Layout, TransformOptions};
use tiny_skia::{ColorU8, Pixmap, PremultipliedColorU8};

use super::decode::ImageMetadata;

/// The EXIF entry `InteroperabilityIndex = "R03"` in both byte orders. Cameras mark Adobe RGB with it, and embed no
/// profile.
const ADOBE_RGB_EXIF_ENTRIES: [&[u8]; 2] = [b"\x01\0\x02\0\x04\0\0\0R03\0", b"\0\x01\0\x02\0\0\0\x04R03\0"];
/// The number of pixels per conversion, which bounds the temporary buffers.
const BATCH_SIZE: usize = 4096;

/// A corrupt profile is ignored, as in browsers. So is a CMYK profile, because the decoder has already produced RGB.
pub fn convert_to_srgb(pixmap: &mut Pixmap, metadata: &ImageMetadata) {
    let Some(profile) = find_profile(metadata) else { return };
    let layout = match profile.color_space {
        DataColorSpace::Rgb => Layout::Rgb,
        DataColorSpace::Gray => Layout::Gray,
        _ => return,
    };
    let srgb = ColorProfile::new_srgb();
    let Ok(transform) = profile.create_transform_8bit(layout, &srgb, Layout::Rgb, TransformOptions::default()) else {
        return;
    };
    let convert_batch = |pixels: &mut [PremultipliedColorU8]| {
        let channel_count = layout.channels();
        let mut source = Vec::with_capacity(channel_count * pixels.len());
        for color in pixels.iter().map(PremultipliedColorU8::demultiply) {
            source.extend_from_slice(&[color.red(), color.green(), color.blue()][..channel_count]);
        }
        let mut converted = vec![[0; 3]; pixels.len()];
        if transform.transform(&source, converted.as_flattened_mut()).is_ok() {
            for (pixel, [red, green, blue]) in pixels.iter_mut().zip(converted) {
                *pixel = ColorU8::from_rgba(red, green, blue, pixel.alpha()).premultiply();
            }
        }
    };
    if !is_identity(convert_batch) {
        pixmap.pixels_mut().chunks_mut(BATCH_SIZE).for_each(convert_batch);
    }
}

fn find_profile(metadata: &ImageMetadata) -> Option<ColorProfile> {
    match &metadata.icc_profile {
        Some(icc_profile) => ColorProfile::new_from_slice(icc_profile).ok(),
        None => {
            let is_adobe_rgb = metadata.exif.windows(12).any(|entry| ADOBE_RGB_EXIF_ENTRIES.contains(&entry));
            is_adobe_rgb.then(ColorProfile::new_adobe_rgb)
        }
    }
}

/// Most embedded profiles are a variant of sRGB, and those images need no conversion.
fn is_identity(convert_batch: impl Fn(&mut [PremultipliedColorU8])) -> bool {
    let samples = [[20, 20, 20], [128, 128, 128], [200, 60, 60], [60, 200, 60], [60, 60, 200]];
    let original = samples.map(|[red, green, blue]| ColorU8::from_rgba(red, green, blue, 255).premultiply());
    let mut converted = original;
    convert_batch(&mut converted);
    let [original, converted]: [[u8; 20]; 2] = [original, converted].map(bytemuck::cast);
    original.iter().zip(converted).all(|(original, converted)| original.abs_diff(converted) <= 1)
}
