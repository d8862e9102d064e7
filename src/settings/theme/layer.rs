use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::settings::source_map::SourceMap;
use crate::settings::style::{StyleConfig, generate_schema};

/// One parsed file that contributes to a theme: the config, the theme itself or one of its ancestors.
#[derive(Clone, Debug, Default)]
pub struct ThemeLayer {
    pub metadata: ThemeMetadata,
    pub style: StyleConfig,
    pub source_map: SourceMap,
    /// The base directory of the relative paths in the file.
    pub directory: PathBuf,
}

/// The keys that are valid only in a theme.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ThemeMetadata {
    /// The parent theme, which supplies the keys that this file does not set.
    pub inherits: Option<String>,
    /// The display name in the picker. Flags and the config use the file name.
    pub name: Option<String>,
    pub author: Option<String>,
}

pub fn generate_theme_schema() -> String {
    generate_schema::<ThemeMetadata>("Theme", "A theme of lua2048.")
}
