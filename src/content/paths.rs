//! Locates the config and data directories, and converts paths from and to the form that users see.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::common::{Error, Result, SourceLocation};

const APP_NAME: &str = env!("CARGO_PKG_NAME");

/// Returns the directory of `config.toml`, `mods/` and `themes/`, which may not exist.
///
/// Without a `requested` path, the current directory is used if it contains `config.toml` and `mods/`.
pub fn find_config_directory(requested: Option<PathBuf>) -> Result<PathBuf> {
    let is_config_directory = |path: &PathBuf| path.join("config.toml").is_file() && path.join("mods").is_dir();
    let requested = requested.or_else(|| std::env::current_dir().ok().filter(is_config_directory));
    resolve_directory(requested, "--home", |base| base.config_dir())
}

/// Returns the directory of saved games and replays, which may not exist.
pub fn find_data_directory(requested: Option<PathBuf>) -> Result<PathBuf> {
    // On Windows `data_dir` equals `config_dir`, and saves must not be written to a watched directory.
    resolve_directory(requested, "--data", |base| if cfg!(windows) { base.cache_dir() } else { base.data_dir() })
}

fn resolve_directory(
    requested: Option<PathBuf>,
    flag: &str,
    get_default_parent: impl Fn(&dyn BaseStrategy) -> PathBuf,
) -> Result<PathBuf> {
    let directory = match requested {
        Some(path) => std::path::absolute(path).map_err(Error::new),
        None => {
            etcetera::choose_base_strategy().map(|base| get_default_parent(&base).join(APP_NAME)).map_err(Error::new)
        }
    };
    directory.map_err(|error| error.with_hint(format!("specify a directory with {flag}")))
}

/// Expands a leading `~` in `path`, or else resolves `path` relative to `base_directory`.
pub fn resolve_path(base_directory: &Path, path: impl AsRef<Path>) -> PathBuf {
    match (path.as_ref().strip_prefix("~"), std::env::home_dir()) {
        (Ok(relative_path), Some(home_directory)) => home_directory.join(relative_path),
        _ => base_directory.join(path),
    }
}

/// Formats `path` for a message: relative to the current directory if it is inside it, unless that is the root.
pub fn display_path(path: &Path) -> String {
    let current_directory = std::env::current_dir().unwrap_or_default();
    let relative_path = path.strip_prefix(&current_directory).ok().filter(|_| current_directory.parent().is_some());
    relative_path.unwrap_or(path).display().to_string()
}

pub fn locate_file(path: &Path) -> SourceLocation {
    SourceLocation::from_file(display_path(path))
}
