//! Theme precedence, and the guarantees of the bundled themes.

use lua2048::app::Event;
use lua2048::engine::Tile;
use lua2048::media::{Color, ColorRole};
use lua2048::settings::{Theme, TileStyle};

use crate::support::*;

const ACCESSIBLE_THEMES: [&str; 2] = ["high-contrast", "colorblind"];
/// The WCAG AA contrast ratio for normal text.
const MIN_TEXT_CONTRAST: f32 = 4.5;
const SYSTEM_THEME_CONFIG: &str = "theme = { light = 'even-odds', dark = 'high-contrast' }";

fn load_bundled_theme(name: &str) -> Theme {
    TestDirectory::with_files(&[("config.toml", &format!("theme = '{name}'"))]).load_theme()
}

/// Resolves the style of a tile that no `[tiles]` entry matches.
fn resolve_style(theme: &Theme, rank: Option<usize>, mod_style: TileStyle) -> TileStyle {
    theme.resolve_tile_style(&"x".parse::<Tile>().unwrap(), rank, mod_style)
}

/// Returns the styles of 32 ranks, and of unranked tiles with mid-gray text on each gray level.
fn list_sample_styles(theme: &Theme) -> Vec<TileStyle> {
    let create_gray = |level: u8| Color([level, level, level, 255]);
    let ranked_styles = (1..=32).map(|rank| resolve_style(theme, Some(rank), TileStyle::default()));
    let gray_styles = (0..=255).map(|level| {
        let fill = Some(create_gray(level).into());
        resolve_style(theme, None, TileStyle { fill, text: Some(create_gray(128)), ..TileStyle::default() })
    });
    ranked_styles.chain(gray_styles).collect()
}

#[test]
fn tile_fill_comes_from_the_layer_with_the_highest_precedence() {
    let directory = TestDirectory::with_files(&[
        ("themes/t.toml", "ramp = ['red', 'lime', 'blue']\n[tiles]\n4 = 'yellow'\n8 = 'yellow'"),
        ("config.toml", "theme = 't'\nmods = 'rocks'\n[tiles]\n8 = { fill = 'cyan' }"),
    ]);
    let mut app = directory.open_with_board("2 4 8 16/rock {value=8} . .");
    for (cell, expected_color, reason) in [
        (1, "ff0000", "the ramp overrides the mod"),
        (2, "ffff00", "the theme's [tiles] overrides the ramp"),
        (3, "00ffff", "the config's [tiles] overrides the theme's"),
        (4, "ff0000", "the ramp repeats"),
        (5, "77797d", "a tile without a rank keeps the mod's fill"),
        (6, "00ffff", "a number in [tiles] matches a table tile"),
    ] {
        assert_eq!(app.get_tile_color_hex(cell), expected_color, "{reason}");
    }
}

#[test]
fn theme_follows_the_system_dark_mode() {
    let directory = TestDirectory::with_files(&[("config.toml", SYSTEM_THEME_CONFIG)]);
    let mut app = directory.open_app();
    assert_eq!(app.get_background_hex(), "ffffff", "the background of `even-odds`");
    app.send(Event::DarkModeChanged(true));
    assert_eq!(app.get_background_hex(), "000000", "the background of `high-contrast`");
}

#[test]
fn theme_gap_determines_the_cell_geometry() {
    let directory = TestDirectory::with_files(&[("config.toml", SYSTEM_THEME_CONFIG)]);
    let mut app = directory.open_app();
    let first_cell = app.get_cell_rect(1);
    assert_eq!(app.get_cell_rect(2).x - first_cell.right(), 20, "the gap of `even-odds`");
    assert_eq!(first_cell.width, (500 - 5 * 20) / 4);
}

#[test]
fn zero_durations_disable_animation() {
    const TILE_64_HEX: &str = "f65e3b";
    let directory = TestDirectory::with_files(&[("config.toml", "theme = 'cascade'")]);
    let mut app = directory.open_with_board("32 . . 32");
    assert!(!app.press("left").app.is_animating());
    let cell = app.get_cell_rect(1);
    assert_eq!(app.get_pixel_hex(cell.x + 5, cell.y + 5), TILE_64_HEX);
}

