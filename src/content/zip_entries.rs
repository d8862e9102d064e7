//! Extracts an untrusted zip into memory, and finds the main script among its entries.

use std::collections::{BTreeMap, HashSet};
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;
use zip::result::ZipError;

use super::names::{is_loadable_file, is_lua_file, is_main_file};
use super::reader::{MAX_MOD_FILE_COUNT, MAX_MOD_SIZE_MB, get_size_limit_mb};
use crate::bail;
use crate::common::text::compile_regex;
use crate::common::{Error, Result, text};

/// Maps a `/`-separated relative path to the contents of the file.
pub type ArchiveEntries = BTreeMap<String, Arc<[u8]>>;

const EXTRACT_HINT: &str = "extract it with another program, and install the extracted directory";
/// The name, signature offset and signature of each archive format that is recognized but not supported.
const OTHER_FORMATS: [(&str, usize, &[u8]); 7] = [
    ("7z", 0, b"7z\xbc\xaf"),
    ("RAR", 0, b"Rar!"),
    ("gzip", 0, b"\x1f\x8b"),
    ("xz", 0, b"\xfd7zXZ"),
    ("bzip2", 0, b"BZh"),
    ("Zstandard", 0, b"\x28\xb5\x2f\xfd"),
    ("tar", 257, b"ustar"),
];

pub fn read_zip_entries(bytes: &[u8]) -> Result<ArchiveEntries> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|_| explain_invalid_archive(bytes))?;
    let mut entries = ArchiveEntries::new();
    let mut remaining_bytes = (MAX_MOD_SIZE_MB as u64) << 20;
    let mut lowercase_paths = HashSet::new();
    for index in 0..zip.len() {
        let entry = zip.by_index(index).map_err(explain_entry_error)?;
        // Some Windows tools write backslashes, and macOS decomposes accented letters.
        let entry_name: String = entry.name().map_err(explain_entry_error)?.replace('\\', "/").nfc().collect();
        let display_name = text::truncate(&entry_name, 80);
        let components: Vec<_> = entry_name.split('/').filter(|component| !matches!(*component, "" | ".")).collect();
        let has_drive = entry_name.get(1..2) == Some(":");
        if entry_name.starts_with('/') || has_drive || components.contains(&"..") || entry.is_symlink() {
            bail!("invalid zip: `{display_name}` is a symlink, or points outside the mod's directory");
        }
        if entry_name.ends_with('/')
            || components.is_empty()
            || components.iter().any(|component| is_system_file(component))
        {
            continue;
        }
        if entry_name.contains([':', '\0']) {
            bail!("invalid zip: the name `{display_name}` has a `:` or a NUL, which Windows does not allow");
        }
        let path = components.join("/");
        let limit = if is_loadable_file(Path::new(&path)) {
            remaining_bytes.min(get_size_limit_mb(Path::new(&path)) << 20)
        } else {
            remaining_bytes
        };
        let mut contents = Vec::new();
        // The declared size is untrusted, so the read is limited too.
        if entry.size() > limit
            || entry
                .take(limit + 1)
                .read_to_end(&mut contents)
                .map_err(|error| explain_entry_error(error.downcast().unwrap_or_else(ZipError::Io)))?
                as u64
                > limit
        {
            bail!(
                "invalid zip: `{display_name}` extracts past the limit for its file type, or the total of {MAX_MOD_SIZE_MB} MB"
            );
        }
        if !lowercase_paths.insert(path.to_lowercase()) {
            bail!("invalid zip: it has `{display_name}` twice, ignoring letter case");
        }
        remaining_bytes -= contents.len() as u64;
        entries.insert(path, contents.into());
        if entries.len() > MAX_MOD_FILE_COUNT {
            bail!("invalid zip: it is past the limit of {MAX_MOD_FILE_COUNT} files");
        }
    }
    Ok(entries)
}

pub fn is_system_file(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "__MACOSX" | "Thumbs.db" | "desktop.ini")
}

