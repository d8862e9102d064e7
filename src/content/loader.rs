//! Finds mods and themes by name or path. A file in the config directory overrides a bundled one with the same name.

use std::collections::{BTreeSet, HashSet};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::archive::ModArchive;
use super::bundled::{BASE_MOD, EmbeddedAssets, is_bundled_mod, load_bundled_mod};
use super::ignored::{explain_ignored_mod, explain_ignored_theme, explain_missing_main_file};
use super::names::{
    NameIndex, THEME_EXTENSIONS, collect_sorted_names, get_content_name, has_extension, is_archive, is_loadable_file,
    is_lua_file, is_main_file, is_path, normalize_name,
};
use super::paths::{display_path, locate_file, resolve_path};
use super::reader::FileReader;
use crate::bail;
use crate::common::{Error, ModSource, ModStack, Result, describe_unsupported_image, text};
use crate::media::IMAGE_EXTENSIONS;

/// Caches its directory listings, so each reload needs a new loader.
///
/// It dereferences to its [`FileReader`], which records the paths that the file watcher must watch.
pub struct ContentLoader {
    pub config_directory: PathBuf,
    reader: FileReader,
    /// The mods in `mods/`.
    user_mods: OnceLock<NameIndex>,
    /// The themes in `themes/` and in the user's mods.
    user_themes: OnceLock<NameIndex>,
    warnings: Mutex<BTreeSet<String>>,
}

impl ContentLoader {
    pub fn new(config_directory: &Path) -> Self {
        Self {
            config_directory: config_directory.to_owned(),
            reader: FileReader::default(),
            user_mods: OnceLock::new(),
            user_themes: OnceLock::new(),
            warnings: Mutex::default(),
        }
    }

    pub fn config_path(&self) -> PathBuf {
        self.config_directory.join("config.toml")
    }

    pub fn mods_directory(&self) -> PathBuf {
        self.config_directory.join("mods")
    }

    pub fn themes_directory(&self) -> PathBuf {
        self.config_directory.join("themes")
    }

    /// Describes the files that were skipped during this load.
    pub fn get_warnings(&self) -> BTreeSet<String> {
        self.warnings.lock().expect("the lock is not poisoned").clone()
    }

    /// Returns the names of the user's mods and the bundled mods, sorted and deduplicated.
    pub fn list_mod_names(&self) -> Vec<String> {
        let bundled_paths = EmbeddedAssets::get().mods.entries().iter().map(|entry| entry.path().to_owned());
        collect_sorted_names(self.get_user_mods().paths.iter().cloned().chain(bundled_paths))
    }

    /// Returns an error with a hint for each entry of `mods/` that looks like content but is not loaded.
    pub fn list_ignored_mods(&self) -> Vec<Error> {
        let paths = self.list_directory(&self.mods_directory());
        paths.iter().filter_map(|path| explain_ignored_mod(self, self.get_user_mods(), path)).collect()
    }

    /// Returns the file or directory in `mods/` that has this name.
    pub fn find_user_mod(&self, name: &str) -> Option<PathBuf> {
        self.get_user_mods().find(name)
    }

    pub fn has_mod(&self, name: &str) -> bool {
        self.find_user_mod(name).is_some() || is_bundled_mod(&name.to_lowercase())
    }

    /// Loads one of [`Self::list_mod_names`]. `name` is never treated as a path, so it may come from an untrusted file.
    pub fn load_mod_by_name(&self, name: &str) -> Result<ModSource> {
        if let Some(path) = self.find_user_mod(name) {
            return self.load_mod_from_path(&path);
        }
        if let Some(source) = load_bundled_mod(name) {
            return Ok(source);
        }
        if let Some(error) = self.find_ignored_mod(name) {
            bail!("unknown mod `{name}`: {error}");
        }
        if self.list_theme_names().iter().any(|theme| theme == name) {
            bail!("unknown mod `{name}`; that is a theme");
        }
        bail!("{}", text::format_unknown_name("mod", name, self.list_mod_names()))
    }

