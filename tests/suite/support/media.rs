//! Generated image and sound files.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use lua2048::media::Color;

/// Ignores alpha. `tolerance` applies to each channel.
#[track_caller]
pub fn assert_color_near(actual: Color, expected: [u8; 3], tolerance: u8) {
    let is_near = actual.0.iter().zip(expected).all(|(actual, expected)| actual.abs_diff(expected) <= tolerance);
    assert!(is_near, "expected {expected:?}, got {actual:?}");
}

pub fn encode_solid_image(color: [u8; 3], format: ImageFormat) -> Vec<u8> {
    encode_rgb_image(&RgbImage::from_pixel(60, 40, Rgb(color)), format)
}

/// Returns a JPEG with EXIF orientation 6. Once rotated, its top half is red and its bottom half blue.
pub fn encode_rotated_jpeg() -> Vec<u8> {
    let stored_image = RgbImage::from_fn(2000, 1500, |x, _| Rgb(if x < 1000 { [255, 0, 0] } else { [0, 0, 255] }));
    let jpeg = encode_rgb_image(&stored_image, ImageFormat::Jpeg);
    let exif = b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    [&jpeg[..2], exif, &jpeg[2..]].concat()
}

/// Returns half a second of a sine wave, in mono at 22,050 Hz.
pub fn encode_sine_wav(frequency_hz: f32) -> Vec<u8> {
    let sample =
        |index: u32| (20_000.0 * (std::f32::consts::TAU * frequency_hz * index as f32 / 22_050.0).sin()) as i16;
    let data: Vec<u8> = (0..11_025).flat_map(|index| sample(index).to_le_bytes()).collect();
    let to_bytes = |values: &[u32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let (data_length, format) = (data.len() as u32, to_bytes(&[16, 0x1_0001, 22_050, 44_100, 0x10_0002]));
    [b"RIFF", &*to_bytes(&[data_length + 36]), b"WAVEfmt ", &format, b"data", &to_bytes(&[data_length]), &data].concat()
}

fn encode_rgb_image(image: &RgbImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}
