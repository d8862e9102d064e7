//! `lua2048 init`: writes the default config, the JSON schemas and the editor type definitions.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::directories::DirectoryArgs;
use super::luau_types;
use crate::common::text::escape_control_characters;
use crate::content::{EmbeddedAssets, display_path};
use crate::settings::{generate_config_schema, generate_theme_schema};

const LUA_TYPE_DEFINITIONS: &str = include_str!("../../types/lua2048.lua");

pub fn run(directories: &DirectoryArgs) -> Result<()> {
    let config_directory = directories.create_loader()?.config_directory;
    for directory in ["mods", "themes"].map(|name| config_directory.join(name)) {
        fs::create_dir_all(&directory).with_context(|| format!("cannot create {}", directory.display()))?;
    }
    let contents = [
        ("config.toml", EmbeddedAssets::get().config.to_owned()),
        ("schema/config.json", generate_config_schema()),
        ("schema/theme.json", generate_theme_schema()),
        ("types/lua2048.lua", LUA_TYPE_DEFINITIONS.to_owned()),
        ("types/lua2048.d.luau", luau_types::generate_definitions(LUA_TYPE_DEFINITIONS)),
        (".luarc.json", include_str!("../../.luarc.json").to_owned()),
    ];
    for (name, text) in contents {
        let path = config_directory.join(name);
        let action = if write_if_absent(&path, text.as_bytes())? { "wrote" } else { "kept " };
        writeln!(io::stdout(), "{action} {}", escape_control_characters(&display_path(&path)))?;
    }
    Ok(())
}

/// Returns false, and writes nothing, if `path` already exists.
pub fn write_if_absent(path: &Path, bytes: &[u8]) -> Result<bool> {
    let file = fs::create_dir_all(path.with_file_name("")).and_then(|()| File::create_new(path));
    match file.and_then(|mut file| file.write_all(bytes)) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && path.symlink_metadata().is_ok() => Ok(false),
        result => result.map(|()| true).with_context(|| format!("cannot write {}", path.display())),
    }
}
