//! Parses a config or theme file with error recovery, and records the line of each key.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::style::{StyleConfig, WithStyle};
use crate::common::{Error, SourceLocation, text};

const MAX_DESERIALIZE_ERRORS: usize = 20;
const TOP_LEVEL_DESCRIPTION: &str = "at the top of the file, before any [section]";

/// The top-level keys of [`StyleConfig`].
static STYLE_KEYS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let schema = schemars::schema_for!(StyleConfig);
    let properties = schema.get("properties").and_then(|properties| properties.as_object());
    properties.map_or_default(|properties| properties.keys().cloned().collect())
});

/// Maps the keys of a file to their lines, for errors that are detected after parsing.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    file: String,
    /// The line of each dotted key path, such as `colors.text` or `ramp.2`.
    lines: HashMap<String, usize>,
}

impl SourceMap {
    /// Parses `source` into the keys of `T` and the style keys, ignoring the letter case of keys.
    /// Each invalid entry is skipped and reported in `errors`.
    pub fn parse<T: DeserializeOwned + Default + JsonSchema>(
        file: &str,
        source: &str,
        errors: &mut Vec<Error>,
    ) -> (T, StyleConfig, Self) {
        let line_starts: Vec<usize> = source.match_indices('\n').map(|(offset, _)| offset + 1).collect();
        let to_line = |offset: usize| line_starts.partition_point(|&start| start <= offset) + 1;
        let mut report_error = |error: Error, offset: Option<usize>| {
            errors.push(error.with_location(SourceLocation { file: file.to_owned(), line: offset.map(to_line) }));
        };

        let (mut root, syntax_errors) = DeTable::parse_recoverable(source);
        // Only the first syntax error is reported, because it usually causes the later ones.
        if let Some(error) = syntax_errors.iter().min_by_key(|error| error.span().map(|span| span.start)) {
            let offset = error.span().map(|span| span.start);
            let line_text = offset.and_then(|offset| source.lines().nth(to_line(offset) - 1));
            report_error(explain_syntax_error(error.message(), line_text.unwrap_or_default()), offset);
        }
        lowercase_keys(root.get_mut(), &mut report_error);

        let mut lines = HashMap::new();
        visit_key_offsets(root.get_ref(), "", &mut |key_path, offset| _ = lines.insert(key_path, to_line(offset)));

        let (style_table, specific_table): (DeTable, DeTable) =
            root.into_inner().into_iter().partition(|(key, _)| is_style_key(key.get_ref()));
        let mut deserialize_errors = Vec::new();
        let specific = deserialize_lenient(specific_table, &mut deserialize_errors);
        let style = deserialize_lenient(style_table, &mut deserialize_errors);
        // A syntax error usually causes deserialization errors too, which would only be noise.
        if syntax_errors.is_empty() {
            deserialize_errors.sort_by_key(|error| error.offset);
            for error in deserialize_errors {
                report_error(explain_deserialize_error::<WithStyle<T>>(&error), error.offset);
            }
        }
        (specific, style, Self { file: file.to_owned(), lines })
    }

    /// Returns a map whose locations have no line, for a file that is not TOML.
    pub fn without_lines(file: &str) -> Self {
        Self { file: file.to_owned(), lines: HashMap::new() }
    }

    /// Returns the location of `key_path`, or of its closest ancestor that is in the file.
    pub fn locate(&self, key_path: impl fmt::Display) -> SourceLocation {
        let key_path = key_path.to_string();
        let mut ancestors = std::iter::successors(Some(key_path.as_str()), |path| Some(path.rsplit_once('.')?.0));
        SourceLocation { file: self.file.clone(), line: ancestors.find_map(|path| self.lines.get(path)).copied() }
    }
}

struct DeserializeError {
    /// The message from the `toml` crate.
    message: String,
    /// The byte offset in the file.
    offset: Option<usize>,
    /// The key of the invalid entry, if the entry could be identified.
    key: Option<String>,
    /// Whether the entry is in a nested table.
    is_in_section: bool,
}

fn is_style_key(key: &str) -> bool {
    STYLE_KEYS.iter().any(|style_key| style_key == key)
}

/// Removes one invalid entry at a time until `table` deserializes. Returns the default if it never does.
fn deserialize_lenient<T: DeserializeOwned + Default>(mut table: DeTable, errors: &mut Vec<DeserializeError>) -> T {
    for _ in 0..MAX_DESERIALIZE_ERRORS {
        let error = match T::deserialize(toml::Deserializer::from(Spanned::new(0..0, table.clone()))) {
            Ok(value) => return value,
            Err(error) => error,
        };
        let offset = error.span().map(|span| span.start);
        let top_level_count = table.len();
        let key = offset.and_then(|offset| remove_entry_at(&mut table, offset));
        let is_removed = key.is_some();
        let is_in_section = table.len() == top_level_count;
        errors.push(DeserializeError { message: error.message().to_owned(), offset, key, is_in_section });
        if !is_removed {
            break;
        }
    }
    T::default()
}

