//! Selects the files of a mod that belong in its zip.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::archive::{ModArchive, get_main_file_name, sanitize_name};
use super::ignored::explain_missing_main_file;
use super::loader::ContentLoader;
use super::names::{has_extension, is_archive, is_main_file};
use super::reader::FileReader;
use super::zip_entries::is_system_file;
use crate::common::{Error, Result};

/// The archive is named after `directory`, or after its parent if it is called `src`.
pub fn pack_directory(reader: &FileReader, directory: &Path) -> Result<ModArchive> {
    let root = directory.canonicalize().map_err(Error::new)?;
    let name = root.iter().rfind(|component| *component != "src").unwrap_or_default();
    read_directory(reader, directory, sanitize_name(&name.to_string_lossy()))
}

/// The archive also contains the files that the game does not load, such as a license.
pub fn pack_mod(loader: &ContentLoader, name_or_path: &str) -> Result<ModArchive> {
    let source = loader.load_mod(name_or_path, Path::new(""))?;
    let path = source.external_path.as_ref().map(PathBuf::from).or_else(|| loader.find_user_mod(&source.name));
    match path {
        Some(path) if is_archive(&path) && path.is_file() => ModArchive::read(loader, &path),
        Some(_) if source.directory_files.is_some() => {
            let main_file = std::path::absolute(&source.path).map_err(Error::new)?;
            let directory = main_file.parent().unwrap_or(&main_file);
            if source.external_path.is_some() && is_main_file(Path::new(name_or_path)) {
                return Err(Error::new(format!("`{name_or_path}` would pack every file in {}", directory.display()))
                    .with_hint(
                        "pass that directory to pack them all, or rename the file to NAME.lua to pack it alone",
                    ));
            }
            read_directory(loader, directory, source.name)
        }
        _ => {
            let main_file = (get_main_file_name(Path::new(&source.path)).to_owned(), source.code.as_bytes().into());
            let other_files =
                source.directory_files.into_iter().flatten().filter_map(|(path, bytes)| Some((path, bytes.ok()?)));
            Ok(ModArchive {
                name: source.name,
                entries: other_files.chain([main_file]).collect(),
                excluded_paths: Vec::new(),
            })
        }
    }
}

fn read_directory(reader: &FileReader, directory: &Path, name: String) -> Result<ModArchive> {
    let root = directory.canonicalize().map_err(Error::new)?;
    let main_file = reader.find_main_file(&root).ok_or_else(|| explain_missing_main_file(reader, directory))?;
    let is_in_repository = root.ancestors().any(|ancestor| ancestor.join(".git").exists());
    let mut unignored_paths = list_unignored_files(&root, is_in_repository);
    // If the repository ignores the whole mod, as a dotfiles repository may, its rules do not apply.
    if !unignored_paths.contains(&main_file) {
        unignored_paths = list_unignored_files(&root, false);
        unignored_paths.insert(main_file);
    }
    // An ancestor is in the set if it is a symlink to a directory.
    let is_unignored = |path: &Path| path.ancestors().any(|ancestor| unignored_paths.contains(ancestor));
    let excluded_paths = RefCell::new(Vec::new());
    let mut files = reader.read_mod_directory(&root, &|path| {
        let relative_path = path.strip_prefix(&root).unwrap_or(path);
        let is_included = is_unignored(path) && !is_generated_file(relative_path);
        excluded_paths.borrow_mut().extend((!is_included).then(|| relative_path.display().to_string()));
        is_included
    })?;
    let mut excluded_paths = excluded_paths.into_inner();
    excluded_paths.extend(files.extract_if(.., |path, _| !is_unignored(&root.join(path))).map(|(path, _)| path));
    let entries = files.into_iter().map(|(path, bytes)| Ok((path, bytes?))).collect::<Result<_>>()?;
    Ok(ModArchive { name, entries, excluded_paths })
}

/// Outside a repository only the `.gitignore` files in `root` and below it apply.
fn list_unignored_files(root: &Path, is_in_repository: bool) -> HashSet<PathBuf> {
    let mut builder = ignore::WalkBuilder::new(root);
    builder.ignore(false).require_git(is_in_repository).parents(is_in_repository);
    let entries = builder.git_global(is_in_repository).git_exclude(is_in_repository).build().flatten();
    entries
        .filter(|entry| entry.file_type().is_some_and(|file_type| !file_type.is_dir()))
        .map(|entry| entry.into_path())
        .collect()
}

/// Whether `path` is an editor backup, a merge artifact, file manager metadata or an archive.
fn is_generated_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with('~')
        || (name.starts_with('#') && name.ends_with('#'))
        || has_extension(path, &["bak", "old", "orig", "rej", "swp", "swo", "tmp"])
        || is_archive(path)
        || path.iter().any(|component| is_system_file(&component.to_string_lossy()))
}
