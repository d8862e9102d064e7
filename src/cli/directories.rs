//! The global `--home` and `--data` flags.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PathBufValueParser, TypedValueParser};

use crate::content::{ContentLoader, find_config_directory, find_data_directory, resolve_path};

#[derive(clap::Args)]
#[command(next_help_heading = "Folders")]
pub struct DirectoryArgs {
    /// The directory of config.toml, mods/ and themes/
    #[arg(long, global = true, env = "LUA2048_HOME", value_name = "DIR", value_parser = path_parser())]
    pub home: Option<PathBuf>,
    /// The directory of saved games and replays
    #[arg(long, global = true, env = "LUA2048_DATA", value_name = "DIR", value_parser = path_parser())]
    data: Option<PathBuf>,
}

impl DirectoryArgs {
    pub fn create_loader(&self) -> Result<ContentLoader> {
        Ok(ContentLoader::new(&find_config_directory(self.home.clone())?))
    }

    pub fn find_data_directory(&self) -> Result<PathBuf> {
        Ok(find_data_directory(self.data.clone())?)
    }
}

/// Expands a leading `~`, which not every shell does, and none does after `=`.
pub fn path_parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(|path| resolve_path(Path::new(""), path))
}
