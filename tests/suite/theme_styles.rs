//! A theme's images, labels, tile decorations and fonts, as the window draws them.

use image::ImageFormat::{Gif, Jpeg, Png, WebP};
use lua2048::app::Event;
use lua2048::render::TileVisual;
use lua2048::settings::Font;

use crate::support::*;

/// A color at the corners of the RGB cube, to which a sampled pixel is rounded.
#[derive(Clone, Copy, Debug, PartialEq)]
enum BasicColor {
    Black,
    Blue,
    Green,
    Cyan,
    Red,
    Magenta,
    Yellow,
    White,
}

use BasicColor::*;

/// This exceeds the duration of every animation that plays when a game opens.
const ANIMATION_END_MS: u64 = 2000;
const LONG_NUMBERS: &str = "131072 1048576 1e200 1152921504606846976";

fn create_with_theme(toml: &str) -> TestDirectory {
    TestDirectory::with_files(&[("themes/t.toml", toml), ("config.toml", "theme = 't'")])
}

/// `cell` is 1-based.
fn get_tile_visual(app: &TestApp, cell: usize) -> TileVisual {
    TileVisual::clone(app.app.model().game.as_ref().unwrap().view.tiles[cell - 1].as_ref().unwrap())
}

fn get_first_row_labels(directory: &TestDirectory, row: &str) -> String {
    let app = directory.open_with_board(row);
    [1, 2, 3, 4].map(|cell| get_tile_visual(&app, cell).label).join(" ")
}

fn get_pixel_rgb(app: &mut TestApp, x: i32, y: i32) -> [u8; 3] {
    let [_, rgb @ ..] = u32::from_str_radix(&app.get_pixel_hex(x, y), 16).unwrap().to_be_bytes();
    rgb
}

fn round_color(rgb: [u8; 3]) -> BasicColor {
    let [red, green, blue] = rgb.map(|channel| usize::from(channel > 150));
    [Black, Blue, Green, Cyan, Red, Magenta, Yellow, White][4 * red + 2 * green + blue]
}

/// Samples the pixel at `[x, y]`, which are fractions of the width and the height of `cell`.
fn sample_cell(app: &mut TestApp, cell: usize, [x, y]: [f32; 2]) -> BasicColor {
    app.advance_ms(ANIMATION_END_MS);
    let rect = app.get_cell_rect(cell);
    round_color(get_pixel_rgb(app, rect.x + (rect.width as f32 * x) as i32, rect.y + (rect.height as f32 * y) as i32))
}

/// Creates a theme with five rank images, whose directory also has files that are not images.
fn create_with_image_directory() -> TestDirectory {
    let directory = create_with_theme("images = 'pets'");
    directory.write("themes/pets/Cat 1.PNG", encode_solid_image([255, 0, 0], Png));
    directory.write("themes/pets/cat 2.jpg", encode_solid_image([0, 255, 0], Jpeg));
    directory.write("themes/pets/cat 9.webp", encode_solid_image([0, 0, 255], WebP));
    directory.write("themes/pets/cat 10.gif", encode_solid_image([255, 255, 0], Gif));
    directory.write("themes/pets/cat 11.png", encode_solid_image([0, 255, 255], Jpeg));
    for name in ["Thumbs.db", "._cat 1.png", "a note.txt", "a.png/inner.png"] {
        directory.write(&format!("themes/pets/{name}"), "not an image");
    }
    directory
}

#[test]
fn directory_images_are_assigned_to_ranks_in_natural_order() {
    let directory = create_with_image_directory();
    let mut app = directory.open_with_board("2 4 8 16/32 64 . .");
    let colors = [1, 2, 3, 4, 5].map(|cell| sample_cell(&mut app, cell, [0.5, 0.05]));
    assert_eq!(colors, [Red, Green, Blue, Yellow, Cyan]);
}

#[test]
fn rank_image_replaces_only_the_visible_label() {
    let directory = create_with_image_directory();
    let app = directory.open_with_board("2 . . .");
    assert_eq!(get_tile_visual(&app, 1).label, "");
    assert_eq!(get_tile_visual(&app, 1).accessible_name, "2");
}

#[test]
fn rank_without_an_image_keeps_its_label() {
    assert_eq!(get_tile_visual(&create_with_image_directory().open_with_board("64 . . ."), 1).label, "64");
}

