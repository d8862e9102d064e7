//! CSS gradients as they are drawn, and errors for unsupported CSS.

use lua2048::media::{Color, ColorRole};

use crate::support::*;

/// Draws a vertical `gradient` over a red tile, and compares the color at each fraction of its height.
#[track_caller]
fn assert_gradient_colors(gradient: &str, expected_colors: &[(f32, [u8; 3])]) {
    let config = format!("radius = 0\nramp = ['red']\ncolors.shine = '{gradient}'");
    let mut app = TestDirectory::with_files(&[("config.toml", &config)]).open_with_board("2 . . .");
    assert_eq!(app.error_text(), "");
    app.advance_ms(2000);
    let cell = app.get_cell_rect(1);
    for (fraction, expected) in expected_colors {
        let y = cell.y + ((cell.height as f32 * fraction) as i32).min(cell.height - 1);
        assert_color_near(Color::parse(&app.get_pixel_hex(cell.x + 4, y), []).unwrap(), *expected, 5);
    }
}

fn create_with_text_color(color: &str) -> TestDirectory {
    TestDirectory::with_files(&[("config.toml", &format!("palette.ink = '#102030'\ncolors.text = '{color}'"))])
}

#[test]
fn fade_to_transparent_has_no_gray_band() {
    assert_gradient_colors("linear-gradient(white, transparent)", &[(0.5, [255, 128, 128])]);
}

#[test]
fn transparent_middle_stop_keeps_the_color_of_each_neighbor() {
    let expected = [(0.25, [255, 128, 128]), (0.75, [128, 0, 128])];
    assert_gradient_colors("linear-gradient(white, transparent, blue)", &expected);
}

#[test]
fn translucent_stop_is_interpolated_with_premultiplied_alpha() {
    assert_gradient_colors("linear-gradient(white, rgb(0 0 0 / 20%))", &[(0.5, [230, 128, 128])]);
}

#[test]
fn stops_outside_the_box_are_not_clamped() {
    assert_gradient_colors("linear-gradient(black -100%, white 200%)", &[(0.0, [85; 3]), (1.0, [170; 3])]);
}

#[test]
fn gradient_entirely_before_the_box_is_its_last_color() {
    assert_gradient_colors("linear-gradient(black -50%, blue -10%)", &[(0.0, [0, 0, 255]), (1.0, [0, 0, 255])]);
}

#[test]
fn equal_positions_create_a_hard_edge() {
    assert_gradient_colors("linear-gradient(black 0 50%, white 50%)", &[(0.48, [0; 3]), (0.52, [255; 3])]);
}

#[test]
fn hint_moves_the_midpoint() {
    assert_gradient_colors("linear-gradient(black, 25%, white)", &[(0.25, [128; 3])]);
}

#[test]
fn gradient_interpolates_in_the_given_color_space() {
    assert_gradient_colors("linear-gradient(to bottom in oklab, black, white)", &[(0.5, [99; 3])]);
}

#[test]
fn average_color_is_weighted_by_position() {
    let theme = create_with_text_color("linear-gradient(black 90%, white 90%)").load_theme();
    assert_color_near(theme[ColorRole::Text], [26; 3], 1);
}

#[test]
fn pasted_declaration_equals_its_value() {
    let [pasted, value_only] =
        ["background: linear-gradient(90deg, red 0px, blue);", "linear-gradient(90deg, red, blue)"]
            .map(|color| create_with_text_color(color).load_theme().fill(ColorRole::Text).clone());
    assert_eq!(pasted, value_only);
}

#[test]
fn relative_color_accepts_a_palette_name() {
    let theme = create_with_text_color("rgb(from ink b g r / 50%)").load_theme();
    assert_eq!(theme[ColorRole::Text], Color([0x30, 0x20, 0x10, 128]));
}

#[test]
fn unsupported_css_error_names_the_feature() {
    for (color, expected_message) in [
        ("", "the color is empty"),
        ("linear-gradient(red 10px, blue)", "the length `10px` is not supported"),
        ("linear-gradient(red calc(50% - 1px), blue)", "`calc()` is not supported"),
        ("linear-gradient(20%, red, blue)", "the position `20%` must follow a color"),
        ("linear-gradient(135, red, blue)", "write the angle `135deg`"),
        ("linear-gradient(in lab, red, blue)", "interpolation in `lab` is not supported"),
        ("linear-gradient(in hsl longer hue 90deg, red, blue)", "`longer hue` is not supported"),
        ("linear-gradient(red, blue), linear-gradient(red, blue)", "multiple background layers"),
        ("repeating-linear-gradient(red, blue 10%)", "`repeating-linear-gradient()` is not supported"),
        ("linear-gradiant(red, blue)", "did you mean `linear-gradient`?"),
        ("color-mix(in display-p3, red, blue)", "interpolation in `display-p3` is not supported"),
        ("color-mix(in srgb, 20%, blue)", "invalid argument `20%`"),
        ("color-mix(in srgb, red 20% 30%, blue)", "one percentage at most"),
        ("min-contrast(red, blue, 45)", "a ratio from 1 to 21"),
        ("rgb(var(--ink) / 50%)", "`var()` is not supported"),
        ("url(sky.png)", "`background_image`"),
        ("light-dark(white, black)", "`light-dark()` is not supported"),
        ("none", "write `transparent`"),
        ("currentColor", "keyword `currentcolor` is not supported"),
    ] {
        let (_, errors) = create_with_text_color(color).load_settings();
        assert_eq!(errors.len(), 1, "{color}: {errors:?}");
        assert_contains_all(&errors[0], &["config.toml:2", expected_message]);
    }
}
