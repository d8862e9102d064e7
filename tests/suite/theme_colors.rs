//! Derived colors and base16 schemes.

use lua2048::media::{Color, ColorRole};
use lua2048::settings::Theme;
use proptest::prelude::*;

use crate::support::*;

/// The suffixes of the keys that a base16 scheme must have.
const BASE16_SUFFIXES: [&str; 10] = ["00", "05", "08", "09", "0A", "0B", "0C", "0D", "0E", "0F"];

fn to_hex(color: Color) -> String {
    color.0.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn create_with_text_color(color: &str) -> TestDirectory {
    TestDirectory::with_files(&[("config.toml", &format!("palette.ink = '#102030'\ncolors.text = '{color}'"))])
}

fn create_with_scheme(yaml: &str) -> TestDirectory {
    TestDirectory::with_files(&[("themes/s.yaml", yaml), ("config.toml", "theme = 's'")])
}

fn load_theme_from_toml(toml: &str) -> Theme {
    TestDirectory::with_files(&[("themes/t.toml", toml), ("config.toml", "theme = 't'")]).load_theme()
}

fn get_ramp_colors(theme: &Theme) -> Vec<String> {
    theme.ramp.iter().map(|style| to_hex(style.fill.as_ref().unwrap().color)).collect()
}

#[test]
fn color_expression_evaluates_as_in_css() {
    for (expression, expected) in [
        ("0x1D2b53", "1d2b53ff"),
        ("color-mix(in srgb, ink 20%, white)", "cfd2d6ff"),
        ("COLOR-MIX(in srgb,80% white,Ink)", "cfd2d6ff"),
        ("color-mix(in srgb, red 25%, transparent)", "ff000040"),
        ("color-mix(in srgb, red 20%, blue 20%)", "80008066"),
        ("color-mix(in srgb, color-mix(in srgb, rgb(0, 0, 200), black), background 0%)", "000064ff"),
        ("color-mix(in srgb-linear, white, black)", "bcbcbcff"),
        ("color-mix(in oklab, white, black)", "636363ff"),
        ("color-mix(in hsl, red, blue)", "ff00ffff"),
        ("contrast-color(ink)", "ffffffff"),
    ] {
        assert_eq!(to_hex(create_with_text_color(expression).load_theme()[ColorRole::Text]), expected, "{expression}");
    }
}

#[test]
fn invalid_color_function_is_reported_once_with_its_line() {
    for (expression, expected_message) in [
        ("color-mix(in srgb, inc 20%, white)", "did you mean `ink`?"),
        ("color-mix(in srbg, red, blue)", "did you mean `srgb`?"),
        ("color-mix(in srgb, red)", "write a mix like"),
        ("color-mix(in srgb, red 120%, blue)", "from 0% to 100%"),
        ("color-mix(in srgb, text, blue)", "refers to itself"),
        ("linear-gradient(to rihgt, red, blue)", "did you mean `right`?"),
        ("linear-gradient(red)", "2 to 32 colors"),
        ("radial-gradient(red, blue)", "the only gradient"),
    ] {
        let (_, errors) = create_with_text_color(expression).load_settings();
        assert_eq!(errors.len(), 1, "{errors:?}");
        assert_contains_all(&errors[0], &["config.toml:2", expected_message]);
    }
}

#[test]
fn exponential_color_expansion_is_rejected() {
    let format_entry =
        |index: usize| format!("c{index} = 'linear-gradient({})'\n", vec![format!("c{}", index + 1); 30].join(","));
    let entries: String = (0..15).map(format_entry).collect();
    let directory = TestDirectory::with_files(&[("config.toml", &format!("[palette]\n{entries}c15 = 'red'"))]);
    let (_, errors) = directory.load_settings();
    assert_contains_all(&errors[0], &["too many mixes"]);
}

#[test]
fn button_hover_color_is_derived_from_the_button_color() {
    let theme = load_theme_from_toml("inherits = 'dark'\ncolors.button = '#b784e0'");
    assert_eq!(to_hex(theme[ColorRole::ButtonHover]), "bd8edeff");
}

#[test]
fn bundled_themes_keep_their_released_button_hover_color() {
    for (name, expected) in
        [("classic", "9f8b77ff"), ("dark", "5b544bff"), ("neon", "7243f0ff"), ("blossom", "a34a6cff")]
    {
        let theme = load_theme_from_toml(&format!("inherits = '{name}'"));
        assert_eq!(to_hex(theme[ColorRole::ButtonHover]), expected, "{name}");
    }
}

#[test]
fn every_base16_format_yields_the_same_theme() {
    // Without quotes, YAML would parse some of these as numbers.
    let colors = ["000000", "1e2030", "181818", "0e1234", "f7ca88", "a1b56c", "086000", "7cafc2", "ba8baf", "a16946"];
    let format_scheme = |header: &str, format_line: fn(&str, &str) -> String| {
        let lines = BASE16_SUFFIXES.iter().zip(colors).map(|(suffix, color)| format_line(suffix, color));
        header.to_owned() + &lines.collect::<String>()
    };
    let themes = [
        format_scheme("scheme: \"Mine\"\nauthor: Me\n", |suffix, color| {
            format!("base{suffix}: \"{color}\" # a note\n")
        }),
        format_scheme("---\r\nscheme: Mine\r\nauthor: 'Me'\r\n", |suffix, color| {
            format!("base{}: {color}\r\n", suffix.to_lowercase())
        }),
        format_scheme("system: base16\nname: Mine\nauthor: Me\nvariant: dark\npalette:\n", |suffix, color| {
            format!("  base{suffix}: '#{color}'\n")
        }),
    ]
    .map(|yaml| create_with_scheme(&yaml).load_theme());
    for theme in &themes {
        assert_eq!(to_hex(theme[ColorRole::Background]), "000000ff");
        assert_eq!(to_hex(theme[ColorRole::Accent]), "0e1234ff");
        assert_eq!(theme.title.as_deref(), Some("Mine"));
        assert_eq!(theme.author.as_deref(), Some("Me"));
        assert_eq!(theme.ramp, themes[0].ramp);
    }
}

#[test]
fn invalid_scheme_is_explained() {
    for (yaml, expected_message) in [
        ("base00: '000000'", "has no `base05`"),
        ("name: x\npalette:\n  base00: #000000", "s.yaml:3: `base00` has no color"),
        ("base00: '00000g'", "s.yaml:1: `#00000g` is not a color"),
        ("a: [", "not a base16 scheme"),
    ] {
        let (_, errors) = create_with_scheme(yaml).load_settings();
        assert_contains_all(&errors[0], &[expected_message]);
    }
}

#[test]
fn base_theme_darkens_a_low_contrast_text_color() {
    let config = "theme = 'base'\npalette = { paper = '#f4f4f4', ink = '#b0b0b0' }";
    let theme = TestDirectory::with_files(&[("config.toml", config)]).load_theme();
    let background = theme[ColorRole::Background];
    assert!(theme[ColorRole::Text].contrast_ratio(theme[ColorRole::Panel].over(background)) >= 4.5);
    assert!(theme[ColorRole::ScoreLabel].contrast_ratio(theme[ColorRole::Score]) >= 3.0);
    assert!(theme[ColorRole::Muted].contrast_ratio(background) < theme[ColorRole::Text].contrast_ratio(background));
}

#[test]
fn min_contrast_keeps_a_color_with_sufficient_contrast() {
    let theme = create_with_text_color("min-contrast(ink, white, 4.5)").load_theme();
    assert_eq!(to_hex(theme[ColorRole::Text]), "102030ff");
}

#[test]
fn inherited_min_difference_does_not_change_an_explicit_ramp() {
    let theme = load_theme_from_toml("inherits = 'base'\nramp = ['#ff0000', '#fe000080']");
    assert_eq!(get_ramp_colors(&theme), ["ff0000ff", "fe000080"]);
}

#[test]
fn min_difference_separates_the_ramp_of_its_own_file() {
    let colors = get_ramp_colors(&load_theme_from_toml("min_difference = 0.07\nramp = ['red', 'red']"));
    assert_ne!(colors[0], colors[1]);
}

/// Generates a base16 scheme. Like real schemes, it can repeat colors or be entirely gray.
fn generate_scheme() -> impl Strategy<Value = String> {
    (any::<[[u8; 3]; 10]>(), 2..=10usize, any::<bool>()).prop_map(|(colors, distinct_count, is_gray)| {
        let format_line = |(index, suffix): (usize, &&str)| {
            let [red, green, blue] = colors[index % distinct_count];
            let [green, blue] = if is_gray { [red, red] } else { [green, blue] };
            format!("base{suffix}: '{red:02x}{green:02x}{blue:02x}'\n")
        };
        BASE16_SUFFIXES.iter().enumerate().map(format_line).collect()
    })
}

fn get_first_ramp_fills(theme: &Theme) -> Vec<Color> {
    theme.ramp[..12].iter().map(|style| style.fill.as_ref().unwrap().color).collect()
}

proptest! {
    #![proptest_config(create_proptest_config(60))]

    #[test]
    fn text_is_readable_with_any_palette(background: [u8; 3], text: [u8; 3]) {
        let [background, text] = [background, text].map(|[red, green, blue]| to_hex(Color([red, green, blue, 255])));
        let config = format!("theme = 'base'\npalette = {{ paper = '#{background}', ink = '#{text}' }}");
        let theme = TestDirectory::with_files(&[("config.toml", &config)]).load_theme();
        prop_assert!(theme[ColorRole::Text].contrast_ratio(theme[ColorRole::Background]) >= 4.5);
        prop_assert!(theme[ColorRole::Muted].contrast_ratio(theme[ColorRole::Background]) >= 4.0);
    }

    #[test]
    fn tile_text_is_readable_in_any_scheme(yaml in generate_scheme()) {
        let theme = create_with_scheme(&yaml).load_theme();
        for fill in get_first_ramp_fills(&theme) {
            prop_assert!(theme.pick_tile_text_color(fill, None).contrast_ratio(fill) >= 4.5);
        }
    }

    #[test]
    fn tile_fills_are_distinct_in_any_scheme(yaml in generate_scheme()) {
        let theme = create_with_scheme(&yaml).load_theme();
        let mut earlier_colors = vec![theme.empty_cell_color()];
        for fill in get_first_ramp_fills(&theme) {
            let is_distinct = earlier_colors.iter().all(|earlier| earlier.perceptual_distance(fill) > 0.035);
            prop_assert!(is_distinct, "{:?} among {:?}", fill, earlier_colors);
            earlier_colors.push(fill);
        }
    }
}
