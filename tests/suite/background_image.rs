//! Text and buttons on a theme's background image.

use image::ImageFormat;
use lua2048::media::{Color, ColorRole};
use lua2048::render::Rect;

use crate::support::*;

/// The color of `text` in the theme `classic`.
const CLASSIC_TEXT: [u8; 3] = [0x77, 0x6e, 0x65];

fn create_with_background(image_color: [u8; 3], extra_config: &str) -> TestDirectory {
    let config = format!("background_image = 'image.png'\n{extra_config}");
    let directory = TestDirectory::with_files(&[("config.toml", &config)]);
    directory.write("image.png", encode_solid_image(image_color, ImageFormat::Png));
    directory
}

/// Asserts that `text` has a contrast of 3 against the pixel just inside the left edge of the node `label`.
#[track_caller]
fn assert_readable(app: &mut TestApp, label: &str) {
    let Rect { x, y, height, .. } = app.find_rect(label).unwrap();
    let background = Color::parse(&app.get_pixel_hex(x, y + height / 2), []).unwrap();
    let text = app.app.model().services.theme[ColorRole::Text];
    assert!(text.contrast_ratio(background) >= 3.0, "{text:?} on {background:?}");
}

#[test]
fn title_is_readable_on_an_image_of_its_own_color() {
    assert_readable(&mut create_with_background(CLASSIC_TEXT, "").open_app(), "2048");
}

#[test]
fn translucent_button_is_readable_on_an_image_of_its_text_color() {
    assert_readable(&mut create_with_background(CLASSIC_TEXT, "").open_app(), "Help");
}

#[test]
fn menu_page_is_readable_on_an_image_of_its_text_color() {
    assert_readable(create_with_background(CLASSIC_TEXT, "").open_app().click("Settings"), "Volume");
}

#[test]
fn white_text_is_readable_on_a_light_image_in_a_light_theme() {
    assert_readable(&mut create_with_background([240; 3], "colors.text = 'white'").open_app(), "2048");
}

#[test]
fn image_with_enough_contrast_gets_no_backing() {
    let mut app = create_with_background([0, 0, 40], "theme = 'dark'").open_app();
    let title = app.find_rect("2048").unwrap();
    assert_eq!(app.get_pixel_hex(title.x, title.y + title.height / 2), "000028");
}
