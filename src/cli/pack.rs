//! `lua2048 pack`: checks a mod, and writes it as a zip.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::check;
use super::directories::DirectoryArgs;
use crate::common::text::{escape_control_characters, pluralize};
use crate::content::{has_extension, is_loadable_file, pack_mod, resolve_path, write_atomically};

#[derive(clap::Args)]
pub struct Args {
    /// By name or path
    #[arg(value_name = "MOD")]
    name: String,
    /// Check it on this game, and not on classic
    #[arg(long, value_name = "MOD")]
    on: Option<String>,
}

pub fn run(args: &Args, directories: &DirectoryArgs) -> Result<()> {
    let loader = directories.create_loader()?;
    let archive = pack_mod(&loader, &args.name)?;
    let name = &archive.name;
    let output_path = PathBuf::from(format!("{name}.zip"));
    let output_name = escape_control_characters(&output_path.display().to_string());
    if output_path.symlink_metadata().is_ok() {
        let is_input = has_extension(Path::new(&args.name), &["zip"])
            && output_path.canonicalize().ok() == resolve_path(Path::new(""), &args.name).canonicalize().ok();
        ensure!(!is_input, "{output_name} is both the input and the output; it is already packed");
        ensure!(
            archive.is_previous_zip(&loader, &output_path),
            "{output_name} already exists and is not an earlier pack of `{name}`; rename it, or pack in another directory"
        );
    }
    let zip = archive.to_zip()?;
    archive.verify_zip(&zip).with_context(|| format!("`{name}` was not packed, because `install` would refuse it"))?;

    let check_mod = |name_or_path: String| {
        check::check_once(&Vec::from_iter(args.on.clone().into_iter().chain([name_or_path])), &loader, directories)
    };
    ensure!(check_mod(args.name.clone())?, "`{name}` was not packed, because its check failed");
    let mut stdout = io::stdout();
    print_paths("Excluded", &archive.excluded_paths)?;
    // The mod may need a file that Git ignores.
    if archive.excluded_paths.iter().any(|path| is_loadable_file(Path::new(path))) {
        writeln!(stdout, "Checking it without those files.")?;
        let directory = tempfile::tempdir()?;
        let path = directory.path().join(&output_path);
        std::fs::write(&path, &zip)?;
        ensure!(
            check_mod(path.display().to_string())?,
            "`{name}` was not packed, because it needs a file that Git ignores"
        );
    }

    write_atomically(&output_path, &zip).with_context(|| format!("cannot write {output_name}"))?;
    print_paths("Packed", archive.entries.keys())?;
    let file_count = pluralize(archive.entries.len(), "file");
    Ok(writeln!(stdout, "Wrote {output_name} with {file_count}. Others add it with: lua2048 install {output_name}")?)
}

/// Prints nothing if there are no `paths`.
pub fn print_paths<'a>(heading: &str, paths: impl IntoIterator<Item = &'a String>) -> io::Result<()> {
    let lines: String = paths.into_iter().map(|path| format!("  {}\n", escape_control_characters(path))).collect();
    if lines.is_empty() { Ok(()) } else { write!(io::stdout(), "{heading}:\n{lines}") }
}