#[test]
fn image_added_to_the_directory_is_loaded() {
    let directory = create_with_image_directory();
    let mut app = directory.open_with_board("2 . . .");
    assert_eq!(sample_cell(&mut app, 1, [0.5, 0.5]), Red);
    directory.write("themes/pets/cat 0.png", encode_solid_image([255, 0, 255], Png));
    app.wait_until("the new image is drawn", |app| sample_cell(app, 1, [0.5, 0.5]) == Magenta);
}

/// Checks the image from [`encode_rotated_jpeg`] on the tile 2.
#[track_caller]
fn assert_photo_is_fitted_to_tile(directory: &TestDirectory) {
    let mut app = directory.open_with_board("2 . . .");
    let corners = [[0.04, 0.1], [0.96, 0.1], [0.04, 0.9], [0.96, 0.9]];
    let corner_colors = corners.map(|corner| sample_cell(&mut app, 1, corner));
    assert_eq!(corner_colors, [Red, Red, Blue, Blue], "the photo must be upright and cover the tile");
    let bitmap_width = get_tile_visual(&app, 1).image.unwrap().bitmap().unwrap().pixmap.width();
    assert!(bitmap_width < 2 * app.get_cell_rect(1).width as u32, "the bitmap must be downscaled");
}

#[test]
fn theme_photo_is_fitted_to_its_tile() {
    let directory = create_with_theme("[tiles]\n2 = { image = '../me.jpg' }");
    directory.write("me.jpg", encode_rotated_jpeg());
    assert_photo_is_fitted_to_tile(&directory);
}

#[test]
fn mod_photo_is_fitted_to_its_tile() {
    let code = "return { palette = function() return { image = 'me.jpg', label = '' } end }";
    let directory = TestDirectory::with_files(&[("mods/m/init.lua", code), ("config.toml", "mods = 'm'")]);
    directory.write("mods/m/me.jpg", encode_rotated_jpeg());
    assert_photo_is_fitted_to_tile(&directory);
}

#[test]
fn images_decoded_in_the_background_survive_a_theme_reload() {
    let directory = create_with_theme("images = ['a.jpg', 'b.jpg']");
    directory.write("themes/a.jpg", encode_rotated_jpeg());
    directory.write("themes/b.jpg", encode_rotated_jpeg());
    // The tile 8 has the third rank, so neither image is visible.
    let mut app = directory.open_with_board("8 . . .");
    let count_decoded_images =
        |app: &TestApp| app.app.model().services.theme.all_images().filter(|image| image.bitmap().is_some()).count();
    assert_eq!(count_decoded_images(&app), 0);
    for _ in 0..2 {
        app.app.draw_within_budget();
        app.app.wait_until_idle();
    }
    directory.write("themes/t.toml", "images = ['a.jpg', 'b.jpg']\nradius = 9");
    assert_eq!(count_decoded_images(app.reload()), 2);
}

#[test]
fn error_names_an_unusable_image() {
    for (toml, expected_message) in [
        ("images = 'pet'", "did you mean `pets`?"),
        ("images = 'pets'", "a.heic`: the HEIC format is not supported"),
        ("background_image = 'pets/a.heic'", "a.heic`: the HEIC format is not supported"),
        ("ramp = [{ image = 'truncated.png' }]", "truncated.png`"),
    ] {
        let directory = create_with_theme(toml);
        directory.write("themes/pets/a.heic", "\0\0\0\x18ftypheic");
        directory.write("themes/truncated.png", &encode_solid_image([0; 3], Png)[..50]);
        for args in [&["check", "t"][..], &["screenshot", "out.png", "--sheet"]] {
            let output = directory.run(args);
            assert_eq!(output.exit_code, 1, "{toml}");
            assert_contains_all(output.stderr, &[expected_message]);
        }
    }
}

fn create_with_labeled_fibonacci() -> TestDirectory {
    let directory = create_with_theme("labels = ['wow', '🐶']\nnumber_badge = true\n[tiles]\n5 = { label = 'five' }");
    directory.write("config.toml", "theme = 't'\nmods = 'fibonacci'");
    directory
}

#[test]
fn labels_are_assigned_by_the_ranks_of_any_mod() {
    assert_eq!(get_first_row_labels(&create_with_labeled_fibonacci(), "1 2 3 5"), "wow 🐶 3 five");
}

