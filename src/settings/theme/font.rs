//! Finds a theme's fonts by family name or by path.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use cosmic_text::fontdb::{Database, FaceInfo, Family, ID, Source};

use crate::bail;
use crate::common::{Error, Result, text};
use crate::content::{ContentLoader, has_extension, resolve_path};

const MAX_FONT_SIZE_MB: u64 = 64;
const MAX_FALLBACK_FONTS: usize = 32;
const FONT_EXTENSIONS: [&str; 4] = ["ttf", "otf", "ttc", "otc"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FontConfig {
    pub menus: Font,
    pub tiles: Font,
    pub tile_weight: u16,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Font {
    #[default]
    Bundled,
    /// A family in [`get_system_fonts`], and the ID of a face if the theme named a specific one.
    Installed(String, Option<ID>),
    /// The contents of a font file.
    File(Arc<Vec<u8>>),
}

/// Returns the installed fonts. The scan can take 100 ms and is usually not needed, so it runs on the first call.
pub fn get_system_fonts() -> &'static Database {
    static FONTS: LazyLock<Database> = LazyLock::new(|| {
        let mut fonts = Database::new();
        fonts.load_system_fonts();
        fonts
    });
    &FONTS
}

impl Font {
    const BUNDLED_FAMILY: &str = "Inter";

    /// Returns the first available font of `candidates`, as in CSS. If none is available, returns the first error.
    pub(super) fn find_first_available(
        content: &ContentLoader,
        candidates: &[String],
        directory: &Path,
    ) -> Result<Self> {
        let mut first_error = None;
        for name_or_path in candidates.iter().take(MAX_FALLBACK_FONTS) {
            match Self::find(content, name_or_path, directory) {
                Ok(font) => return Ok(font),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        first_error.map_or(Ok(Self::Bundled), Err)
    }

    /// Finds a family by name, or reads a file relative to `directory`.
    fn find(content: &ContentLoader, name_or_path: &str, directory: &Path) -> Result<Self> {
        // A pasted line of `fc-list` has the form `path: family:style=style`. Its path is ignored.
        let name_or_path = match name_or_path.split_once(": ") {
            Some((_, name)) if name_or_path.contains(":style=") => name,
            _ => name_or_path,
        };
        let path = resolve_path(directory, name_or_path);
        if has_extension(&path, &FONT_EXTENSIONS) || name_or_path.contains(std::path::is_separator) {
            let bytes = content.read_bytes(&path, MAX_FONT_SIZE_MB);
            let bytes = Arc::new(bytes.map_err(|error| Error::new(format!("the font {error}")))?);
            if Database::new().load_font_source(Source::Binary(bytes.clone())).is_empty() {
                bail!("`{name_or_path}` is not a TrueType or OpenType font");
            }
            return Ok(Self::File(bytes));
        }
        // Both `fc-list` and CSS separate alternative names with commas.
        let (names, styles) = name_or_path.split_once(":style=").unwrap_or((name_or_path, ""));
        let style = styles.split(',').next().unwrap_or_default();
        let mut normalized_names = names.split(',').take(MAX_FALLBACK_FONTS).map(normalize_font_name);
        if let Some(font) = normalized_names.find_map(|name| Self::find_by_name(&name, style)) {
            return Ok(font);
        }
        let faces = get_system_fonts().faces();
        let mut families: Vec<_> = faces.flat_map(|face| &face.families).map(|(family, _)| family).collect();
        families.sort();
        families.dedup();
        bail!("{}", text::format_unknown_name("font", names.trim(), &families))
    }

    /// `name` is a normalized family name, PostScript name or generic family. `style` may be empty.
    fn find_by_name(name: &str, style: &str) -> Option<Self> {
        if name == normalize_font_name(Self::BUNDLED_FAMILY) {
            return Some(Self::Bundled);
        }
        let fonts = get_system_fonts();
        let get_family = |face: &FaceInfo| face.families.first().map_or_default(|(family, _)| family.clone());
        let find_family = |name: &str| {
            let has_name =
                |face: &&FaceInfo| face.families.iter().any(|(family, _)| normalize_font_name(family) == name);
            fonts.faces().find(has_name).map(get_family)
        };
        let find_face = |name: &str| {
            let has_name =
                |face: &&FaceInfo| normalize_font_name(&face.post_script_name).trim_end_matches("regular") == name;
            fonts.faces().find(has_name).map(|face| Self::Installed(get_family(face), Some(face.id)))
        };
        let (generic_family, family_suffix) = match name {
            "monospace" | "mono" => (Family::Monospace, "Mono"),
            "serif" => (Family::Serif, "Serif"),
            "sansserif" | "sans" | "systemui" => (Family::SansSerif, "Sans"),
            _ => {
                let styled_face =
                    if style.is_empty() { None } else { find_face(&format!("{name}{}", normalize_font_name(style))) };
                return styled_face
                    .or_else(|| find_family(name).map(|family| Self::Installed(family, None)))
                    .or_else(|| find_face(name));
            }
        };
        // The system's default for a generic family is not always installed.
        let family = find_family(&normalize_font_name(fonts.family_name(&generic_family)))
            .or_else(|| fonts.faces().map(get_family).filter(|family| family.ends_with(family_suffix)).min());
        Some(family.map_or(Self::Bundled, |family| Self::Installed(family, None)))
    }
}

/// Keeps only lowercase letters and digits, because spellings of a name differ in case, spaces, quotes and escapes.
fn normalize_font_name(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
