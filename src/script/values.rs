//! Reads and formats Lua values. Reading is strict: it applies no coercion and no metamethods.

use std::fmt::{Display, Write};
use std::time::Duration;

use mlua::{Function, IntoLua, Lua, Table, Value};
use serde_json::Value as Json;

use crate::common::{Error, ErrorKind, Result, numbers, text};
use crate::input::KeyChord;

const MAX_TEXT_LENGTH: usize = 1000;
const MAX_LIST_LENGTH: usize = 4096;

/// Reads a table with known field names. As everywhere in a mod, `false` stands for an absent field.
pub struct TableReader<'a> {
    table: &'a Table,
    name: &'a str,
}

impl<'a> TableReader<'a> {
    /// `name` identifies the table in error messages, as in "an action".
    pub fn new(value: &'a Value, name: &'a str, fields: &[&str]) -> Result<Self> {
        let Value::Table(table) = value else {
            return Err(type_error(format!("{name} is"), value, &format!("a table of {}", fields.join(", "))));
        };
        if let Some(key) = find_unknown_key(table, fields)? {
            return Err(value_error(format!("in {name}: {}", text::format_unknown_name("field", &key, fields))));
        }
        Ok(Self { table, name })
    }

    /// `expected` describes the values that `read` accepts.
    pub fn get<T>(&self, field: &str, expected: &str, read: impl FnOnce(&Value) -> Option<T>) -> Result<Option<T>> {
        match self.get_raw(field)? {
            None => Ok(None),
            Some(value) => read(&value).map(Some).ok_or_else(|| self.field_type_error(field, &value, expected)),
        }
    }

    pub fn get_required<T>(&self, field: &str, expected: &str, read: impl FnOnce(&Value) -> Option<T>) -> Result<T> {
        self.get(field, expected, read)?.ok_or_else(|| self.field_type_error(field, &Value::Nil, expected))
    }

    pub fn get_raw(&self, field: &str) -> Result<Option<Value>> {
        Ok(Some(self.table.raw_get(field)?).filter(|value| !is_falsy(value)))
    }

    /// Unlike the other getters, this treats `false` as a value.
    pub fn get_bool(&self, field: &str) -> Result<Option<bool>> {
        match self.table.raw_get(field)? {
            Value::Nil => Ok(None),
            Value::Boolean(value) => Ok(Some(value)),
            other => Err(self.field_type_error(field, &other, "true or false")),
        }
    }

    /// Reads the field `key`, which has the config's syntax: one key or a list of keys.
    pub fn get_key_chords(&self) -> Result<Vec<KeyChord>> {
        let read_keys =
            |value: &Value| read_string(value).map(|key| vec![key]).or_else(|| read_list_with(value, read_string));
        let keys = self.get("key", "a key such as \"q\", or a list of them", read_keys)?;
        keys.iter().flatten().map(|key| key.parse()).collect()
    }

    fn field_type_error(&self, field: &str, value: &Value, expected: &str) -> Error {
        type_error(format!("`{field}` in {} is", self.name), value, expected)
    }
}

/// Creates an error whose `message` says where the invalid value came from.
pub fn value_error(message: impl Display) -> Error {
    Error::new(message).with_kind(ErrorKind::InvalidLuaValue)
}

/// Creates the error "`subject` `actual`; expected `expected`". A `subject` is a phrase such as "`spawn` returned".
pub fn type_error(subject: impl Display, actual: &Value, expected: &str) -> Error {
    value_error(format_args!("{subject} {}; expected {expected}", describe_value(actual)))
}

/// Describes `value` briefly, for an error message.
pub fn describe_value(value: &Value) -> String {
    const MAX_EXCERPT_LENGTH: usize = 40;
    match value {
        Value::Nil => "nil".to_owned(),
        Value::Boolean(value) => value.to_string(),
        Value::Integer(number) => number.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(string) => format!("the string {:?}", decode_prefix(&string.as_bytes(), MAX_EXCERPT_LENGTH)),
        Value::Table(table) if table.is_empty() => "an empty table".to_owned(),
        other => format!("a {}", other.type_name()),
    }
}

/// Formats `value` for `print` and the console. A table is shown by its contents, which are reproducible.
pub fn format_value(value: &Value) -> String {
    let mut output = String::new();
    write_value(&mut output, value, 0);
    output
}