#[test]
fn number_badge_appears_only_on_relabeled_tiles() {
    let directory = create_with_labeled_fibonacci();
    let app = directory.open_with_board("1 2 3 5");
    assert_eq!([1, 2, 3, 4].map(|cell| get_tile_visual(&app, cell).corner_label), ["1", "2", "", "5"]);
}

#[test]
fn long_numbers_are_abbreviated_by_default() {
    assert_eq!(get_first_row_labels(&create_with_theme(""), LONG_NUMBERS), "131k 1M 1e200 1.1e18");
}

#[test]
fn theme_can_disable_abbreviation() {
    assert_eq!(get_first_row_labels(&create_with_theme("short_numbers = false"), LONG_NUMBERS), LONG_NUMBERS);
}

#[test]
fn numeric_label_from_a_mod_is_abbreviated() {
    let directory = TestDirectory::with_mod("return { palette = function(n) return { label = tostring(n) } end }");
    assert_contains_all(get_first_row_labels(&directory, LONG_NUMBERS), &["1.1e18"]);
}

#[test]
fn dropping_an_image_directory_twice_creates_one_theme() {
    const DARK_BACKGROUND_HEX: &str = "1b1a19";
    let directory = TestDirectory::with_files(&[("config.toml", "theme = 'dark'")]);
    let image_path = directory.write("../My 'dark' pets/1.png", encode_solid_image([0, 255, 0], Png));
    let mut app = directory.open_with_board("2 . . .");
    for _ in 0..2 {
        app.send(Event::FileDropped(image_path.with_file_name("")));
    }
    assert_eq!(sample_cell(&mut app, 1, [0.5, 0.8]), Green);
    assert_eq!(app.get_pixel_hex(1, 1), DARK_BACKGROUND_HEX, "the new theme must inherit from `dark`");
    assert_eq!(directory.load_theme().images.len(), 1);
    assert_eq!(std::fs::read_dir(directory.path("themes")).unwrap().count(), 1);
}

#[test]
fn each_tile_decoration_is_drawn_in_its_color() {
    let directory = create_with_theme(
        "radius = 0\nborder = 6\nedge = 10\nshadow_offset = [8, 8]\nramp = ['linear-gradient(to right, red, blue)']
         [colors]\nborder = 'lime'\nedge = 'yellow'\nshadow = 'cyan'",
    );
    let mut app = directory.open_with_board("2 . . .");
    for (part, position, expected) in [
        ("border", [0.02, 0.5], Green),
        ("gradient start", [0.1, 0.5], Red),
        ("gradient end", [0.9, 0.5], Blue),
        ("edge", [0.5, 0.97], Yellow),
        ("shadow", [1.04, 0.5], Cyan),
    ] {
        assert_eq!(sample_cell(&mut app, 1, position), expected, "{part}");
    }
}

#[test]
fn glow_follows_the_outline_of_a_round_tile() {
    let directory = create_with_theme(
        "radius = 100\nramp = [{ fill = 'black', glow = 1 }]\ncolors = { glow = 'red', board = 'black', cell = 'black' }",
    );
    let mut app = directory.open_with_board(". . . ./. 2 . .");
    for (description, position, expected) in [
        ("right of the circle", [1.03, 0.5], Red),
        ("diagonally outside the circle", [0.875, 0.875], Red),
        ("outside the cell's corner", [1.03, 1.03], Black),
    ] {
        assert_eq!(sample_cell(&mut app, 6, position), expected, "{description}");
    }
}

#[test]
fn background_gradient_spans_the_window() {
    let directory = create_with_theme("colors.background = 'linear-gradient(to bottom right, red, lime 50%, blue)'");
    let mut app = directory.open_app();
    let [right, bottom] = DEFAULT_WINDOW_SIZE.map(|length| length as i32 - 1);
    for (x, y, expected) in [(0, 0, Red), (right, 0, Green), (0, bottom, Green), (right, bottom, Blue)] {
        let rgb = get_pixel_rgb(&mut app, x, y);
        assert_eq!(round_color(rgb), expected, "at {x}, {y}");
        assert!(rgb.iter().any(|channel| *channel >= 0xf0), "{rgb:?} at {x}, {y} is not the color of a stop");
    }
}

