use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use foldhash::fast::FixedState;
use serde::{Deserialize, Serialize};

use crate::common::numbers;

/// The contents of a cell. Tiles are cheap to clone and are compared by value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tile {
    Number(FiniteF64),
    /// A non-empty string. `Arc<String>` is a thin pointer, which keeps a tile at 16 bytes.
    Text(Arc<String>),
    /// A non-empty table.
    Table(Arc<TableTileFields>),
}

/// The fields of a table tile. The hash and the numeric value are precomputed, because every turn reads them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<String, FieldValue>", into = "BTreeMap<String, FieldValue>")]
pub struct TableTileFields {
    hash: u64,
    value: Option<FiniteF64>,
    by_name: BTreeMap<String, FieldValue>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FieldValue {
    Flag(bool),
    Number(FiniteF64),
    Text(String),
}

/// A finite number that is never negative zero, so that equal numbers have equal bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "StoredNumber", into = "StoredNumber")]
pub struct FiniteF64(u64);

/// The serialized form of a number. A small integer takes one or two bytes instead of eight.
///
/// Game records also store it as JSON, so the serialized variant names must not change.
#[derive(Serialize, Deserialize)]
enum StoredNumber {
    #[serde(rename = "Whole")]
    Integer(i64),
    #[serde(rename = "Other")]
    Float(f64),
}

impl Tile {
    /// Returns [`Self::number`], or 0 if there is none.
    pub fn value(&self) -> f64 {
        self.number().map_or(0.0, FiniteF64::get)
    }

    /// Returns the text that the tile displays if `palette` returns no label.
    pub fn label(&self) -> String {
        match (self.number(), self) {
            (Some(number), _) => numbers::format_exact(number.get()),
            (None, Self::Text(text)) => text.to_string(),
            (None, _) => self.to_string(),
        }
    }

    pub fn number(&self) -> Option<FiniteF64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(_) => None,
            Self::Table(fields) => fields.value,
        }
    }
}

impl From<BTreeMap<String, FieldValue>> for TableTileFields {
    fn from(by_name: BTreeMap<String, FieldValue>) -> Self {
        let value = if let Some(FieldValue::Number(number)) = by_name.get("value") { Some(*number) } else { None };
        Self { hash: FixedState::default().hash_one(&by_name), value, by_name }
    }
}

impl From<TableTileFields> for BTreeMap<String, FieldValue> {
    fn from(fields: TableTileFields) -> Self {
        fields.by_name
    }
}

impl Deref for TableTileFields {
    type Target = BTreeMap<String, FieldValue>;

    fn deref(&self) -> &Self::Target {
        &self.by_name
    }
}

impl Hash for TableTileFields {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.hash);
    }
}

impl FieldValue {
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Flag(flag) => (*flag).into(),
            Self::Number(number) => number.to_json(),
            Self::Text(text) => text.as_str().into(),
        }
    }
}

impl FiniteF64 {
    pub fn new(number: f64) -> Option<Self> {
        // Adding zero turns -0 into 0.
        number.is_finite().then(|| Self((number + 0.0).to_bits()))
    }

    /// `bits` must be those of a number that [`Self::new`] returned.
    pub(super) fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }

    /// Converts an integer to JSON without a decimal point.
    pub fn to_json(self) -> serde_json::Value {
        self.to_integer().map_or(self.get().into(), Into::into)
    }

    pub fn to_integer(self) -> Option<i64> {
        let number = self.get();
        let integer = self.get() as i64;
        (integer as f64 == number && number.abs() < i64::MAX as f64).then_some(integer)
    }
}

impl std::fmt::Display for FiniteF64 {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.get().fmt(f)
    }
}

impl From<FiniteF64> for StoredNumber {
    fn from(number: FiniteF64) -> Self {
        number.to_integer().map_or(Self::Float(number.get()), Self::Integer)
    }
}

impl From<StoredNumber> for FiniteF64 {
    fn from(number: StoredNumber) -> Self {
        let number = match number {
            StoredNumber::Integer(integer) => integer as f64,
            StoredNumber::Float(float) => float,
        };
        Self::new(number).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_json_names_of_numbers_are_pinned() {
        let numbers = [2.0, 0.5].map(FiniteF64::new);
        assert_eq!(json!(numbers), json!([{ "Whole": 2 }, { "Other": 0.5 }]));
    }
}
