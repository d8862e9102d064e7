//! Finds corrupt assets in a theme, and settings that are valid but probably unintended.

use std::collections::BTreeSet;

use super::glyphs::describe_missing_glyphs;
use crate::common::text::compile_regex;
use crate::common::{Error, ModSource, SourceLocation, text};
use crate::engine::Tile;
use crate::media::{Color, ColorRole, Fill};
use crate::settings::Theme;

/// The minimum contrast ratio that WCAG allows for large text.
const MIN_CONTRAST: f32 = 3.0;

/// Each text color, with a background that it is drawn on.
const TEXT_BACKGROUND_PAIRS: [(ColorRole, ColorRole); 12] = [
    (ColorRole::Text, ColorRole::Background),
    (ColorRole::Title, ColorRole::Background),
    (ColorRole::Muted, ColorRole::Background),
    (ColorRole::Text, ColorRole::Panel),
    (ColorRole::Text, ColorRole::PanelHover),
    (ColorRole::ScoreLabel, ColorRole::Score),
    (ColorRole::ScoreText, ColorRole::Score),
    (ColorRole::ButtonText, ColorRole::Button),
    (ColorRole::ButtonText, ColorRole::ButtonHover),
    (ColorRole::AccentText, ColorRole::Accent),
    (ColorRole::ErrorText, ColorRole::Error),
    (ColorRole::NoticeText, ColorRole::Notice),
];

/// Decodes every image and sound of `theme`, and returns the errors.
pub fn find_corrupt_assets(theme: &Theme) -> Vec<Error> {
    let image_errors = theme.all_images().filter_map(|image| image.decode_for_size([1, 1]).err());
    image_errors.chain(theme.sounds.values().flatten().filter_map(|clip| clip.decode().err())).collect()
}

/// The literals in `mods` determine which tile names are known.
pub fn collect_warnings(theme: &Theme, default_theme: &Theme, mods: &[ModSource]) -> Vec<Error> {
    [
        find_low_contrast(theme, default_theme),
        find_misspelled_tiles(theme, mods),
        find_unused_colors(theme),
        find_missing_glyphs(theme),
    ]
    .concat()
}

/// Skips base16 schemes, which must define every name. Their locations have no line.
fn find_unused_colors(theme: &Theme) -> Vec<Error> {
    let user_names =
        theme.unused_palette_names.iter().filter(|(_, location)| is_in_user_file(location) && location.line.is_some());
    let create_warning = |(name, location): &(String, SourceLocation)| {
        Error::new(format!("no color of this theme or its parents uses `{name}`")).with_location(location.clone())
    };
    user_names.map(create_warning).collect()
}

fn find_missing_glyphs(theme: &Theme) -> Vec<Error> {
    let styles = theme.ramp.iter().chain(theme.tiles.iter().map(|(_, style)| style));
    let labels = theme.labels.iter().chain(styles.filter_map(|style| style.label.as_ref()));
    let warning = describe_missing_glyphs(labels.flat_map(|label| label.chars()), &theme.fonts);
    Vec::from_iter(warning.map(|warning| Error::new(warning).with_location(SourceLocation::from_file(&theme.name))))
}

