//! Writes one changed setting to `config.toml`, and preserves the formatting and comments of the file.

use serde::Serialize;
use toml_edit::ser::ValueSerializer;
use toml_edit::{Array, DocumentMut, Item, RawString, Table, TableLike, Value};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::file::{AUTO_SIZE, Config};
use crate::bail;
use crate::common::{BoardSize, OptionValue, Result};
use crate::content::{ContentLoader, EmbeddedAssets, edit_text_file};
use crate::input::KeyChord;
use crate::settings::keys::BindingTarget;
use crate::settings::source_map::SourceMap;

/// A change to one setting, made in the window.
#[derive(Clone, Debug, PartialEq)]
pub enum ConfigEdit {
    Mods(Vec<String>),
    /// Sets the board size. `None` selects the mod's size.
    Size(Option<BoardSize>),
    /// Sets a mod's option. A `value` of `None` restores the default.
    Option {
        mod_name: String,
        key: String,
        value: Option<OptionValue>,
    },
    Bool(BoolSetting, bool),
    /// Sets the volume, from 0 to 100.
    Volume(u8),
    /// Binds keys. `None` restores the default keys.
    Keys(BindingTarget, Option<Vec<KeyChord>>),
    Theme(String),
    /// Sets one entry of `theme = { light =, dark = }`.
    SystemTheme {
        is_dark: bool,
        name: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BoolSetting {
    Fullscreen,
    Sound,
    ReduceMotion,
    MovesAndTime,
}

impl ConfigEdit {
    /// Returns the key path and the new value. A value of `None` removes the key.
    fn to_toml_entry(&self) -> (Vec<&str>, Option<Value>) {
        let (key_path, value) = match self {
            Self::Mods(mods) => (vec!["mods"], mods.iter().collect()),
            Self::Size(size) => (vec!["size"], size.map_or(AUTO_SIZE.into(), |size| size.to_string().into())),
            Self::Bool(setting, is_enabled) => {
                let key_path = match setting {
                    BoolSetting::Fullscreen => vec!["window", "fullscreen"],
                    BoolSetting::Sound => vec!["sound"],
                    BoolSetting::ReduceMotion => vec!["reduce_motion"],
                    BoolSetting::MovesAndTime => vec!["moves_and_time"],
                };
                (key_path, (*is_enabled).into())
            }
            Self::Volume(volume) => (vec!["volume"], i64::from(*volume).into()),
            Self::Theme(name) => (vec!["theme"], name.into()),
            Self::SystemTheme { is_dark, name } => {
                (vec!["theme", if *is_dark { "dark" } else { "light" }], name.into())
            }
            Self::Keys(target, chords) => {
                let key_path = match target {
                    BindingTarget::Command(command) => vec!["keys", command.name()],
                    BindingTarget::ModInput(name) => vec!["mod_keys", name],
                };
                return (
                    key_path,
                    chords.as_ref().map(|chords| chords.iter().map(KeyChord::to_config_string).collect()),
                );
            }
            Self::Option { mod_name, key, value } => {
                let value = value.as_ref().and_then(|value| value.serialize(ValueSerializer::new()).ok());
                return (vec!["options", mod_name, key], value);
            }
        };
        (key_path, Some(value))
    }
}

/// Applies `edit` to `config.toml`, and creates the file if it is missing.
/// Returns an error without modifying the file if it is invalid or read-only.
pub fn write_config_edit(content: &ContentLoader, edit: &ConfigEdit) -> Result<()> {
    edit_text_file(content, &content.config_path(), |text| {
        apply_edit(text.unwrap_or(&build_initial_config(content)), edit)
    })
}

fn apply_edit(text: &str, edit: &ConfigEdit) -> Result<String> {
    let original = text.replace("\r\n", "\n");
    let mut errors = Vec::new();
    SourceMap::parse::<Config>("", &original, &mut errors);
    let (Ok(mut document), true) = (original.parse::<DocumentMut>(), errors.is_empty()) else {
        bail!("config.toml contains an error");
    };
    match edit.to_toml_entry() {
        (key_path, Some(value)) => set_value(document.as_table_mut(), &key_path, value),
        (key_path, None) => remove_value(document.as_table_mut(), &key_path),
    }
    let edited = restore_comments(&original, document.to_string());
    Ok(if text.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited })
}

/// Returns the bundled config. Its `#:schema` line is omitted unless `init` has written the schema file.
fn build_initial_config(content: &ContentLoader) -> String {
    let has_schema = content.exists(&content.config_directory.join("schema/config.json"));
    let lines = EmbeddedAssets::get().config.split_inclusive('\n');
    lines.filter(|line| has_schema || !line.starts_with("#:schema")).collect()
}

/// Preserves the existing spelling of each key, and the comment after the value.
fn set_value(table: &mut dyn TableLike, key_path: &[&str], mut value: Value) {
    let [key, remaining_path @ ..] = key_path else { return };
    let key = find_existing_key(table, key);
    let mut new_table = Table::new();
    new_table.set_implicit(true);
    let item = table.entry(&key).or_insert(Item::Table(new_table));
    if remaining_path.is_empty() {
        let arrays = item.as_array().zip(value.as_array());
        if let Some(formatted) = arrays.and_then(|(old, new)| copy_array_formatting(old, new)) {
            value = formatted;
        }
        *value.decor_mut() = item.as_value().map_or_default(|old| old.decor().clone());
        *item = Item::Value(value);
    } else if let Some(subtable) = item.as_table_like_mut() {
        set_value(subtable, remaining_path, value);
    }
}

fn remove_value(table: &mut dyn TableLike, key_path: &[&str]) {
    let [key, remaining_path @ ..] = key_path else { return };
    let key = find_existing_key(table, key);
    if remaining_path.is_empty() {
        table.remove(&key);
    } else if let Some(subtable) = table.get_mut(&key).and_then(Item::as_table_like_mut) {
        remove_value(subtable, remaining_path);
    }
}

/// Returns the spelling of `key` in `table`, which may differ in case or use `-` for `_`. Returns `key` if it is absent.
fn find_existing_key(table: &dyn TableLike, key: &str) -> String {
    let existing_keys = || table.iter().map(|(existing, _)| existing);
    existing_keys()
        .find(|existing| existing.eq_ignore_ascii_case(key))
        .or_else(|| existing_keys().find(|existing| existing.replace('-', "_").eq_ignore_ascii_case(key)))
        .unwrap_or(key)
        .to_owned()
}

/// Formats `new` like the multi-line array `old`. An element that is in both keeps its comments.
/// Returns `None` if `old` is on one line.
fn copy_array_formatting(old: &Array, new: &Array) -> Option<Value> {
    let to_text = |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or_default().to_owned();
    // `gaps` holds the whitespace and comments before each element, and then those before the `]`.
    let mut gaps = Vec::new();
    let mut suffix = String::new();
    for element in old {
        gaps.push(suffix + &to_text(element.decor().prefix()));
        suffix = to_text(element.decor().suffix());
    }
    gaps.push(suffix + &to_text(Some(old.trailing())));
    if !gaps.iter().any(|gap| gap.contains('\n')) {
        return None;
    }
    // The first line of a gap ends the line of the previous element; the rest precedes the next element.
    let gaps: Vec<_> = gaps.iter().map(|gap| gap.split_once('\n').unwrap_or_default()).collect();
    let indent = gaps[0].1.rsplit('\n').next().filter(|indent| !indent.is_empty()).unwrap_or("  ");
    let mut text = format!("[{}\n", gaps[0].0);
    for element in new {
        text += &match old.iter().position(|old_element| old_element.as_str() == element.as_str()) {
            Some(index) => {
                let literal = old.get(index)?.clone().decorated("", "");
                format!("{}{literal},{}\n", gaps[index].1, gaps[index + 1].0)
            }
            None => format!("{indent}{},\n", element.clone().decorated("", "")),
        };
    }
    format!("{text}{}]", gaps[old.len()].1).parse().ok()
}

/// Inserts each comment of `original` that `edited` lacks, above the first line that differs.
/// `toml_edit` drops the comments of a replaced or removed value.
fn restore_comments(original: &str, mut edited: String) -> String {
    let mut unmatched_comments = find_comments(&edited);
    let mut missing_comments = String::new();
    for comment in find_comments(original) {
        match unmatched_comments.iter().position(|other| *other == comment) {
            Some(index) => _ = unmatched_comments.remove(index),
            None => missing_comments.extend([comment, "\n"]),
        }
    }
    let line_pairs = original.split_inclusive('\n').zip(edited.split_inclusive('\n'));
    let offset = line_pairs.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum();
    edited.insert_str(offset, &missing_comments);
    edited
}

fn find_comments(text: &str) -> Vec<&str> {
    let comments = Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
    comments.map(|token| &text[token.span().start()..token.span().end()]).collect()
}