    /// A relative path is resolved from `base_directory`.
    pub fn load_mod(&self, name_or_path: &str, base_directory: &Path) -> Result<ModSource> {
        let path = resolve_path(base_directory, name_or_path);
        if !is_path(name_or_path) {
            return self.load_mod_by_name(name_or_path.trim()).or_else(|error| {
                if self.find_main_file(&path).is_some() { self.load_mod_from_path(&path) } else { Err(error) }
            });
        }
        if path.exists() || name_or_path.contains(std::path::is_separator) {
            return self.load_mod_from_path(&path);
        }
        // A bare file name that does not exist, such as `hex.lua`, refers to the mod with that name.
        let name = get_content_name(&path);
        self.load_mod_by_name(&name).or_else(|error| {
            if self.find_ignored_mod(&name).is_some() { Err(error) } else { self.load_mod_from_path(&path) }
        })
    }

    /// Returns a stack of the base mod and `name_or_path`, with default options.
    pub fn load_stack_with_base_mod(&self, name_or_path: &str) -> Result<ModStack> {
        let mut sources = vec![self.load_mod_by_name(BASE_MOD)?, self.load_mod(name_or_path, Path::new(""))?];
        sources.dedup();
        Ok(ModStack { mods: sources.into_iter().map(Arc::new).collect(), ..ModStack::default() })
    }

    /// Returns the names of the user's themes and the bundled themes, sorted and deduplicated.
    pub fn list_theme_names(&self) -> Vec<String> {
        let bundled_paths = EmbeddedAssets::get().themes.files().map(|file| file.path().to_owned());
        collect_sorted_names(self.get_user_themes().paths.iter().cloned().chain(bundled_paths))
    }

    /// Returns an error with a hint for each entry of `themes/` that looks like content but is not loaded.
    pub fn list_ignored_themes(&self) -> Vec<Error> {
        self.list_directory(&self.themes_directory()).iter().filter_map(|path| explain_ignored_theme(path)).collect()
    }

    /// A relative path is resolved from `base_directory`.
    pub fn find_theme(&self, name_or_path: &str, base_directory: &Path) -> Result<ThemeSource> {
        let path = resolve_path(base_directory, name_or_path);
        if name_or_path.contains(std::path::is_separator) || (is_path(name_or_path) && self.exists(&path)) {
            return Ok(ThemeSource::File(path));
        }
        let name = if is_path(name_or_path) { get_content_name(&path) } else { name_or_path.trim().to_owned() };
        let user_theme = self.get_user_themes().find(&name).map(ThemeSource::File);
        user_theme
            .or_else(|| ThemeSource::find_bundled(&name))
            .ok_or_else(|| Error::new(text::format_unknown_name("theme", &name, self.list_theme_names())))
    }

    /// Returns the images in `directory` in natural order, with `2.png` before `10.png`.
    /// Images in an unsupported format are a warning, or an error if there are no others.
    pub fn list_images(&self, directory: &Path) -> Result<Vec<PathBuf>> {
        let (mut paths, other_paths): (Vec<_>, Vec<_>) = self
            .list_directory(directory)
            .into_iter()
            .partition(|path| has_extension(path, &IMAGE_EXTENSIONS) && !path.is_dir());
        let get_stem = |path: &PathBuf| path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        paths.sort_by(|a, b| alphanumeric_sort::compare_str(get_stem(a), get_stem(b)));
        // An unsupported file is not reported if a converted copy with the same stem exists.
        let stems: HashSet<_> = paths.iter().map(get_stem).collect();
        let mut skipped = other_paths
            .iter()
            .filter(|path| !stems.contains(&get_stem(path)))
            .filter_map(|path| Some((path, describe_unsupported_image(path)?)));
        if let Some((path, reason)) = skipped.next() {
            let others = match skipped.count() {
                0 => String::new(),
                count => format!(" and {}", text::pluralize(count, "other image")),
            };
            let message = format!("cannot use `{}`{others}: {reason}", display_path(path));
            if paths.is_empty() {
                return Err(Error::new(message));
            }
            self.warnings.lock().expect("the lock is not poisoned").insert(message);
        }
        Ok(paths)
    }

    pub(super) fn get_user_mods(&self) -> &NameIndex {
        self.user_mods.get_or_init(|| {
            let mut paths = self.list_directory(&self.mods_directory());
            paths.retain(|path| if path.is_dir() { self.find_main_file(path).is_some() } else { is_lua_file(path) });
            NameIndex::new(paths)
        })
    }

