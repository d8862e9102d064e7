//! Finds the characters that no installed font can draw.

use crate::render::Fonts;
use crate::settings::FontConfig;

const MAX_CHECKED_CHARACTERS: usize = 2000;
const MAX_LISTED_CHARACTERS: usize = 8;

/// Returns a warning that lists the `characters` that have no glyph on this computer, if there are any.
pub fn describe_missing_glyphs(characters: impl Iterator<Item = char>, font_config: &FontConfig) -> Option<String> {
    let text: String = characters.take(MAX_CHECKED_CHARACTERS).collect();
    if text.is_empty() {
        return None;
    }
    let missing = Fonts::new(font_config).find_missing_characters(&text);
    let codes: Vec<_> =
        missing.chars().take(MAX_LISTED_CHARACTERS).map(|c| format!("{c} (U+{:04X})", u32::from(c))).collect();
    (!codes.is_empty()).then(|| format!("no font on this computer can draw {}", codes.join(", ")))
}