/// Returns the `init.lua` nearest the root, or else the only script there.
pub fn find_main_script(entries: &ArchiveEntries) -> Result<&str> {
    let mut scripts: Vec<_> = entries.keys().map(String::as_str).filter(|path| is_lua_file(Path::new(path))).collect();
    // A repository also has scripts that build or test the mod.
    let tooling = compile_regex(
        r"(?i)(?:^|/)(?:build|make|xmake|premake\d?|release|deploy|(?:run_?)?tests?|[^/]*[._](?:spec|test)|[^/]*\.d)\.luau?$|/(?:tests?|specs?|examples?)/",
    );
    let get_depth = |path: &str| path.matches('/').count();
    let min_depth = scripts.iter().map(|path| get_depth(path)).min();
    let is_root_main_file = |path: &str| is_main_file(Path::new(path)) && Some(get_depth(path)) == min_depth;
    // A mod may itself be named `test`, so a topmost `init.lua` is excluded only in favor of `src/`.
    let has_src = scripts.iter().any(|path| Path::new(path).iter().any(|component| component == "src"));
    let is_candidate = |path: &&str| !tooling.is_match(path) || (is_root_main_file(path) && !has_src);
    if scripts.iter().any(is_candidate) {
        scripts.retain(is_candidate);
    }
    let find_nearest = |predicate: fn(&Path) -> bool| {
        let matching = || scripts.iter().copied().filter(|path| predicate(Path::new(path)));
        let min_depth = matching().map(get_depth).min();
        matching().filter(|path| Some(get_depth(path)) == min_depth).collect::<Vec<_>>()
    };
    let mut main_files = find_nearest(is_main_file);
    // `init.lua` sorts before the `init.luau` of its directory, and takes precedence.
    main_files.dedup_by_key(|path| Path::new(*path).parent());
    let nearest_scripts = find_nearest(is_lua_file);
    let candidates = match (&nearest_scripts[..], &main_files[..]) {
        ([script], [main_file]) if is_unrelated_to_src(script, main_file, entries) => &main_files,
        // A single topmost script is the main one, and the deeper scripts are its modules.
        ([_], _) | (_, []) => &nearest_scripts,
        _ => &main_files,
    };
    match candidates[..] {
        [main_script] => Ok(main_script),
        [] => bail!("there is no mod in this zip: it has no .lua or .luau file"),
        _ => Err(Error::new(format!("this zip has several mods ({})", text::truncate(&candidates.join(", "), 200)))
            .with_hint("extract it, and install one")),
    }
}

/// Whether `main_file` is in a `src/` beside `script`, and `script` requires nothing from there.
fn is_unrelated_to_src(script: &str, main_file: &str, entries: &ArchiveEntries) -> bool {
    Path::new(main_file).starts_with(Path::new(script).with_file_name("src"))
        && !compile_regex(r"require\b[^\n]*\bsrc\b").is_match(&text::decode(&entries[script]))
}

fn explain_invalid_archive(bytes: &[u8]) -> Error {
    let has_signature = |(_, offset, signature): &&(&str, usize, &[u8])| {
        bytes.get(*offset..).is_some_and(|rest| rest.starts_with(signature))
    };
    match OTHER_FORMATS.iter().find(has_signature) {
        Some((format, ..)) => Error::new(format!("this is a {format} archive, not a zip")).with_hint(EXTRACT_HINT),
        None if bytes.starts_with(b"PK") => {
            Error::new("this zip is incomplete or corrupt").with_hint("download it again")
        }
        None => Error::new("this file is not a zip"),
    }
}

fn explain_entry_error(error: ZipError) -> Error {
    match error {
        ZipError::CompressionMethodNotSupported(method) => {
            // From section 4.4.5 of PKWARE's APPNOTE.TXT.
            let name = match method {
                12 => "bzip2",
                14 => "LZMA",
                93 => "Zstandard",
                95 => "xz",
                98 => "PPMd",
                _ => "an unknown method",
            };
            Error::new(format!("this zip is compressed with {name}, which is not supported")).with_hint(EXTRACT_HINT)
        }
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
            Error::new("this zip is encrypted").with_hint(EXTRACT_HINT)
        }
        error => Error::new(format!("this zip is corrupt: {error}")),
    }
}
