//! Installs a mod into `mods/`, and keeps a backup of the mods that it replaces.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::archive::ModArchive;
use super::loader::ContentLoader;
use crate::common::{Error, Result};

pub struct InstalledMod {
    pub path: PathBuf,
    /// The paths in `replaced/` to which the mods with the same name were moved.
    pub backup_paths: Vec<PathBuf>,
}

/// Fails if a user mod or a bundled mod has the same name, unless `replace` is true.
pub fn install_archive(loader: &ContentLoader, archive: &ModArchive, replace: bool) -> Result<InstalledMod> {
    let name = &archive.name;
    if loader.has_mod(name) && !replace {
        return Err(Error::new(format!("the mod `{name}` already exists and was not changed"))
            .with_hint("add --force to replace it"));
    }
    write_mod(loader, archive).map_err(|error| {
        Error::new(format!("cannot install `{name}` in {}: {error}", loader.config_directory.display()))
    })
}

/// Writes to a temporary directory and then renames, so that a reload never reads a partial mod.
/// On an error, the replaced mods are restored.
fn write_mod(loader: &ContentLoader, archive: &ModArchive) -> io::Result<InstalledMod> {
    let mods_directory = loader.mods_directory();
    fs::create_dir_all(&mods_directory)?;
    let temporary_directory = tempfile::Builder::new().prefix(".install").tempdir_in(&mods_directory)?;
    let staging_directory = temporary_directory.path().join("mod");
    for (relative_path, bytes) in &archive.entries {
        let path = staging_directory.join(relative_path);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::File::create_new(path)?.write_all(bytes)?;
    }
    let main_file = archive.get_main_file();
    let (staged_path, target) = match archive.entries.len() {
        1 => (staging_directory.join(main_file), mods_directory.join(main_file.replace("init", &archive.name))),
        _ => (staging_directory, mods_directory.join(&archive.name)),
    };
    let mut backups = Vec::new();
    let replace_old_mods = || {
        for old_path in loader.get_user_mods().find_all(&archive.name) {
            backups.push((old_path, back_up(old_path, &loader.config_directory.join("replaced"))?));
        }
        if target.symlink_metadata().is_ok() {
            return Err(io::Error::other(format!("{} already exists; rename or remove it", target.display())));
        }
        fs::rename(staged_path, &target)
    };
    if let Err(error) = replace_old_mods() {
        for (old_path, backup_path) in backups {
            fs::rename(&backup_path, old_path)
                .map_err(|_| io::Error::other(format!("{error}; the old mod is now {}", backup_path.display())))?;
        }
        return Err(error);
    }
    Ok(InstalledMod { path: target, backup_paths: backups.into_iter().map(|(_, backup_path)| backup_path).collect() })
}

/// Moves `path` into the first numbered subdirectory of `backup_directory` that has no entry with its name.
fn back_up(path: &Path, backup_directory: &Path) -> io::Result<PathBuf> {
    let name = path.file_name().unwrap_or_default();
    let mut candidates = (1..).map(|number: u32| backup_directory.join(number.to_string()).join(name));
    let backup_path = candidates.find(|path| path.symlink_metadata().is_err()).expect("the range is unbounded");
    fs::create_dir_all(backup_path.with_file_name(""))?;
    fs::rename(path, &backup_path)?;
    Ok(backup_path)
}
