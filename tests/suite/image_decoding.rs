//! Color profiles, orientation and bit depth of image files.

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageEncoder};
use lua2048::media::{Color, Image};
use moxcms::ColorProfile;

use crate::support::*;

/// EXIF data with orientation 3, which is a rotation by 180 degrees.
const UPSIDE_DOWN_EXIF: &[u8] = b"MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x03\0\0\0\0\0\0";
/// The expected values in sRGB were computed with Little CMS.
const ORANGE: [u8; 3] = [180, 100, 60];
const ORANGE_FROM_ADOBE_RGB: [u8; 3] = [203, 100, 54];
const ORANGE_FROM_PROPHOTO: [u8; 3] = [246, 91, 65];

fn decode_first_pixel(file: Vec<u8>) -> Color {
    let (image, _) = Image::from_mod_file("test", file.into()).unwrap();
    image.decode_for_size([8, 8]).unwrap();
    let color = image.bitmap().unwrap().pixmap.pixels()[0].demultiply();
    Color([color.red(), color.green(), color.blue(), color.alpha()])
}

fn write_solid_image(mut encoder: impl ImageEncoder, pixel: &[u8], icc_profile: Vec<u8>) {
    let color_type = match pixel.len() {
        1 => ExtendedColorType::L8,
        3 => ExtendedColorType::Rgb8,
        _ => ExtendedColorType::Rgba8,
    };
    encoder.set_icc_profile(icc_profile).unwrap();
    encoder.write_image(&pixel.repeat(32 * 32), 32, 32, color_type).unwrap();
}

fn encode_png(pixel: &[u8], icc_profile: Vec<u8>) -> Vec<u8> {
    let mut file = Vec::new();
    write_solid_image(PngEncoder::new(&mut file), pixel, icc_profile);
    file
}

/// Encodes a red pixel and then a blue one, with `exif` after the image data.
fn encode_png_with_trailing_exif(exif: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&[255, 0, 0, 0, 0, 255]).unwrap();
    writer.write_chunk(png::chunk::eXIf, exif).unwrap();
    writer.finish().unwrap();
    file
}

#[test]
fn adobe_rgb_jpeg_is_converted_to_srgb() {
    let mut file = Vec::new();
    let encoder = JpegEncoder::new_with_quality(&mut file, 100);
    write_solid_image(encoder, &ORANGE, ColorProfile::new_adobe_rgb().encode().unwrap());
    assert_color_near(decode_first_pixel(file), ORANGE_FROM_ADOBE_RGB, 3);
}

#[test]
fn prophoto_webp_is_converted_to_srgb() {
    let mut file = Vec::new();
    let encoder = WebPEncoder::new_lossless(&mut file);
    write_solid_image(encoder, &ORANGE, ColorProfile::new_pro_photo_rgb().encode().unwrap());
    assert_color_near(decode_first_pixel(file), ORANGE_FROM_PROPHOTO, 2);
}

#[test]
fn translucent_png_is_converted_without_changing_alpha() {
    let [red, green, blue] = ORANGE;
    let file = encode_png(&[red, green, blue, 128], ColorProfile::new_pro_photo_rgb().encode().unwrap());
    let color = decode_first_pixel(file);
    assert_color_near(color, ORANGE_FROM_PROPHOTO, 3);
    assert_eq!(color.0[3], 128);
}

#[test]
fn linear_grayscale_png_is_converted_to_srgb() {
    let file = encode_png(&[128], ColorProfile::new_gray_with_gamma(1.0).encode().unwrap());
    assert_color_near(decode_first_pixel(file), [188; 3], 1);
}

#[test]
fn camera_jpeg_with_adobe_rgb_only_in_exif_is_converted() {
    let exif = [
        &b"MM\0\x2a\0\0\0\x08"[..],
        // The first directory points to the Exif directory, which points to the interoperability directory.
        b"\0\x01\x87\x69\0\x04\0\0\0\x01\0\0\0\x1a\0\0\0\0",
        b"\0\x01\xa0\x05\0\x04\0\0\0\x01\0\0\0\x2c\0\0\0\0",
        b"\0\x01\0\x01\0\x02\0\0\0\x04R03\0\0\0\0\0",
    ];
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut file, 100);
    encoder.set_exif_metadata(exif.concat()).unwrap();
    write_solid_image(encoder, &ORANGE, Vec::new());
    assert_color_near(decode_first_pixel(file), ORANGE_FROM_ADOBE_RGB, 3);
}

#[test]
fn corrupt_color_profile_is_ignored() {
    assert_color_near(decode_first_pixel(encode_png(&ORANGE, vec![7; 300])), ORANGE, 0);
}

#[test]
fn png_exif_after_the_pixels_is_applied() {
    assert_color_near(decode_first_pixel(encode_png_with_trailing_exif(UPSIDE_DOWN_EXIF)), [0, 0, 255], 0);
}

#[test]
fn exif_with_jpeg_prefix_is_applied() {
    let file = encode_png_with_trailing_exif(&[b"Exif\0\0", UPSIDE_DOWN_EXIF].concat());
    assert_color_near(decode_first_pixel(file), [0, 0, 255], 0);
}

#[test]
fn png_truncated_after_the_pixels_is_decoded() {
    let mut file = encode_png_with_trailing_exif(UPSIDE_DOWN_EXIF);
    file.truncate(file.len() - 20);
    assert_color_near(decode_first_pixel(file), [255, 0, 0], 0);
}

#[test]
#[cfg(target_os = "linux")]
fn sixteen_bit_png_needs_no_more_memory_than_eight_bit() {
    let measure_peak_kilobytes = |bit_depth: png::BitDepth| {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 2500, 2000);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_depth(bit_depth);
        encoder.set_compression(png::Compression::Fastest);
        encoder.set_filter(png::Filter::NoFilter);
        encoder.write_header().unwrap().write_image_data(&vec![0; 2500 * 2000 * bit_depth as usize / 2]).unwrap();
        let directory = TestDirectory::with_files(&[("themes/t.toml", "images = 'large.png'")]);
        directory.write("themes/large.png", file);
        // The status is polled, because the standard library does not return a child's resource usage.
        let mut child = directory.command(&["check", "t"]).stdout(std::process::Stdio::null()).spawn().unwrap();
        let mut peak = 0;
        wait_until("`check` exits", || {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
            let line = status.lines().find(|line| line.starts_with("VmHWM"));
            peak = line.map_or(peak, |line| line.split_whitespace().nth(1).unwrap().parse().unwrap());
            line.is_none()
        });
        assert!(child.wait().unwrap().success());
        peak
    };
    let [eight_bit, sixteen_bit]: [u32; 2] = [png::BitDepth::Eight, png::BitDepth::Sixteen].map(measure_peak_kilobytes);
    // A 16-bit buffer would add 40,000 kB.
    assert!(sixteen_bit < eight_bit + 15_000, "{sixteen_bit} kB against {eight_bit} kB");
}