/// Checks only the user's files. A pair of colors passes if its contrast is no lower than in `default_theme`.
fn find_low_contrast(theme: &Theme, default_theme: &Theme) -> Vec<Error> {
    let get_contrast = |theme: &Theme, foreground: ColorRole, background: ColorRole| {
        compute_min_contrast(theme[foreground], theme.fill(background), theme[ColorRole::Background])
    };
    let create_warning = |subject: String, contrast: f32, location: &SourceLocation| {
        Error::new(format!(
            "{subject} is hard to read: the contrast ratio is {contrast:.1}; expected at least {MIN_CONTRAST}"
        ))
        .with_location(location.clone())
    };
    let mut warnings = Vec::new();
    for (foreground, background) in TEXT_BACKGROUND_PAIRS {
        let contrast = get_contrast(theme, foreground, background);
        if contrast < MIN_CONTRAST.min(get_contrast(default_theme, foreground, background) - 0.1) {
            let locations = [foreground, background, ColorRole::Background]
                .into_iter()
                .filter_map(|role| theme.locations.get(&format!("colors.{}", role.name())));
            let location = locations.into_iter().find(|location| is_in_user_file(location)).cloned();
            if location.is_none() && theme.is_bundled() {
                continue;
            }
            let location = location.unwrap_or_else(|| SourceLocation::from_file(&theme.name));
            warnings.push(create_warning(
                format!("`{}` on `{}`", foreground.name(), background.name()),
                contrast,
                &location,
            ));
        }
    }
    let rank_styles = theme
        .ramp
        .iter()
        .zip(0..)
        .map(|(style, index)| (format!("ramp.{index}"), format!("rank {}", index + 1), style));
    let tile_styles =
        theme.tiles.iter().map(|(tile, style)| (format!("tiles.{tile}"), format!("the tile {tile}"), style));
    for (path, name, style) in rank_styles.chain(tile_styles).filter(|(.., style)| style.image.is_none()) {
        let (Some(fill), Some(location)) = (&style.fill, theme.locations.get(&path)) else { continue };
        let contrast = compute_min_contrast(
            theme.pick_tile_text_color(fill.color, style.text),
            &fill.color.into(),
            theme.empty_cell_color(),
        );
        if contrast < MIN_CONTRAST && is_in_user_file(location) {
            warnings.push(create_warning(format!("the text of {name}"), contrast, location));
        }
    }
    warnings
}

/// Finds the keys of `[tiles]` that occur in none of `mods`, and are either text or one edit from a power of two.
fn find_misspelled_tiles(theme: &Theme, mods: &[ModSource]) -> Vec<Error> {
    let powers: Vec<_> = (7..20).map(|exponent| (1u32 << exponent).to_string()).collect();
    let literals = collect_literals(mods);
    let mut warnings = Vec::new();
    for (tile, _) in &theme.tiles {
        let key = tile.label().to_lowercase();
        let power = powers.iter().find(|power| strsim::damerau_levenshtein(power, &key) == 1);
        let is_misspelled = match tile {
            Tile::Text(_) => !literals.contains(&key),
            // A power of two times a small odd factor, such as 192, is a tile in many games.
            Tile::Number(number) => {
                let odd_part = number.to_integer().map(|integer| integer >> integer.trailing_zeros().min(63));
                power.is_some() && key.len() >= 3 && odd_part.is_none_or(|odd| odd > 15) && !literals.contains(&key)
            }
            Tile::Table(_) => false,
        };
        if is_misspelled {
            let known: Vec<_> = literals.iter().cloned().collect();
            let hint = power
                .or_else(|| text::find_closest_match(&key, &known))
                .map(|closest| format!("did you mean `{closest}`?"));
            let mut warning = Error::new(format!("no installed mod has a tile `{}`", tile.label()));
            warning.hint = hint;
            warnings.push(warning.with_location(theme.locations.get(&format!("tiles.{tile}")).cloned()));
        }
    }
    warnings
}

/// Returns the integers and single-word strings in the code of `mods`, in lower case.
fn collect_literals(mods: &[ModSource]) -> BTreeSet<String> {
    let pattern = compile_regex(r#""([^"\s]+)"|'([^'\s]+)'|\b(\d+)\b"#);
    let mut literals = BTreeSet::new();
    for (_, code) in mods.iter().flat_map(ModSource::lua_files) {
        let matches = pattern.captures_iter(&code).filter_map(|captures| captures.iter().skip(1).flatten().next());
        literals.extend(matches.map(|literal| literal.as_str().to_lowercase()));
    }
    literals
}

fn compute_min_contrast(foreground: Color, background: &Fill, backdrop: Color) -> f32 {
    let contrasts = background
        .stop_colors()
        .into_iter()
        .map(|background| background.over(backdrop))
        .map(|opaque| foreground.over(opaque).contrast_ratio(opaque));
    contrasts.fold(f32::MAX, f32::min)
}

fn is_in_user_file(location: &SourceLocation) -> bool {
    !location.file.starts_with("bundled/")
}