#[test]
fn every_drawn_color_comes_from_the_theme() {
    let classic: toml::Table = read_project_file("themes/classic.toml").parse().unwrap();
    let colors: String = classic["colors"].as_table().unwrap().keys().map(|key| format!("{key} = 'blue'\n")).collect();
    let config = format!("mods = 'powerups'\nramp = ['blue']\n[colors]\n{colors}");
    let directory = TestDirectory::with_files(&[("config.toml", &config)]);
    let mut app = directory.open_with_seed(1);
    // Blending can round the blue channel down.
    let is_blue = |&[red, green, blue, _]: &[u8; 4]| red == 0 && green == 0 && blue >= 253;
    for keys in [
        "left up right i tab",
        "i",
        "t",
        "f1",
        "o",
        "left",
        "escape escape escape escape v",
        "escape",
        "escape f12 x enter",
        "f12 ctrl+e",
    ] {
        app.press(keys).advance_ms(50);
        assert!(app.app.draw().0.pixels().iter().all(is_blue), "after pressing {keys}");
    }
}

#[test]
fn interface_text_is_readable_in_accessible_themes() {
    use ColorRole::*;
    let mut role_pairs = vec![
        (ScoreLabel, Score),
        (ScoreText, Score),
        (Points, Score),
        (ButtonText, Button),
        (ButtonText, ButtonHover),
        (AccentText, Accent),
        (ErrorText, Error),
        (NoticeText, Notice),
        (DisabledText, Background),
    ];
    for text_role in [Text, Muted, Title] {
        role_pairs.extend([Background, Panel, PanelHover].map(|background_role| (text_role, background_role)));
    }
    for theme in ACCESSIBLE_THEMES.map(load_bundled_theme) {
        for &(text_role, background_role) in &role_pairs {
            let background = theme[background_role].over(theme[Background]);
            let contrast = theme[text_role].over(background).contrast_ratio(background);
            assert!(contrast >= MIN_TEXT_CONTRAST, "{}: {text_role:?} on {background_role:?}", theme.name);
        }
    }
}

#[test]
fn tile_text_is_readable_in_accessible_themes() {
    for theme in ACCESSIBLE_THEMES.map(load_bundled_theme) {
        for style in list_sample_styles(&theme) {
            let fill = style.fill.unwrap().color;
            let text = theme.pick_tile_text_color(fill, style.text);
            assert!(text.contrast_ratio(fill) >= MIN_TEXT_CONTRAST, "{}: {text:?} on {fill:?}", theme.name);
        }
    }
}

#[test]
fn overlay_text_is_readable_over_any_tile_in_accessible_themes() {
    use ColorRole::{Lose, LoseText, Win, WinText};
    for theme in ACCESSIBLE_THEMES.map(load_bundled_theme) {
        for style in list_sample_styles(&theme) {
            let fill = style.fill.unwrap().color;
            for (text_role, overlay_role) in [(WinText, Win), (LoseText, Lose)] {
                let contrast = theme[text_role].contrast_ratio(theme[overlay_role].over(fill));
                assert!(contrast >= MIN_TEXT_CONTRAST, "{}: {text_role:?} over {fill:?}", theme.name);
            }
        }
    }
}

/// Every type of color vision perceives lightness, but each weights the linear RGB channels differently.
#[test]
fn adjacent_ranks_differ_in_lightness_in_accessible_themes() {
    for theme in ACCESSIBLE_THEMES.map(load_bundled_theme) {
        for (vision, weights) in [
            ("normal vision", [0.21, 0.72, 0.07]),
            ("protanopia", [0.11, 0.80, 0.09]),
            ("deuteranopia", [0.28, 0.68, 0.04]),
            ("tritanopia", [0.23, 0.77, 0.0]),
        ] {
            let measure_lightness = |rank| {
                let color = resolve_style(&theme, Some(rank), TileStyle::default()).fill.unwrap().color;
                color.to_linear_rgb().iter().zip(weights).map(|(channel, weight)| channel * weight).sum::<f32>().cbrt()
            };
            for rank in 1..=32 {
                let difference = (measure_lightness(rank) - measure_lightness(rank + 1)).abs();
                assert!(difference >= 0.1, "{} with {vision}: ranks {rank} and {}", theme.name, rank + 1);
            }
        }
    }
}
