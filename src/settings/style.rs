//! The style keys, which are valid in both a theme file and `config.toml`.
//!
//! The doc comments of these types become descriptions in `schema/`, which editors show to users.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_untagged::UntaggedEnumVisitor;

use super::Easing;
use crate::common::text;
use crate::media::{ColorRole, SoundKind};

// The schema of a whole file. Parsing deserializes the two parts separately, because `flatten` loses error locations.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct WithStyle<T> {
    #[schemars(flatten)]
    _specific: T,
    #[schemars(flatten)]
    _style: StyleConfig,
}

/// Returns the JSON schema of a file with the keys of `T` and the style keys.
pub fn generate_schema<T: JsonSchema>(title: &str, description: &str) -> String {
    // TOML editors support draft 7.
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<WithStyle<T>>();
    schema.insert("title".to_owned(), title.into());
    schema.insert("description".to_owned(), description.into());
    format!("{:#}\n", schema.as_value())
}

/// The keys that are valid in both a theme and the config.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StyleConfig {
    /// An installed font family, "monospace", or the path of a font file. From a list, the first available is used.
    pub font: Option<OneOrMany>,
    /// The font of tile labels, in the same format as `font`.
    pub tile_font: Option<OneOrMany>,
    /// The font weight of tile labels, from 100 to 900.
    pub tile_weight: Option<FontWeight>,
    /// The gap between tiles, in pixels of a 4x4 board that is 500 pixels wide.
    pub gap: Option<f32>,
    /// The corner radius of tiles and buttons.
    pub radius: Option<f32>,
    /// The corner radius of the board.
    pub board_radius: Option<f32>,
    /// The border width of tiles and primary buttons.
    pub border: Option<f32>,
    /// The height of the bottom edge that makes a tile or button look raised.
    pub edge: Option<f32>,
    /// The blur radius of a tile's shadow.
    pub shadow: Option<f32>,
    /// The offset of a tile's shadow, as [right, down].
    pub shadow_offset: Option<[f32; 2]>,
    /// The scale factor of tile glow. 0 disables glow.
    pub glow: Option<f32>,
    /// The minimum contrast ratio between a label and its tile. A label with less gets a more readable color.
    pub min_contrast: Option<f32>,
    /// The minimum color difference between ramp fills. A fill that is closer to an earlier one is lightened or darkened.
    /// It applies to the ramp of this file or of a parent.
    pub min_difference: Option<f32>,
    /// Tile styles by rank, for any mod. The list repeats after its last entry.
    pub ramp: Option<Vec<TileEntry>>,
    /// Tile images by rank: a directory, or a list of files.
    pub images: Option<OneOrMany>,
    /// Tile labels by rank: text or emoji.
    pub labels: Option<Vec<StringOrInteger>>,
    /// Whether a tile with a theme's image or label also shows its number, as a small badge.
    pub number_badge: Option<bool>,
    /// Whether long numbers are abbreviated, such as 131072 to 131k.
    pub short_numbers: Option<bool>,
    /// The path of an image that covers the window.
    pub background_image: Option<String>,
    /// The parts of the game screen to hide: "description", "buttons" or both.
    pub hide: Option<OneOrMany>,
    /// Custom color names, which are valid wherever a color is expected.
    pub palette: BTreeMap<String, String>,
    /// The colors of the game screen, menus and cards.
    pub colors: BTreeMap<ColorRole, String>,
    /// The styles of individual tiles.
    pub tiles: BTreeMap<String, TileEntry>,
    pub animation: AnimationTable,
    /// WAV or Ogg files that replace the built-in sounds. An empty string mutes a sound.
    pub sounds: BTreeMap<SoundKind, String>,
}

/// Durations are in milliseconds. 0 disables that animation.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AnimationTable {
    /// The duration of a tile's slide.
    pub slide_ms: Option<f32>,
    /// The duration of a new tile's growth and of a merged tile's pop.
    pub pop_ms: Option<f32>,
    /// The time for which gained points float up from the score.
    pub points_ms: Option<f32>,
    /// The fade-in duration of the win and game-over cards.
    pub fade_ms: Option<f32>,
    /// The timing function of a tile's slide.
    #[schemars(with = "Option<Easing>")]
    pub easing: Option<String>,
}

/// A tile style: a fill, or a table of properties.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(untagged)]
pub enum TileEntry {
    Fill(String),
    Table(TileTable),
}

impl TileEntry {
    pub fn to_table(&self) -> TileTable {
        match self {
            Self::Fill(fill) => TileTable { fill: Some(fill.clone()), ..TileTable::default() },
            Self::Table(table) => table.clone(),
        }
    }
}

impl<'de> Deserialize<'de> for TileEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a color in quotes, or { fill =, text =, image =, label = }")
            .string(|fill| Ok(Self::Fill(fill.to_owned())))
            .map(|table| table.deserialize().map(Self::Table))
            .deserialize(deserializer)
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TileTable {
    /// The background color or gradient.
    pub fill: Option<String>,
    /// The label color. Default: whichever of `tile_dark_text` and `tile_light_text` has more contrast.
    pub text: Option<String>,
    /// The glow intensity, from 0 to 1.
    pub glow: Option<f32>,
    /// The border color.
    pub border: Option<String>,
    /// The path of an image.
    pub image: Option<String>,
    /// Text or an emoji that replaces the tile's number.
    pub label: Option<StringOrInteger>,
}

/// A string. An integer needs no quotes.
#[derive(Clone, Debug, JsonSchema)]
pub struct StringOrInteger(#[schemars(schema_with = "build_string_or_integer_schema")] pub String);

impl<'de> Deserialize<'de> for StringOrInteger {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a string in quotes, or an integer")
            .string(|text| Ok(Self(text.to_owned())))
            .i64(|number| Ok(Self(number.to_string())))
            .deserialize(deserializer)
    }
}

pub fn build_string_or_integer_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({ "type": ["string", "integer"] })
}

/// A number, or a name such as "normal" or "bold".
#[derive(Clone, Copy, Debug, JsonSchema)]
pub struct FontWeight(#[schemars(schema_with = "build_string_or_integer_schema")] pub f32);

impl<'de> Deserialize<'de> for FontWeight {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// The names of the weights 100, 200, ..., 900.
        const WEIGHT_NAMES: [&str; 9] =
            ["thin", "extralight", "light", "normal", "medium", "semibold", "bold", "extrabold", "black"];
        let StringOrInteger(value) = StringOrInteger::deserialize(deserializer)?;
        let normalized = value.to_lowercase().replace([' ', '-'], "").replace("regular", "normal");
        let name_index = WEIGHT_NAMES.iter().position(|name| *name == normalized);
        let weight = name_index.map(|index| 100.0 * (index + 1) as f32).or(value.parse().ok());
        weight.map(Self).ok_or_else(|| D::Error::custom(text::format_unknown_name("weight", &value, WEIGHT_NAMES)))
    }
}

/// A string, or a list of strings.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[schemars(untagged)]
pub enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl OneOrMany {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Many(values) => values,
        }
    }
}

impl<'de> Deserialize<'de> for OneOrMany {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a string in quotes, or a list of strings")
            .string(|value| Ok(Self::One(value.to_owned())))
            .seq(|values| values.deserialize().map(Self::Many))
            .deserialize(deserializer)
    }
}