#[test]
fn background_image_replaces_a_gradient_on_reload() {
    let directory = create_with_theme("colors.background = 'linear-gradient(red, blue)'");
    let mut app = directory.open_app();
    directory.write("themes/sky.png", encode_solid_image([1, 2, 3], Png));
    directory.write("themes/t.toml", "background_image = 'sky.png'");
    let [right, bottom] = DEFAULT_WINDOW_SIZE.map(|length| length as i32 - 1);
    assert_eq!(get_pixel_rgb(app.reload(), right, bottom), [1, 2, 3]);
}

#[test]
fn bounce_easing_rebounds_from_the_destination() {
    let directory = create_with_theme("ramp = ['red']\nanimation = { easing = 'Bounce', slide_ms = 1000 }");
    let mut app = directory.open_with_board(". . . 2");
    app.advance_ms(ANIMATION_END_MS);
    let destination = app.get_cell_rect(1);
    app.press("left");
    for (phase, delay_ms, expected) in
        [("sliding", 200, false), ("first contact", 234, true), ("rebound", 175, false), ("at rest", 400, true)]
    {
        app.advance_ms(delay_ms);
        let is_at_destination = get_pixel_rgb(&mut app, destination.x + 8, destination.y + 8) == [255, 0, 0];
        assert_eq!(is_at_destination, expected, "{phase}");
    }
}

#[test]
fn hidden_parts_are_absent_from_the_game_screen() {
    let directory = create_with_theme("hide = ['Description', 'buttons']");
    let mut app = directory.open_app();
    for size in [DEFAULT_WINDOW_SIZE, [1280, 720]] {
        let labels = app.resize(size).get_accessible_labels().join("|");
        for hidden_text in ["Slide equal", "Undo", "New Game"] {
            assert!(!labels.contains(hidden_text), "{labels}");
        }
    }
}

#[test]
fn hidden_buttons_are_available_in_the_menu() {
    let directory = create_with_theme("hide = ['Description', 'buttons']");
    assert!(directory.open_app().resize([1280, 720]).click("Menu").find_rect("Undo").is_some());
}

#[test]
fn tile_weight_affects_only_tiles() {
    const HEADER_PIXEL_COUNT: usize = DEFAULT_WINDOW_SIZE[0] as usize * 140;
    let [default_frame, thin_frame] = ["", "tile_weight = 'thin'"].map(|toml| {
        let directory = create_with_theme(toml);
        let mut app = directory.open_with_board("2048 . . .");
        app.advance_ms(ANIMATION_END_MS);
        app.app.draw().0.pixels().to_vec()
    });
    assert!(default_frame[..HEADER_PIXEL_COUNT] == thin_frame[..HEADER_PIXEL_COUNT], "the header changed");
    assert!(default_frame[HEADER_PIXEL_COUNT..] != thin_frame[HEADER_PIXEL_COUNT..], "the board did not change");
}

#[test]
fn font_list_falls_back_to_the_first_available_font() {
    let theme = create_with_theme("font = ['No Such Font', 'missing.ttf', 'inter']").load_theme();
    assert_eq!(theme.fonts.menus, Font::Bundled);
}

#[test]
fn font_list_without_an_available_font_is_an_error() {
    let (_, errors) = create_with_theme("tile_font = ['No Such Font']").load_settings();
    assert_contains_all(&errors[0], &["t.toml:1", "unknown font `No Such Font`"]);
}

#[test]
#[ignore = "needs fonts-dejavu-core and fonts-dejavu-extra"]
fn installed_font_is_found_by_any_common_spelling() {
    for (name, expected_family, expects_face) in [
        ("dejavu sans mono", "DejaVu Sans Mono", false),
        ("DejaVu Serif:style=Bold", "DejaVu Serif", true),
        ("DejaVu Sans Condensed", "DejaVu Sans", true),
        ("/usr/share/fonts/DejaVuSans.ttf: DejaVu Sans:style=Book", "DejaVu Sans", false),
        ("\"No Such Font\", DejaVu Serif", "DejaVu Serif", false),
        ("monospace", "Mono", false),
    ] {
        let Font::Installed(family, face) = create_with_theme(&format!("font = '{name}'")).load_theme().fonts.tiles
        else {
            panic!("{name} is not installed")
        };
        assert!(family.contains(expected_family), "{name}: {family}");
        assert_eq!(face.is_some(), expects_face, "{name}");
    }
}
