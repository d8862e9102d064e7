//! The files of one mod in memory, and their conversion from and to a zip.

use std::io::{self, Cursor, Write};
use std::path::Path;
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::names::{get_content_name, has_extension, is_loadable_file, is_lua_file, is_main_file};
use super::paths::locate_file;
use super::reader::{FileReader, MAX_MOD_SIZE_MB, get_size_limit_mb};
use super::zip_entries::{ArchiveEntries, find_main_script, read_zip_entries};
use crate::bail;
use crate::common::text::compile_regex;
use crate::common::{Error, MAIN_FILES, ModSource, Result, text};

const MAX_NAME_LENGTH: usize = 60;

#[derive(PartialEq)]
pub struct ModArchive {
    pub name: String,
    /// The entries always include one of `MAIN_FILES`.
    pub entries: ArchiveEntries,
    /// The relative paths of the files in its directory that `entries` omits.
    pub excluded_paths: Vec<String>,
}

impl ModArchive {
    /// Reads a zip or a single Lua file. One invalid entry rejects the whole zip.
    pub fn read(reader: &FileReader, path: &Path) -> Result<Self> {
        if is_lua_file(path) {
            let entries = ArchiveEntries::from([(
                get_main_file_name(path).to_owned(),
                reader.read_bytes(path, get_size_limit_mb(path))?.into(),
            )]);
            return Ok(Self { name: sanitize_name(&get_content_name(path)), entries, excluded_paths: Vec::new() });
        }
        let bytes = reader.read_bytes(path, MAX_MOD_SIZE_MB as u64)?;
        read_zip_entries(&bytes)
            .and_then(|entries| Self::from_zip_entries(entries, &get_content_name(path)))
            .map_err(|error| error.with_location(locate_file(path)))
    }

    pub(super) fn get_main_file(&self) -> &'static str {
        MAIN_FILES.into_iter().find(|name| self.entries.contains_key(*name)).expect("an archive has a main file")
    }

    /// `archive_path` is the display path of the zip, which error locations start with.
    pub fn to_mod_source(&self, archive_path: &str) -> ModSource {
        let main_file = self.get_main_file();
        let loadable_entries = self.entries.iter().filter(|(path, _)| is_loadable_file(Path::new(path)));
        ModSource {
            directory_files: Some(loadable_entries.map(|(path, bytes)| (path.clone(), Ok(bytes.clone()))).collect()),
            ..ModSource::from_code(
                &self.name,
                &format!("{archive_path}/{main_file}"),
                &text::decode(&self.entries[main_file]),
            )
        }
    }

    /// All entries are in one directory named after the mod, so that extracting the zip into `mods/` also installs it.
    pub fn to_zip(&self) -> io::Result<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes) in &self.entries {
            zip.start_file(format!("{}/{path}", self.name), SimpleFileOptions::default())?;
            zip.write_all(bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    }

    /// Fails unless `install` would read these same files back from `zip`.
    pub fn verify_zip(&self, zip: &[u8]) -> Result<()> {
        if zip.len() > MAX_MOD_SIZE_MB << 20 {
            bail!("the zip has {} bytes, past the limit of {MAX_MOD_SIZE_MB} MB", zip.len());
        }
        let unpacked = Self::from_zip_entries(read_zip_entries(zip)?, &self.name)?;
        match self.entries.keys().find(|path| !unpacked.entries.contains_key(&path.nfc().collect::<String>())) {
            Some(path) => {
                Err(Error::new(format!("`{path}` would not be installed under that name")).with_hint("rename it"))
            }
            None => Ok(()),
        }
    }

    /// Whether the zip at `path` has the layout that [`Self::to_zip`] gives a mod of this name.
    pub fn is_previous_zip(&self, reader: &FileReader, path: &Path) -> bool {
        let prefix = format!("{}/", self.name).nfc().collect::<String>();
        let entries = reader.read_bytes(path, MAX_MOD_SIZE_MB as u64).and_then(|bytes| read_zip_entries(&bytes));
        entries.is_ok_and(|entries| {
            MAIN_FILES.iter().any(|name| entries.contains_key(&format!("{prefix}{name}")))
                && entries.keys().all(|path| path.starts_with(&prefix))
        })
    }

    fn from_zip_entries(entries: ArchiveEntries, zip_name: &str) -> Result<Self> {
        let main_script = find_main_script(&entries)?.to_owned();
        let (directory, file_name) = main_script.split_at(main_script.rfind('/').map_or(0, |slash| slash + 1));
        let name = match directory.rsplit('/').find(|component| !matches!(*component, "" | "src")) {
            _ if !is_main_file(Path::new(file_name)) => get_content_name(Path::new(file_name)),
            Some(directory) => directory.to_owned(),
            // A bare `v2` is a version on a zip, but may be part of the name that an author gave to a mod.
            None => compile_regex(r"(?i)[-_ ]v\d+$").replace(&sanitize_name(zip_name), "").into_owned(),
        };
        let make_relative = |(path, bytes): (String, Arc<[u8]>)| {
            Some((
                if path == main_script {
                    get_main_file_name(Path::new(&main_script))
                } else {
                    path.strip_prefix(directory)?
                }
                .to_owned(),
                bytes,
            ))
        };
        Ok(Self {
            name: sanitize_name(&name),
            entries: entries.into_iter().filter_map(make_relative).collect(),
            excluded_paths: Vec::new(),
        })
    }
}

/// Returns the one of `MAIN_FILES` that has the extension of `script`.
pub fn get_main_file_name(script: &Path) -> &'static str {
    MAIN_FILES[usize::from(has_extension(script, &["luau"]))]
}

/// Removes the suffixes of downloads, branches and versions, as in `bombs (1)`, `bombs-main` and `bombs_1.2.0-rc1`.
pub fn sanitize_name(name: &str) -> String {
    let suffixes = compile_regex(
        r"(?i)(?: ?\(\d+\)| - copy|-main|-master|[-_ .]v?\d+(?:\.\d+)+[a-z]?(?:[-_.]?(?:alpha|beta|rc|pre|dev)[.\d]*)?|[-_ ]\d{4}-\d\d-\d\d|-[0-9a-f]{40})+$",
    );
    let sanitized: String =
        suffixes.replace(name, "").nfc().map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect();
    let sanitized = sanitized.trim_matches('-');
    if sanitized.is_empty() { "mod".to_owned() } else { sanitized.chars().take(MAX_NAME_LENGTH).collect() }
}