/// Adds a remedy for common typing errors in `line_text` to the `toml` crate's `message`.
fn explain_syntax_error(message: &str, line_text: &str) -> Error {
    let value = line_text.split_once('=').map_or_default(|(_, value)| value.trim());
    let quoted_value = format!("\"{}\"", text::truncate(value, 20));
    let error = Error::new(message);
    if line_text.contains(['“', '”', '‘', '’']) {
        error.with_hint("use straight quotes (\"), not curly ones")
    } else if line_text.contains('\u{a0}') {
        Error::new("the line contains a no-break space (U+00A0), as text copied from a web page often does")
            .with_hint("replace it with a regular space")
    } else if value.contains('"') && value.contains('\\') {
        error.with_hint("in a path, write / for each \\, or use single quotes")
    } else if value.starts_with('#') {
        Error::new("a color needs quotes, because `#` starts a comment").with_hint(format!("write {quoted_value}"))
    } else if value.starts_with(char::is_alphanumeric) && !message.contains("duplicate") && !value.contains('"') {
        error.with_hint(format!("a string needs quotes: {quoted_value}"))
    } else {
        error
    }
}

/// Rewrites serde's standard messages, which `toml` exposes only as text. `T` is the schema of the whole file.
fn explain_deserialize_error<T: JsonSchema>(error: &DeserializeError) -> Error {
    let DeserializeError { message, key, is_in_section, .. } = error;
    // Serde lists all valid names. The correct section or the most similar name is more useful.
    if message.starts_with("unknown field `") || message.starts_with("unknown variant `") {
        let mut quoted_names = message.split('`').skip(1).step_by(2);
        let name = quoted_names.next().unwrap_or_default();
        let is_top_level = !is_in_section && key.as_deref() == Some(name);
        let style_keys = if is_top_level { STYLE_KEYS.as_slice() } else { &[] };
        return Error::new(match describe_expected_section::<T>(name) {
            Some(section) => format!("`{name}` belongs {section}"),
            None => text::format_unknown_name("key", name, quoted_names.chain(style_keys.iter().map(String::as_str))),
        });
    }
    let Some(key) = key else { return Error::new(message) };
    let error = Error::new(format!("`{key}`: {}", message.replace("expected f32", "expected a number")));
    if *is_in_section && message.starts_with("invalid type") && is_style_key(key) {
        error.with_hint(format!("the theme key `{key}` belongs {TOP_LEVEL_DESCRIPTION}"))
    } else if message.starts_with("invalid type: integer") && message.ends_with("expected a string") {
        error.with_hint("a color needs quotes, as in \"0x1d2b53\"")
    } else {
        error
    }
}

/// Describes where the schema `T` accepts `key`. Returns `None` if it accepts the key nowhere.
fn describe_expected_section<T: JsonSchema>(key: &str) -> Option<String> {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<T>();
    let properties = schema.get("properties")?.as_object()?;
    if properties.contains_key(key) {
        return Some(TOP_LEVEL_DESCRIPTION.to_owned());
    }
    let (section, _) = properties.iter().find(|(_, section)| section["properties"].get(key).is_some())?;
    Some(format!("under [{section}]"))
}

/// Converts keys to lowercase recursively. The keys of `[tiles]` are tile values, so they keep their case.
fn lowercase_keys(table: &mut DeTable, report_error: &mut impl FnMut(Error, Option<usize>)) {
    for (mut key, mut value) in std::mem::take(table) {
        *key.get_mut() = key.get_ref().to_lowercase().into();
        let children: Vec<&mut Spanned<DeValue>> = match value.get_mut() {
            DeValue::Table(tiles) if key.get_ref() == "tiles" => tiles.iter_mut().map(|(_, style)| style).collect(),
            DeValue::Array(elements) => elements.iter_mut().collect(),
            DeValue::Table(subtable) => {
                lowercase_keys(subtable, report_error);
                Vec::new()
            }
            _ => Vec::new(),
        };
        for child in children {
            if let DeValue::Table(subtable) = child.get_mut() {
                lowercase_keys(subtable, report_error);
            }
        }
        if table.contains_key(&key) {
            report_error(Error::new(format!("`{}` is set twice", key.get_ref())), Some(key.span().start));
        }
        table.insert(key, value);
    }
}

/// Removes the innermost entry that contains the byte `offset`, and returns its key.
fn remove_entry_at(table: &mut DeTable, offset: usize) -> Option<String> {
    let nested_key = table.iter_mut().find_map(|(_, value)| match value.get_mut() {
        DeValue::Table(subtable) => remove_entry_at(subtable, offset),
        _ => None,
    });
    nested_key.or_else(|| {
        let (key, _) =
            table.iter().find(|(key, value)| key.span().contains(&offset) || value.span().contains(&offset))?;
        let key = key.clone();
        table.remove(&key);
        Some(key.into_inner().into_owned())
    })
}

/// Calls `visit` with the dotted path and the byte offset of each key and array element.
fn visit_key_offsets(table: &DeTable, prefix: &str, visit: &mut impl FnMut(String, usize)) {
    for (key, value) in table {
        let key_path = format!("{prefix}{}", key.get_ref());
        match value.get_ref() {
            DeValue::Table(subtable) => visit_key_offsets(subtable, &format!("{key_path}."), visit),
            DeValue::Array(elements) => {
                for (index, element) in elements.iter().enumerate() {
                    visit(format!("{key_path}.{index}"), element.span().start);
                }
            }
            _ => {}
        }
        visit(key_path, key.span().start);
    }
}