    fn get_user_themes(&self) -> &NameIndex {
        self.user_themes.get_or_init(|| {
            let mut paths = self.list_directory(&self.themes_directory());
            // A theme in a mod overrides no other: it is listed after the user's, and cannot have a bundled name.
            let mod_directories = self.get_user_mods().paths.iter().filter(|path| path.is_dir());
            let mod_themes = mod_directories.flat_map(|path| self.list_directory(&path.join("themes")));
            paths.extend(
                mod_themes
                    .filter(|path| !path.is_symlink() && ThemeSource::find_bundled(&get_content_name(path)).is_none()),
            );
            paths.retain(|path| has_extension(path, &THEME_EXTENSIONS));
            NameIndex::new(paths)
        })
    }

    /// Explains the ignored entry of `mods/` that `name` probably refers to.
    fn find_ignored_mod(&self, name: &str) -> Option<Error> {
        let name = normalize_name(name);
        let has_name =
            |path: &&PathBuf| normalize_name(&path.file_prefix().unwrap_or_default().to_string_lossy()) == name;
        let paths = self.list_directory(&self.mods_directory());
        paths.iter().filter(has_name).find_map(|path| explain_ignored_mod(self, self.get_user_mods(), path))
    }

    fn load_mod_from_path(&self, path: &Path) -> Result<ModSource> {
        let source = self.read_mod(path)?;
        let resolve_main_file =
            |path: &Path| if path.is_dir() { self.find_main_file(path)? } else { path.to_owned() }.canonicalize().ok();
        let main_file = resolve_main_file(path);
        let is_user_mod = self.find_user_mod(&source.name).is_some_and(|path| resolve_main_file(&path) == main_file);
        let external_path = main_file.filter(|_| !is_user_mod).map(|path| path.display().to_string());
        Ok(ModSource { is_bundled: is_bundled_mod(&source.name), external_path, ..source })
    }

    fn read_mod(&self, path: &Path) -> Result<ModSource> {
        // `mods/init.lua` must not turn all of `mods/` into one mod.
        if is_main_file(path) && path.parent() != Some(&self.mods_directory()) {
            self.read_directory_mod(path)
        } else if path.is_dir() {
            let main_file = self.find_main_file(path).ok_or_else(|| explain_missing_main_file(self, path))?;
            self.read_directory_mod(&main_file)
        } else if is_archive(path) {
            Ok(ModArchive::read(self, path)?.to_mod_source(&display_path(path)))
        } else if self.exists(path) && !is_lua_file(path) {
            Err(Error::new("a mod is a .lua or .luau file, a zip, or a directory with an init.lua")
                .with_location(locate_file(path)))
        } else {
            Ok(ModSource::from_code(&get_content_name(path), &display_path(path), &self.read_text(path)?))
        }
    }

    fn read_directory_mod(&self, main_file: &Path) -> Result<ModSource> {
        let code = self.read_text(main_file)?;
        let directory = std::path::absolute(main_file).map_err(Error::new)?.with_file_name("");
        let canonical_directory = directory.canonicalize().map_err(Error::new)?;
        let name = directory.file_name().or(canonical_directory.file_name()).unwrap_or_default().to_string_lossy();
        Ok(ModSource {
            directory_files: Some(self.read_mod_directory(&directory, &is_loadable_file)?),
            ..ModSource::from_code(&name, &display_path(main_file), &code)
        })
    }
}

impl Deref for ContentLoader {
    type Target = FileReader;

    fn deref(&self) -> &FileReader {
        &self.reader
    }
}

/// Identifies a theme file without reading it.
#[derive(Clone, Debug, PartialEq)]
pub enum ThemeSource {
    Bundled(String),
    File(PathBuf),
}

impl ThemeSource {
    pub fn find_bundled(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        EmbeddedAssets::get().themes.contains(format!("{name}.toml")).then_some(Self::Bundled(name))
    }

    pub fn name(&self) -> String {
        match self {
            Self::Bundled(name) => name.clone(),
            Self::File(path) => get_content_name(path),
        }
    }

    /// Returns the display path and the text of the file.
    pub fn read(&self, reader: &FileReader) -> Result<(String, String)> {
        match self {
            Self::File(path) => Ok((display_path(path), reader.read_text(path)?)),
            Self::Bundled(name) => {
                let file = EmbeddedAssets::get().themes.get_file(format!("{name}.toml"));
                let file = file.expect("`find_bundled` verified that the theme exists");
                Ok((format!("bundled/themes/{name}.toml"), text::decode(file.contents())))
            }
        }
    }
}
