//! `lua2048 new`: creates a mod or a theme from a template or from an existing one.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use regex_lite::Regex;

use super::directories::DirectoryArgs;
use super::init::write_if_absent;
use super::terminal;
use crate::common::ModSource;
use crate::common::text::escape_control_characters;
use crate::content::{ContentLoader, display_path, is_bundled_mod};
use crate::settings::create_theme;

#[derive(clap::Args)]
pub struct Args {
    /// Letters, digits, `-` and `_`
    name: String,
    /// Write a theme, and not a mod
    #[arg(long)]
    theme: bool,
    /// Start from a copy of this mod or theme
    #[arg(long, value_name = "NAME")]
    from: Option<String>,
}

pub fn run(args: &Args, directories: &DirectoryArgs) -> Result<()> {
    let loader = directories.create_loader()?;
    let is_luau = !args.theme && args.name.ends_with(".luau");
    let name = args.name.trim_end_matches(if args.theme {
        ".toml"
    } else if is_luau {
        ".luau"
    } else {
        ".lua"
    });
    let kind = if args.theme { "theme" } else { "mod" };
    let is_valid_name =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
    ensure!(is_valid_name, "invalid {kind} name `{name}`: use letters, digits, `-` and `_`");
    let from = args.from.as_deref();
    let path = if args.theme { create_theme(&loader, name, from)? } else { write_mod(&loader, name, from, is_luau)? };
    let path = escape_control_characters(&display_path(&path));
    let command = escape_control_characters(&terminal::format_program_command(directories));
    Ok(writeln!(
        io::stdout(),
        "Wrote {path}. Play it, then edit and save while you play:\n\n  {command} --{kind} {name}"
    )?)
}

fn write_mod(loader: &ContentLoader, name: &str, from: Option<&str>, is_luau: bool) -> Result<PathBuf> {
    let source = match from {
        Some(name_or_path) => loader.load_mod(name_or_path, Path::new(""))?,
        None => ModSource::from_code("", "", include_str!("new-mod.lua")),
    };
    if let Some(path) = loader.find_user_mod(name) {
        bail!("{} already exists and was not changed", display_path(&path));
    }
    let shadows_bundled_mod = is_bundled_mod(&name.to_lowercase()) && source.name != name;
    ensure!(
        !shadows_bundled_mod,
        "`{name}` is a bundled mod; choose another name, or add `--from {name}` to edit your own copy"
    );

    let name_pattern = Regex::new(r#"(?m)^(  name = )"[^"\n]*""#)?;
    let code = if source.name == name {
        source.code.as_str().into()
    } else {
        name_pattern.replace(&source.code, format!("${{1}}\"{name}\""))
    };
    let mods_directory = loader.mods_directory();
    let main_file = match source.directory_files {
        Some(_) => mods_directory.join(name).join(Path::new(&source.path).file_name().unwrap_or_default()),
        None if is_luau || source.path.ends_with(".luau") => mods_directory.join(format!("{name}.luau")),
        None => mods_directory.join(format!("{name}.lua")),
    };
    ensure!(
        write_if_absent(&main_file, code.as_bytes())?,
        "{} already exists and was not changed",
        display_path(&main_file)
    );
    for (path, bytes) in
        source.directory_files.iter().flatten().filter_map(|(path, bytes)| Some((path, bytes.as_ref().ok()?)))
    {
        write_if_absent(&main_file.with_file_name("").join(path), bytes)?;
    }
    Ok(main_file)
}
