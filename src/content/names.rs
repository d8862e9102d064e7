//! Classifies files by extension, and derives the names of mods and themes from their paths.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::common::{LUA_EXTENSIONS, MAIN_FILES};
use crate::media::IMAGE_EXTENSIONS;

pub const SCHEME_EXTENSIONS: [&str; 2] = ["yaml", "yml"];
pub const THEME_EXTENSIONS: [&str; 3] = ["toml", "yaml", "yml"];

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| extensions.iter().any(|expected| actual.eq_ignore_ascii_case(expected)))
}

pub fn is_lua_file(path: &Path) -> bool {
    has_extension(path, &LUA_EXTENSIONS)
}

/// Whether a mod can load a file of this type: a script, a sound or an image.
pub fn is_loadable_file(path: &Path) -> bool {
    is_lua_file(path) || has_extension(path, &["wav", "ogg"]) || has_extension(path, &IMAGE_EXTENSIONS)
}

/// Only a zip can be read. The other formats are recognized so that the error can name them.
pub fn is_archive(path: &Path) -> bool {
    has_extension(path, &["zip", "7z", "rar", "tar", "gz", "tgz", "xz", "bz2", "zst"])
}

pub fn is_main_file(path: &Path) -> bool {
    MAIN_FILES.iter().any(|name| path.ends_with(name))
}

/// Whether an argument of `--mod` or `--theme` is a path and not a name.
pub fn is_path(name_or_path: &str) -> bool {
    name_or_path.contains(std::path::is_separator)
        || name_or_path == "."
        || is_mod_or_theme(Path::new(name_or_path))
        || is_archive(Path::new(name_or_path))
}

/// Whether `name_or_path` refers to the mod called `name`, ignoring ASCII case.
pub fn refers_to_mod(name_or_path: &str, name: &str) -> bool {
    let path = Path::new(name_or_path);
    let path = if is_main_file(path) { path.parent().unwrap_or(path) } else { path };
    get_content_name(path).eq_ignore_ascii_case(name)
}

pub fn get_content_name(path: &Path) -> String {
    let name = if is_mod_or_theme(path) { path.file_stem() } else { path.file_name() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn is_mod_or_theme(path: &Path) -> bool {
    is_lua_file(path) || has_extension(path, &["zip"]) || has_extension(path, &THEME_EXTENSIONS)
}

/// Two names are the same if they differ only in letter case or Unicode normalization.
pub fn normalize_name(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

/// Paths, with constant-time lookup by name.
pub struct NameIndex {
    pub paths: Vec<PathBuf>,
    indices_by_name: HashMap<String, Vec<usize>>,
}

impl NameIndex {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        let mut indices_by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (index, path) in paths.iter().enumerate() {
            indices_by_name.entry(normalize_name(&get_content_name(path))).or_default().push(index);
        }
        Self { paths, indices_by_name }
    }

    pub fn find_all(&self, name: &str) -> impl Iterator<Item = &PathBuf> {
        self.indices_by_name.get(&normalize_name(name)).into_iter().flatten().map(|index| &self.paths[*index])
    }

    /// Prefers the path with exactly that name.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        self.find_all(name).min_by_key(|path| get_content_name(path) != name).cloned()
    }
}

pub fn collect_sorted_names(paths: impl Iterator<Item = PathBuf>) -> Vec<String> {
    let mut names: Vec<_> = paths.map(|path| get_content_name(&path)).collect();
    names.sort_by_cached_key(|name| normalize_name(name));
    names.dedup_by_key(|name| normalize_name(name));
    names
}
