//! Explains the entries of `mods/` and `themes/` that look like a mod or a theme, but are not loaded.

use std::path::{Path, PathBuf};

use super::names::{NameIndex, THEME_EXTENSIONS, get_content_name, has_extension, is_archive, is_lua_file};
use super::paths::{display_path, locate_file};
use super::reader::FileReader;
use crate::common::Error;

/// The number of directory levels that are searched for a nested mod.
const MAX_SEARCH_DEPTH: usize = 3;

/// Returns `None` if the entry of `mods/` at `path` is loaded, or does not look like a mod or a theme.
pub fn explain_ignored_mod(reader: &FileReader, user_mods: &NameIndex, path: &Path) -> Option<Error> {
    let is_directory = path.is_dir();
    let error = if is_directory && reader.find_main_file(path).is_none() {
        explain_missing_main_file(reader, path)
    } else if is_directory || is_lua_file(path) {
        let loaded_path = user_mods.find(&get_content_name(path)).filter(|loaded_path| loaded_path != path)?;
        Error::new(format!("{} has the same name and is loaded instead", display_path(&loaded_path)))
            .with_hint("rename one of them")
    } else if has_extension(path, &["zip"]) {
        Error::new("a zip is not loaded from mods/")
            .with_hint("drop it on the window or run `lua2048 install` on it, then remove it")
    } else if is_archive(path) {
        Error::new("an archive is not loaded from mods/").with_hint("extract it there, then remove it")
    } else if has_extension(path, &THEME_EXTENSIONS) {
        Error::new("a theme is not loaded from mods/").with_hint("move it to themes/")
    } else if !path.exists() {
        Error::new("the target of this symlink does not exist")
    } else {
        explain_text_extension(path, is_lua_file)?
    };
    Some(error.with_location(locate_file(path)))
}

/// Returns `None` if the entry of `themes/` at `path` is loaded, or does not look like a mod or a theme.
pub fn explain_ignored_theme(path: &Path) -> Option<Error> {
    let error = if is_lua_file(path) {
        Error::new("a mod is not loaded from themes/").with_hint("move it to mods/")
    } else if is_archive(path) {
        Error::new("an archive is not loaded from themes/").with_hint("extract it there")
    } else {
        explain_text_extension(path, |path| has_extension(path, &THEME_EXTENSIONS))?
    };
    Some(error.with_location(locate_file(path)))
}

pub fn explain_missing_main_file(reader: &FileReader, directory: &Path) -> Error {
    let entries = reader.list_directory(directory);
    let is_misnamed = |path: &&PathBuf| {
        path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().starts_with("init.lua"))
    };
    let hint = if let Some(path) = entries.iter().find(is_misnamed) {
        format!("rename `{}` to `init.lua`", path.file_name().unwrap_or_default().display())
    } else if let Some(nested_path) = find_nested_mod(reader, &entries) {
        let relative_path = nested_path.strip_prefix(directory).unwrap_or(&nested_path);
        format!("move the contents of `{}` up into it", relative_path.display())
    } else {
        "rename its main script to `init.lua`".to_owned()
    };
    Error::new("this directory has no `init.lua`").with_hint(hint).with_location(locate_file(directory))
}

fn find_nested_mod(reader: &FileReader, entries: &[PathBuf]) -> Option<PathBuf> {
    let mut directories = entries.to_vec();
    for _ in 0..MAX_SEARCH_DEPTH {
        directories.retain(|path| path.is_dir());
        if let Some(directory) = directories.iter().find(|path| reader.find_main_file(path).is_some()) {
            return Some(directory.clone());
        }
        directories = directories.iter().flat_map(|path| reader.list_directory(path)).collect();
    }
    None
}

/// Notepad and browsers append `.txt`, and Windows then hides it.
fn explain_text_extension(path: &Path, is_loadable: impl Fn(&Path) -> bool) -> Option<Error> {
    let stem = Path::new(path.file_stem()?);
    (has_extension(path, &["txt"]) && is_loadable(stem))
        .then(|| Error::new("a .txt file is not loaded").with_hint(format!("rename it to `{}`", stem.display())))
}
