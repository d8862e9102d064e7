//! The format of `config.toml`.
//!
//! The doc comments of these types become descriptions in `schema/config.json`, which editors show to users.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_untagged::UntaggedEnumVisitor;

use crate::common::{BoardSize, OptionValue, text};
use crate::settings::keys::Command;
use crate::settings::style::{OneOrMany, build_string_or_integer_schema, generate_schema};

/// The value of `size` that keeps each mod's board size.
pub const AUTO_SIZE: &str = "auto";

pub fn generate_config_schema() -> String {
    generate_schema::<Config>("Config", "The config of lua2048.")
}

/// The keys that are valid only in the config.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The names or paths of the mods, which are stacked on classic in this order.
    pub mods: Option<OneOrMany>,
    /// Overrides the size of a rectangular board: "5x4", 5 for a square, or "auto" to keep the mod's size.
    #[serde(deserialize_with = "deserialize_size")]
    #[schemars(schema_with = "build_string_or_integer_schema", skip_serializing)]
    pub size: Option<BoardSize>,
    /// The name or path of the theme, or { light =, dark = } to follow the system's color scheme.
    pub theme: Option<ThemeChoice>,
    /// Whether sound is enabled. The speaker button also sets this key.
    pub sound: bool,
    /// The sound volume: a percentage from 0 to 100, or a fraction from 0.0 to 1.0.
    #[serde(deserialize_with = "deserialize_volume")]
    pub volume: Option<f32>,
    /// Whether tiles move instantly, with no shaking or flying effects.
    pub reduce_motion: bool,
    /// Whether the move count and the play time are shown below the score.
    pub moves_and_time: Option<bool>,
    /// The option values of each mod, by mod name.
    pub options: BTreeMap<String, BTreeMap<String, OptionValue>>,
    pub window: WindowConfig,
    /// A key or a list of keys for each command, such as ["u", "ctrl+z"].
    pub keys: BTreeMap<Command, OneOrMany>,
    /// The keys for the actions and directions that mods define, by action or direction name.
    pub mod_keys: BTreeMap<String, OneOrMany>,
}

#[derive(Clone, Debug, JsonSchema)]
#[schemars(untagged)]
pub enum ThemeChoice {
    Fixed(String),
    FollowSystem(LightAndDark),
}

impl<'de> Deserialize<'de> for ThemeChoice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a theme name in quotes, or { light =, dark = }")
            .string(|name| Ok(Self::Fixed(name.to_owned())))
            .map(|table| table.deserialize().map(Self::FollowSystem))
            .deserialize(deserializer)
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LightAndDark {
    pub light: String,
    pub dark: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WindowConfig {
    /// The window width in logical pixels, before the system's display scaling.
    #[serde(deserialize_with = "deserialize_window_dimension")]
    pub width: u32,
    /// The window height in logical pixels, before the system's display scaling.
    #[serde(deserialize_with = "deserialize_window_dimension")]
    pub height: u32,
    pub fullscreen: bool,
    pub presenter: PresenterChoice,
}

impl Default for WindowConfig {
    fn default() -> Self {
        Self { width: 540, height: 720, fullscreen: false, presenter: PresenterChoice::Auto }
    }
}

/// The backend that presents frames on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema, clap::ValueEnum)]
#[schemars(rename_all = "lowercase")]
pub enum PresenterChoice {
    /// The GPU where there is one
    Auto,
    /// Through pixels and wgpu
    Gpu,
    /// Through softbuffer
    Software,
}

impl<'de> Deserialize<'de> for PresenterChoice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        clap::ValueEnum::from_str(name.trim(), true)
            .map_err(|_| D::Error::custom(text::format_unknown_name("presenter", &name, ["auto", "gpu", "software"])))
    }
}

fn deserialize_size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<BoardSize>, D::Error> {
    let parse_size = |text: &str| {
        let size = (!text.eq_ignore_ascii_case(AUTO_SIZE)).then(|| text.parse());
        size.transpose().map_err(serde_untagged::de::Error::custom)
    };
    UntaggedEnumVisitor::new()
        .expecting("a size such as \"5x5\" or 5")
        .string(parse_size)
        .i64(|side_length| parse_size(&side_length.to_string()))
        .deserialize(deserializer)
}

fn deserialize_volume<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f32>, D::Error> {
    let check_range = |percent: f64| match percent {
        0.0..=100.0 => Ok(Some(percent as f32)),
        _ => Err(serde_untagged::de::Error::custom(format!("expected a number from 0 to 100, got {percent}"))),
    };
    UntaggedEnumVisitor::new()
        .expecting("a number from 0 to 100")
        .i64(|percent| check_range(percent as f64))
        // The decimal point distinguishes the fraction 1.0 from 1%.
        .f64(|number| check_range(if (0.0..=1.0).contains(&number) { 100.0 * number } else { number }))
        .deserialize(deserializer)
}

fn deserialize_window_dimension<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match f32::deserialize(deserializer)? {
        length @ 100.0..=8192.0 => Ok(length as u32),
        length => Err(D::Error::custom(format!("expected a number from 100 to 8192, got {length}"))),
    }
}
