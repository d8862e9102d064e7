//! `lua2048 install`: adds a zip, a Lua file or a directory to `mods/`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::directories::{DirectoryArgs, path_parser};
use super::pack::print_paths;
use super::terminal;
use crate::common::text::escape_control_characters;
use crate::common::{self, ModSource, ModStack};
use crate::content::{
    BASE_MOD, ContentLoader, ModArchive, THEME_EXTENSIONS, display_path, has_extension, install_archive, is_lua_file,
    pack_directory,
};
use crate::script::{LuaRules, QUICK_LOAD_TIMEOUT, discard_prints};

#[derive(clap::Args)]
pub struct Args {
    /// A zip, a .lua or .luau file, or a directory
    #[arg(value_parser = path_parser())]
    file: PathBuf,
    /// Replace a mod of the same name, and install one that does not load
    #[arg(long, alias = "replace")]
    force: bool,
}

pub fn run(args: &Args, directories: &DirectoryArgs) -> Result<()> {
    let loader = directories.create_loader()?;
    let themes_directory = display_path(&loader.themes_directory());
    ensure!(
        !has_extension(&args.file, &THEME_EXTENSIONS),
        "`install` is for mods; copy a theme into {themes_directory}"
    );
    let archive =
        if args.file.is_dir() { pack_directory(&loader, &args.file)? } else { ModArchive::read(&loader, &args.file)? };
    print_paths("Excluded", &archive.excluded_paths)?;
    if !args.force {
        let mut source = archive.to_mod_source(&display_path(&args.file));
        if is_lua_file(&args.file) {
            source.path = display_path(&args.file);
        }
        verify_loads(&loader, source)
            .context("the mod does not load, so it was not installed (--force installs it anyway)")?;
    }
    let installed = install_archive(&loader, &archive, args.force)?;
    let mut stdout = io::stdout();
    for backup_path in &installed.backup_paths {
        writeln!(stdout, "Moved the old one to {}.", escape_control_characters(&display_path(backup_path)))?;
    }
    let path = escape_control_characters(&display_path(&installed.path));
    let command = escape_control_characters(&terminal::format_program_command(directories));
    Ok(writeln!(stdout, "Installed {path}. Play it:\n\n  {command} --mod {}", archive.name)?)
}

/// Succeeds if `source` loads on any installed mod, because one packed with `--on` may need that game.
/// Otherwise returns the error from loading it on the base mod.
fn verify_loads(loader: &ContentLoader, source: ModSource) -> common::Result<()> {
    let source = Arc::new(source);
    let build_stack = |game: &str| {
        let mut stack = loader.load_stack_with_base_mod(game)?;
        stack.mods.push(source.clone());
        common::Result::<ModStack>::Ok(stack)
    };
    let loads_on = |game: &String| {
        build_stack(game).and_then(|stack| LuaRules::load_with_time_limit(stack, QUICK_LOAD_TIMEOUT)).is_ok()
    };
    match LuaRules::load(build_stack(BASE_MOD)?, discard_prints()) {
        Err(error) if !loader.list_mod_names().iter().any(loads_on) => Err(error),
        _ => Ok(()),
    }
}
