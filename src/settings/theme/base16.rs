//! Converts a base16 scheme to the palette from which the theme `base` derives its colors.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::layer::ThemeMetadata;
use crate::common::{Error, Result, SourceLocation};
use crate::media::Color;
use crate::settings::style::StyleConfig;

/// The implicit parent of every base16 scheme.
pub const BASE_THEME: &str = "base";

/// Maps each required base16 key to its name in the palette of [`BASE_THEME`].
const PALETTE_ALIASES: [(&str, &str); 10] = [
    ("base00", "paper"),
    ("base05", "ink"),
    ("base08", "red"),
    ("base09", "orange"),
    ("base0a", "yellow"),
    ("base0b", "green"),
    ("base0c", "cyan"),
    ("base0d", "blue"),
    ("base0e", "purple"),
    ("base0f", "brown"),
];

/// The values are strings, because YAML would parse `181818` as a number. A key without a value has `None`.
type Base16Palette = BTreeMap<String, Option<String>>;

/// The current base16 format. The legacy format has its colors at the top level, and `scheme` instead of `name`.
#[derive(Deserialize)]
struct Base16Scheme {
    name: Option<String>,
    author: Option<String>,
    palette: Option<Base16Palette>,
}

pub fn parse_scheme(file: &str, source: &str) -> Result<(ThemeMetadata, StyleConfig)> {
    let convert_error = |error: serde_saphyr::Error| {
        let line = error.location().map(|location| location.line() as usize);
        Error::new(format!("the file is not a base16 scheme: {}", error.without_snippet()))
            .with_location(SourceLocation { file: file.to_owned(), line })
    };
    let Base16Scheme { mut name, author, palette } = serde_saphyr::from_str(source).map_err(convert_error)?;
    let entries = palette.map_or_else(|| serde_saphyr::from_str::<Base16Palette>(source), Ok).map_err(convert_error)?;

    let mut style = StyleConfig::default();
    for (key, value) in entries {
        let key = key.to_lowercase();
        if key == "scheme" {
            name = name.or(value);
        } else if key.starts_with("base") {
            let line_index = source.lines().position(|line| line.to_lowercase().trim_start().starts_with(&key));
            let location = SourceLocation { file: file.to_owned(), line: line_index.map(|index| index + 1) };
            let color = parse_hex_color(&key, value).map_err(|error| error.with_location(location))?;
            style.palette.insert(key, color);
        }
    }
    for (key, alias) in PALETTE_ALIASES {
        if !style.palette.contains_key(key) {
            let error = Error::new(format!("the base16 scheme has no `{key}`"));
            return Err(error.with_location(SourceLocation::from_file(file)));
        }
        style.palette.insert(alias.to_owned(), key.to_owned());
    }
    Ok((ThemeMetadata { inherits: None, name, author }, style))
}

/// Validates `value`, and returns it with a `#` prefix.
fn parse_hex_color(key: &str, value: Option<String>) -> Result<String> {
    let value = value.ok_or_else(|| {
        Error::new(format!("`{key}` has no color")).with_hint("a color needs quotes, because `#` starts a comment")
    })?;
    let color = format!("#{}", value.trim().trim_start_matches('#').trim_start_matches("0x"));
    Color::parse(&color, [])?;
    Ok(color)
}
