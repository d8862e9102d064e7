//! Reads files and mod directories within size limits, and records each path for the file watcher.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::names::is_lua_file;
use super::paths::locate_file;
use crate::bail;
use crate::common::{Error, MAIN_FILES, Result, text};

pub const MAX_TEXT_FILE_MB: u64 = 1;
const MAX_ASSET_FILE_MB: u64 = 16;
pub const MAX_MOD_SIZE_MB: usize = 128;
pub const MAX_MOD_FILE_COUNT: usize = 2000;

/// Maps a `/`-separated relative path to the contents of the file, or to the reason why it cannot be read.
type FileMap = BTreeMap<String, Result<Arc<[u8]>>>;

pub fn get_size_limit_mb(path: &Path) -> u64 {
    if is_lua_file(path) { MAX_TEXT_FILE_MB } else { MAX_ASSET_FILE_MB }
}

/// File system access that records every path, including those that do not exist.
#[derive(Default)]
pub struct FileReader {
    accessed_paths: Mutex<BTreeSet<PathBuf>>,
}

impl FileReader {
    /// Returns absolute paths.
    pub fn get_accessed_paths(&self) -> BTreeSet<PathBuf> {
        self.accessed_paths.lock().expect("the lock is not poisoned").clone()
    }

    /// A dangling symlink exists.
    pub fn exists(&self, path: &Path) -> bool {
        self.record_access(path);
        path.symlink_metadata().is_ok()
    }

    pub fn read_text(&self, path: &Path) -> Result<String> {
        self.read_bytes(path, MAX_TEXT_FILE_MB).map(|bytes| text::decode(&bytes))
    }

    pub fn read_bytes(&self, path: &Path, limit_mb: u64) -> Result<Vec<u8>> {
        self.record_access(path);
        read_regular_file(path, limit_mb)
            .map_err(|error| Error::new(format!("cannot read this file: {error}")).with_location(locate_file(path)))
    }

    /// Returns the sorted entries of `directory` except for hidden ones, or none if it cannot be read.
    pub fn list_directory(&self, directory: &Path) -> Vec<PathBuf> {
        self.record_access(directory);
        let entries = fs::read_dir(directory).into_iter().flatten().flatten();
        let visible_entries = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        let mut paths: Vec<_> = visible_entries.map(|entry| entry.path()).collect();
        paths.sort();
        paths
    }

    pub fn find_main_file(&self, directory: &Path) -> Option<PathBuf> {
        MAIN_FILES.iter().map(|name| directory.join(name)).find(|path| self.exists(path))
    }

    /// Recursively reads the files in `directory` for which `predicate` is true.
    pub(super) fn read_mod_directory(&self, directory: &Path, predicate: &dyn Fn(&Path) -> bool) -> Result<FileMap> {
        let root = directory.canonicalize().map_err(Error::new)?;
        let mut walker = DirectoryWalker {
            reader: self,
            root: &root,
            predicate,
            files: FileMap::new(),
            entry_count: 0,
            byte_count: 0,
        };
        walker.visit_directory(directory, "").map_err(|error| error.with_location(locate_file(directory)))?;
        Ok(walker.files)
    }

    fn record_access(&self, path: &Path) {
        self.accessed_paths.lock().expect("the lock is not poisoned").extend(std::path::absolute(path));
    }
}

fn read_regular_file(path: &Path, limit_mb: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    let limit_bytes = limit_mb << 20;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.len() > limit_bytes {
        return Err(io::Error::other(format!("it has {} bytes, past the limit of {limit_mb} MB", metadata.len())));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limit_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

struct DirectoryWalker<'a> {
    reader: &'a FileReader,
    /// The canonical path of the mod's directory.
    root: &'a Path,
    predicate: &'a dyn Fn(&Path) -> bool,
    files: FileMap,
    entry_count: usize,
    byte_count: usize,
}

impl DirectoryWalker<'_> {
    fn visit_directory(&mut self, directory: &Path, prefix: &str) -> Result<()> {
        for path in self.reader.list_directory(directory) {
            self.entry_count += 1;
            if self.entry_count > MAX_MOD_FILE_COUNT || self.byte_count > MAX_MOD_SIZE_MB << 20 {
                bail!("this mod's directory is past the limit of {MAX_MOD_FILE_COUNT} files or {MAX_MOD_SIZE_MB} MB");
            }
            let relative_path = format!("{prefix}{}", path.file_name().unwrap_or_default().to_string_lossy());
            let target = path.canonicalize().unwrap_or_else(|_| self.root.to_owned());
            if !target.starts_with(self.root) {
                let error = Error::new(format!("`{relative_path}` is a symlink to outside the mod's directory"));
                self.files.insert(relative_path, Err(error));
            } else if path.is_dir() {
                // A symlink to an ancestor would cause infinite recursion.
                if !directory.canonicalize().is_ok_and(|current| current.starts_with(&target)) {
                    self.visit_directory(&path, &format!("{relative_path}/"))?;
                }
            } else if (self.predicate)(&path) {
                let bytes = self.reader.read_bytes(&path, get_size_limit_mb(&path));
                self.byte_count += bytes.as_ref().map_or(0, Vec::len);
                self.files.insert(relative_path, bytes.map(Arc::from));
            }
        }
        Ok(())
    }
}
