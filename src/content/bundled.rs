//! The mods, themes and default config that are embedded in the binary, and the daily games built from those mods.

use std::sync::{Arc, OnceLock};

use include_dir::{Dir, DirEntry, File};

use super::names::get_content_name;
use crate::common::{Date, MAIN_FILES, ModSource, ModStack, text};

/// The first mod of every stack.
pub const BASE_MOD: &str = "classic";

/// Each line lists the mods and options of one daily game.
const DAILY_ROTATION: &str = include_str!("../../assets/daily.txt");
const ROTATION_START_DATE: Date = Date::constant(2027, 1, 1);

static REGISTERED_ASSETS: OnceLock<&EmbeddedAssets> = OnceLock::new();

/// Each binary defines these in `src/bundled.rs`, and registers them at startup.
pub struct EmbeddedAssets {
    pub mods: Dir<'static>,
    pub themes: Dir<'static>,
    /// The template of `config.toml`, which documents every key and its default.
    pub config: &'static str,
}

impl EmbeddedAssets {
    pub fn register(&'static self) {
        REGISTERED_ASSETS.get_or_init(|| self);
    }

    pub fn get() -> &'static Self {
        REGISTERED_ASSETS.get().expect("the binary registers its embedded assets at startup")
    }
}

/// The comparison with `name` is case-sensitive.
pub fn is_bundled_mod(name: &str) -> bool {
    EmbeddedAssets::get().mods.entries().iter().any(|entry| get_content_name(entry.path()) == name)
}

/// Returns the embedded mod, even if a user mod with the same name overrides it.
pub fn load_bundled_mod(name: &str) -> Option<ModSource> {
    let mut entries = EmbeddedAssets::get().mods.entries().iter();
    let entry = entries.find(|entry| get_content_name(entry.path()).eq_ignore_ascii_case(name))?;
    Some(ModSource { is_bundled: true, ..read_embedded_mod(entry) })
}

fn read_embedded_mod(entry: &DirEntry) -> ModSource {
    let name = get_content_name(entry.path());
    let decode_file = |file: &File| text::decode(file.contents());
    let Some(directory) = entry.as_dir() else {
        let code = entry.as_file().map_or_default(decode_file);
        return ModSource::from_code(&name, &format!("bundled/mods/{name}.lua"), &code);
    };
    let get_file_name = |file: &File| file.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
    let code = directory.files().find(|file| get_file_name(file) == MAIN_FILES[0]).map_or_default(decode_file);
    let files = directory.files().map(|file| (get_file_name(file), Ok(file.contents().into()))).collect();
    let path = format!("bundled/mods/{name}/init.lua");
    ModSource { directory_files: Some(files), ..ModSource::from_code(&name, &path, &code) }
}

/// The stack contains only bundled mods, so that every player gets the same game on `date`.
pub fn build_daily_stack(date: Date) -> ModStack {
    let games: Vec<_> = DAILY_ROTATION.lines().filter(|line| !line.starts_with('#')).collect();
    let elapsed_days = date.duration_since(ROTATION_START_DATE).as_hours() / 24;
    let words = games[elapsed_days.rem_euclid(games.len() as i64) as usize].split(' ');
    let (options, names): (Vec<_>, Vec<_>) = words.partition(|word| word.contains('='));
    let load_mod = |name| Arc::new(load_bundled_mod(name).expect("daily.txt names only bundled mods"));
    ModStack {
        mods: [BASE_MOD].into_iter().chain(names).map(load_mod).collect(),
        option_overrides: options.iter().map(|option| option.parse().expect("daily.txt has valid options")).collect(),
        daily_date: Some(date),
        ..ModStack::default()
    }
}