fn write_value(output: &mut String, value: &Value, depth: usize) {
    const MAX_DEPTH: usize = 4;
    match (value, read_string(value)) {
        (_, Some(text)) if depth == 0 => output.push_str(&text),
        (_, Some(text)) => _ = write!(output, "{text:?}"),
        (Value::Table(_), _) if depth > MAX_DEPTH => output.push_str("{…}"),
        (Value::Table(table), _) => {
            output.push('{');
            for (index, (key, item)) in (1..).zip(table.pairs::<Value, Value>().flatten()) {
                output.push_str(if index > 1 { ", " } else { "" });
                if output.len() > MAX_TEXT_LENGTH {
                    output.push('…');
                    break;
                }
                if read_finite(&key) != Some(index.into()) {
                    let name = read_string(&key).unwrap_or_else(|| format!("[{}]", describe_value(&key)));
                    _ = write!(output, "{name} = ");
                }
                write_value(output, &item, depth + 1);
            }
            output.push('}');
        }
        _ => output.push_str(&describe_value(value)),
    }
}

/// Returns the first key of `table` that is not in `fields`.
pub fn find_unknown_key(table: &Table, fields: &[&str]) -> Result<Option<String>> {
    for pair in table.pairs::<Value, Value>() {
        match pair?.0 {
            Value::String(key) if fields.iter().any(|field| key == *field) => {}
            Value::String(key) => return Ok(Some(key.to_string_lossy())),
            other => return Ok(Some(describe_value(&other))),
        }
    }
    Ok(None)
}

pub fn is_falsy(value: &Value) -> bool {
    matches!(value, Value::Nil | Value::Boolean(false))
}

pub fn read_number(value: &Value) -> Option<f64> {
    match *value {
        Value::Integer(number) => Some(number as f64),
        Value::Number(number) => Some(number),
        _ => None,
    }
}

pub fn read_finite(value: &Value) -> Option<f64> {
    read_number(value).filter(|number| number.is_finite())
}

pub fn read_usize(value: &Value) -> Option<usize> {
    read_number(value).filter(|number| number.fract() == 0.0 && *number >= 0.0).map(|number| number as usize)
}

/// Reads a non-negative number of milliseconds. It is clamped to a year, so that adding it to a time cannot overflow.
pub fn read_delay(value: &Value) -> Option<Duration> {
    const YEAR_MS: f64 = 365.0 * 24.0 * 3600.0 * 1000.0;
    read_finite(value).filter(|ms| *ms >= 0.0).map(|ms| Duration::from_secs_f64(ms.min(YEAR_MS) / 1000.0))
}

/// Reads a string for display, truncated to more than any screen can show.
pub fn read_string(value: &Value) -> Option<String> {
    Some(decode_prefix(&value.as_string()?.as_bytes(), MAX_TEXT_LENGTH))
}

pub fn read_string_or_number(value: &Value) -> Option<String> {
    read_string(value).or_else(|| read_number(value).map(|number| numbers::format_exact(round_float_error(number))))
}

pub fn read_function(value: &Value) -> Option<Function> {
    value.as_function().cloned()
}

/// Reads a table whose keys are exactly 1 to n, where n is at most [`MAX_LIST_LENGTH`].
pub fn read_list(value: &Value) -> Option<Vec<Value>> {
    let table = value.as_table()?;
    let items: Vec<Value> = table.sequence_values().take(MAX_LIST_LENGTH).collect::<mlua::Result<_>>().ok()?;
    table.pairs::<Value, Value>().nth(items.len()).is_none().then_some(items)
}

pub fn read_list_with<T>(value: &Value, read_item: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    read_list(value)?.iter().map(read_item).collect()
}

/// Rounds to 9 decimal places, so that 0.1 + 0.2 is displayed as 0.3.
pub fn round_float_error(number: f64) -> f64 {
    if number.abs() < 1e6 { (number * 1e9).round() / 1e9 } else { number }
}

/// Converts `json` to a Lua value, with `nil` for `null`.
pub fn convert_json(lua: &Lua, json: &Json) -> Result<Value> {
    Ok(match json {
        Json::Null => Value::Nil,
        Json::Bool(value) => Value::Boolean(*value),
        Json::Number(number) => Value::Number(number.as_f64().unwrap_or_default()),
        Json::String(text) => text.as_str().into_lua(lua)?,
        Json::Array(items) => {
            items.iter().map(|item| convert_json(lua, item)).collect::<Result<Vec<_>>>()?.into_lua(lua)?
        }
        Json::Object(entries) => {
            let table = lua.create_table()?;
            for (key, item) in entries {
                table.raw_set(key.as_str(), convert_json(lua, item)?)?;
            }
            Value::Table(table)
        }
    })
}

/// Decodes at most `max_length` characters, without reading the rest of a huge string.
fn decode_prefix(bytes: &[u8], max_length: usize) -> String {
    let prefix = &bytes[..bytes.len().min(char::MAX_LEN_UTF8 * (max_length + 1))];
    text::truncate(&String::from_utf8_lossy(prefix), max_length)
}
