//! The mods and option values that define a game, as plain data from which any thread can build its own rules.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::numbers::serialize_as_integer_if_whole;
use super::{BoardSize, Date, Error, ModSource, Result, SourceLocation};
use crate::bail;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModStack {
    /// The mods in load order, starting with the base mod.
    pub mods: Vec<Arc<ModSource>>,
    /// If several entries set the same option, the last one wins.
    pub option_overrides: Vec<OptionOverride>,
    /// Overrides the size of a rectangular board.
    pub size: Option<BoardSize>,
    /// Whether `size` is an error for a non-rectangular board, as with `--size`. A size from the config is ignored.
    pub is_size_required: bool,
    /// The date of a daily game. It determines the seed, and each date has separate saved games.
    pub daily_date: Option<Date>,
}

impl ModStack {
    /// Returns the index of the last mod that contains `path`, because any mod can refer to another's files.
    /// For a missing file, returns the mod to report the error for: the last directory mod, or else the last mod.
    pub fn find_mod_index_for_file(&self, path: &str) -> usize {
        let containing_index = self.mods.iter().rposition(|source| source.find_file(path).is_ok());
        containing_index
            .or_else(|| self.mods.iter().rposition(|source| source.directory_files.is_some()))
            .unwrap_or(self.mods.len() - 1)
    }

    /// Returns the code of the Lua file that error messages refer to as `display_path`.
    pub fn find_lua_code(&self, display_path: &str) -> Option<String> {
        let mut files = self.mods.iter().flat_map(|source| source.lua_files());
        files.find(|(path, _)| path == display_path).map(|(_, code)| code)
    }

    /// Compares the stacks, ignoring `is_size_required` and the source locations of option overrides.
    pub fn has_same_rules(&self, other: &Self) -> bool {
        fn strip_location(option: &OptionOverride) -> (&str, &str, &OptionValue) {
            (&option.mod_name, &option.key, &option.value)
        }
        self.mods == other.mods
            && self.size == other.size
            && self.daily_date == other.daily_date
            && self.option_overrides.iter().map(strip_location).eq(other.option_overrides.iter().map(strip_location))
    }
}

/// A value that the user set for a mod's option.
#[derive(Clone, Debug, PartialEq)]
pub struct OptionOverride {
    pub mod_name: String,
    pub key: String,
    pub value: OptionValue,
    /// The location of the value, if it comes from a file.
    pub location: Option<SourceLocation>,
}

/// Parses the argument of `--set`, which is `MOD.OPTION=VALUE`.
impl FromStr for OptionOverride {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.split_once('=').and_then(|(path, value)| Some((path.rsplit_once('.')?, value)));
        let Some(((mod_name, key), value)) = parts else { bail!("expected MOD.OPTION=VALUE, such as hex.radius=3") };
        let value = OptionValue::Text(value.trim().to_owned());
        Ok(Self { mod_name: mod_name.trim().to_owned(), key: key.trim().to_owned(), value, location: None })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "expected a number, a string, true or false")]
pub enum OptionValue {
    Bool(bool),
    Number(#[serde(serialize_with = "serialize_as_integer_if_whole")] f64),
    Text(String),
}

impl fmt::Display for OptionValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}
