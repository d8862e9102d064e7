//! The files of one mod, held in memory.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use super::{Error, Result, SourceLocation, text};
use crate::bail;

pub const LUA_EXTENSIONS: [&str; 2] = ["lua", "luau"];
/// The main file of a directory mod is the first of these that exists.
pub const MAIN_FILES: [&str; 2] = ["init.lua", "init.luau"];
/// Common image formats that have no decoder.
const UNSUPPORTED_IMAGE_EXTENSIONS: [&str; 13] =
    ["heic", "heif", "hif", "avif", "jxl", "tif", "tiff", "bmp", "svg", "dng", "cr2", "nef", "arw"];

/// The path of a file in a mod's directory, and its contents.
pub type ModFile<'a> = (&'a str, &'a Arc<[u8]>);

#[derive(Clone, Debug, PartialEq)]
pub struct ModSource {
    pub name: String,
    /// The path of the main file, as shown in error messages.
    pub path: String,
    /// The code of the main file.
    pub code: String,
    /// Whether a bundled mod has this name. It is also true for the user's copy of that mod.
    pub is_bundled: bool,
    /// The absolute path of a mod that is neither bundled nor in the `mods` directory.
    /// It distinguishes mods with the same name.
    pub external_path: Option<String>,
    /// The files of a directory mod by `/`-separated relative path. A rejected file has its error instead of contents.
    pub directory_files: Option<BTreeMap<String, Result<Arc<[u8]>>>>,
}

impl ModSource {
    /// Creates a single-file mod.
    pub fn from_code(name: &str, path: &str, code: &str) -> Self {
        Self {
            name: name.into(),
            path: path.into(),
            code: code.into(),
            is_bundled: false,
            external_path: None,
            directory_files: None,
        }
    }

    /// Hashes the mod's Lua files with normalized line endings. Saves and replays store the result.
    pub fn hash(&self) -> String {
        let modules = self.lua_modules().map(|(path, code)| format!("\0{path}\0{code}"));
        let all_code = self.code.clone() + &modules.collect::<String>();
        Sha256::digest(all_code.replace("\r\n", "\n"))[..8].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// Returns the display path and the code of the main file, and then of each module.
    pub fn lua_files(&self) -> impl Iterator<Item = (String, String)> {
        let modules = self.lua_modules().map(|(path, code)| (self.get_display_path(path), code));
        [(self.path.clone(), self.code.clone())].into_iter().chain(modules)
    }

    /// Returns the relative path and the code of each Lua file except the main file.
    fn lua_modules(&self) -> impl Iterator<Item = (&String, String)> {
        let files = self.directory_files.as_ref();
        let main_file = MAIN_FILES.into_iter().find(|name| files.is_some_and(|files| files.contains_key(*name)));
        // A `.d.luau` file declares types for an editor, and is not valid code.
        let is_code = |path: &str| path.ends_with(".lua") || (path.ends_with(".luau") && !path.ends_with(".d.luau"));
        files
            .into_iter()
            .flatten()
            .filter(move |(path, _)| is_code(path) && Some(path.as_str()) != main_file)
            .filter_map(|(path, bytes)| Some((path, text::decode(bytes.as_ref().ok()?))))
    }

    /// Returns whether another Lua file of the mod contains the name of the module at the display path `module_path`.
    pub fn may_require(&self, module_path: &str) -> bool {
        let path = Path::new(module_path);
        // An `init` file is required by the name of its directory.
        let is_main_file = MAIN_FILES.iter().any(|name| path.ends_with(name));
        let path = if is_main_file { path.parent().unwrap_or(path) } else { path };
        let module_name = path.file_stem().unwrap_or_default().to_string_lossy();
        self.lua_files().any(|(file_path, code)| file_path != module_path && code.contains(&*module_name))
    }

    /// Converts a path relative to the mod's directory to the form that error messages show.
    pub fn get_display_path(&self, relative_path: &str) -> String {
        Path::new(&self.path).with_file_name(relative_path).display().to_string()
    }

    /// Returns the normalized path and the contents of the file at `path`, which is relative to the mod's directory.
    pub fn find_file(&self, path: &str) -> Result<ModFile<'_>> {
        let display_path = text::truncate(path, 80);
        let Some(normalized_path) = normalize_path(path) else {
            bail!("`{display_path}` is outside the mod's directory")
        };
        if let Some(reason) = describe_unsupported_image(Path::new(path)) {
            bail!("cannot use `{display_path}`: {reason}");
        }
        let Some(files) = &self.directory_files else {
            let hint = format!("move this file to {}/init.lua, with `{display_path}` beside it", self.name);
            return Err(Error::new(format!("`{display_path}` needs a mod directory")).with_hint(hint));
        };
        self.try_find_file(path).unwrap_or_else(|| {
            let message = text::format_unknown_name("file", &normalized_path, files.keys());
            bail!("relative to the directory of `{}`: {message}", self.name)
        })
    }

    /// Like [`Self::find_file`], but returns `None` for a missing file, because the error's suggestion is slow to compute.
    pub fn try_find_file(&self, path: &str) -> Option<Result<ModFile<'_>>> {
        let files = self.directory_files.as_ref()?;
        let path = normalize_path(path)?;
        // macOS stores file names in decomposed Unicode form, while typed text is composed.
        let find_equivalent = || files.iter().find(|(other, _)| !other.is_ascii() && other.nfc().eq(path.nfc()));
        let (stored_path, bytes) = files.get_key_value(&path).or_else(find_equivalent)?;
        Some(bytes.as_ref().map(|bytes| (stored_path.as_str(), bytes)).map_err(Error::clone))
    }

    /// Locates an error for which Lua reports no line. Returns the first line of the main file that assigns
    /// `identifier`, or else the first that contains it outside a comment.
    pub fn locate_identifier(&self, identifier: &str) -> SourceLocation {
        let is_identifier_char = |character: char| character.is_alphanumeric() || character == '_';
        let has_identifier = |line: &str| {
            line.match_indices(identifier).any(|(offset, _)| {
                let before = &line[..offset];
                let after = &line[offset + identifier.len()..];
                !before.contains("--")
                    && !before.ends_with(is_identifier_char)
                    && !after.starts_with(is_identifier_char)
            })
        };
        let assignment = format!("{identifier}=");
        let has_assignment = |line: &str| has_identifier(line) && line.replace(' ', "").contains(&assignment);
        let line_index =
            self.code.lines().position(has_assignment).or_else(|| self.code.lines().position(has_identifier));
        SourceLocation { file: self.path.clone(), line: line_index.map(|index| index + 1) }
    }
}

/// Returns the cause and the remedy if the extension of `path` is that of an unsupported image format.
pub fn describe_unsupported_image(path: &Path) -> Option<String> {
    let extension = path.extension()?;
    let format = UNSUPPORTED_IMAGE_EXTENSIONS.iter().find(|format| extension.eq_ignore_ascii_case(format))?;
    Some(format!("the {} format is not supported; convert it to JPEG or PNG", format.to_uppercase()))
}

/// Resolves `.` and `..`. Returns `None` if `path` is absolute or leaves the mod's directory.
fn normalize_path(path: &str) -> Option<String> {
    let mut components = Vec::new();
    for (index, component) in path.split(['/', '\\']).enumerate() {
        match component {
            ".." => _ = components.pop()?,
            "" if index == 0 => return None,
            "" | "." => {}
            name => components.push(name),
        }
    }
    Some(components.join("/"))
}
