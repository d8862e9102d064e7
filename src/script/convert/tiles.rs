//! Converts tiles to and from Lua values.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use mlua::{Lua, Table, Value};
use smallvec::SmallVec;

use crate::common::Result;
use crate::engine::{FieldValue, FiniteF64, Tile};
use crate::script::raw_stack::{StackTable, StackValue, ValueWriter, read_table};
use crate::script::sandbox::{HostState, Sandbox};
use crate::script::values::{describe_value, read_finite, read_number, type_error, value_error};

const EXPECTED_TILE: &str = "a tile: a finite number, a string that is not empty, or a table with string keys";

const MAX_STRING_LENGTH: usize = 1000;
const MAX_FIELDS: usize = 64;
const CACHE_CAPACITY: usize = 4096;
const MAX_FINGERPRINT_FIELDS: usize = 5;

/// Maps each table tile to one frozen Lua table, so that equal tiles are `==` in Lua.
///
/// A `subject` parameter begins the error message for an invalid tile, as in "`spawn` returned".
pub struct TileInterner {
    lua: Lua,
    host: Rc<HostState>,
    tables: RefCell<HashMap<Tile, Table>>,
    by_address: RefCell<HashMap<*const c_void, Tile>>,
    /// Recognizes the new tables that hooks create. Each tile here is also in `tables`, which keeps its strings alive.
    by_fingerprint: RefCell<HashMap<Fingerprint, Tile>>,
}

/// For each field: the address of its name, a type tag, and the bits or the address of its value.
type Fingerprint = SmallVec<[u64; 3], MAX_FINGERPRINT_FIELDS>;

impl TileInterner {
    pub fn new(sandbox: &Sandbox) -> Self {
        Self {
            lua: sandbox.lua.clone(),
            host: sandbox.host.clone(),
            tables: RefCell::default(),
            by_address: RefCell::default(),
            by_fingerprint: RefCell::default(),
        }
    }

    #[inline]
    pub fn push(&self, writer: ValueWriter, tile: &Tile) -> Result<()> {
        match tile {
            Tile::Number(number) => writer.push_number(number.get()),
            Tile::Text(text) => writer.push_string(text.as_bytes()),
            Tile::Table(fields) => {
                // This lookup avoids the reference count update of `intern`.
                if let Some(table) = self.tables.borrow().get(tile) {
                    return writer.push_table(table);
                }
                writer.push_table(&self.intern(tile, fields)?)
            }
        }
    }

    pub fn to_lua(&self, tile: &Tile) -> Result<Value> {
        Ok(match tile {
            Tile::Number(number) => Value::Number(number.get()),
            Tile::Text(text) => Value::String(self.lua.create_string(text.as_bytes())?),
            Tile::Table(fields) => Value::Table(self.intern(tile, fields)?),
        })
    }

    pub fn read(&self, value: &Value, subject: &str) -> Result<Tile> {
        match value {
            Value::String(text) if !text.as_bytes().is_empty() => self.read_text_tile(&text.as_bytes(), subject),
            Value::Table(table) => read_table(&self.lua, table, |table| self.read_table_tile(table, subject)),
            _ => {
                let number = read_number(value).and_then(FiniteF64::new);
                number.map(Tile::Number).ok_or_else(|| type_error(subject, value, EXPECTED_TILE))
            }
        }
    }

    /// Equivalent to [`Self::read`], but creates no reference for a valid tile.
    #[inline]
    pub fn read_from_stack(&self, value: StackValue, subject: &str) -> Result<Tile> {
        match value {
            StackValue::Number(number) if let Some(number) = FiniteF64::new(number) => Ok(Tile::Number(number)),
            StackValue::String(bytes) if !bytes.is_empty() => self.read_text_tile(bytes, subject),
            StackValue::Table(table) => self.read_table_tile(table, subject),
            _ => Err(type_error(subject, &value.to_value(&self.lua)?, EXPECTED_TILE)),
        }
    }

    /// Returns the tile whose interned table is at `address`.
    pub fn find_by_address(&self, address: *const c_void) -> Option<Tile> {
        self.by_address.borrow().get(&address).cloned()
    }

    pub fn is_over_capacity(&self) -> bool {
        self.tables.borrow().len() > CACHE_CAPACITY
    }

    /// Call this only between turns, since a table that a hook still holds would no longer equal its tile's table.
    pub fn clear(&self) {
        self.tables.take();
        self.by_address.take();
        self.by_fingerprint.take();
    }

    fn intern(&self, tile: &Tile, fields: &BTreeMap<String, FieldValue>) -> Result<Table> {
        if let Some(table) = self.tables.borrow().get(tile) {
            return Ok(table.clone());
        }
        let table = self.lua.create_table_with_capacity(0, fields.len())?;
        for (key, field) in fields {
            match field {
                FieldValue::Flag(value) => table.raw_set(key.as_str(), *value),
                FieldValue::Number(number) => table.raw_set(key.as_str(), number.get()),
                FieldValue::Text(text) => table.raw_set(key.as_str(), text.as_str()),
            }?;
        }
        table.set_readonly(true);
        self.by_address.borrow_mut().insert(table.to_pointer(), tile.clone());
        self.tables.borrow_mut().insert(tile.clone(), table.clone());
        Ok(table)
    }

    fn read_text_tile(&self, bytes: &[u8], subject: &str) -> Result<Tile> {
        Ok(Tile::Text(Arc::new(self.read_string(bytes, subject)?)))
    }

    fn read_table_tile(&self, table: StackTable, subject: &str) -> Result<Tile> {
        if let Some(tile) = self.find_by_address(table.address()) {
            return Ok(tile);
        }
        // The copy is outside the VM's memory limit, so steps must bound it.
        self.host.budget.charge(100)?;
        let fingerprint = compute_fingerprint(table)?;
        if let Some(fingerprint) = &fingerprint
            && let Some(tile) = self.by_fingerprint.borrow().get(fingerprint)
        {
            return Ok(tile.clone());
        }
        let value = StackValue::Table(table).to_value(&self.lua)?;
        let Some(table) = value.as_table().filter(|table| !table.is_empty()) else {
            return Err(type_error(subject, &value, EXPECTED_TILE));
        };
        let tile = self.read_fields(table, subject)?;
        if let (Some(fingerprint), Tile::Table(fields)) = (fingerprint, &tile)
            && self.by_fingerprint.borrow().len() < CACHE_CAPACITY
        {
            // Caching the interned instance lets later comparisons succeed by pointer equality.
            let address = self.intern(&tile, fields)?.to_pointer();
            self.by_fingerprint.borrow_mut().extend(self.find_by_address(address).map(|tile| (fingerprint, tile)));
        }
        Ok(tile)
    }

    fn read_fields(&self, table: &Table, subject: &str) -> Result<Tile> {
        if table.has_metatable() {
            let message =
                format!("{subject} a tile with a metatable, which is dropped: a tile keeps only its own fields");
            self.host
                .add_warning(value_error(message).with_hint("call functions as `grow(tile)`, not as `tile:grow()`"));
        }
        let mut fields = BTreeMap::new();
        for pair in table.pairs::<Value, Value>() {
            let (key, value) = pair?;
            let Value::String(key) = &key else {
                let key = describe_value(&key);
                return Err(value_error(format!("{subject} a table with the key {key}; expected {EXPECTED_TILE}")));
            };
            let key = self.read_string(&key.as_bytes(), subject)?;
            let field = match &value {
                _ if let Some(number) = read_finite(&value).and_then(FiniteF64::new) => FieldValue::Number(number),
                Value::Boolean(value) => FieldValue::Flag(*value),
                Value::String(text) => FieldValue::Text(self.read_string(&text.as_bytes(), subject)?),
                _ => {
                    let subject = format!("{subject} a table tile whose `{key}` is");
                    return Err(type_error(subject, &value, "a finite number, a string or a boolean"));
                }
            };
            fields.insert(key, field);
            if fields.len() > MAX_FIELDS {
                let message = format!("{subject} a table tile with more fields than the limit of {MAX_FIELDS}");
                return Err(value_error(message));
            }
        }
        Ok(Tile::Table(Arc::new(fields.into())))
    }

    fn read_string(&self, bytes: &[u8], subject: &str) -> Result<String> {
        let length = bytes.len();
        if length > MAX_STRING_LENGTH {
            return Err(value_error(format!(
                "{subject} a tile with a string of {length} bytes, past the limit of {MAX_STRING_LENGTH}"
            )));
        }
        self.host.budget.charge(10 + length / 4)?;
        let text = str::from_utf8(bytes);
        text.map(str::to_owned).map_err(|_| value_error(format!("{subject} a tile with a string that is not UTF-8")))
    }
}

/// Returns `None` for a table that has a metatable, too many fields, or an entry that a tile cannot have.
fn compute_fingerprint(table: StackTable) -> Result<Option<Fingerprint>> {
    let mut fingerprint = table.metatable_address().is_none().then(Fingerprint::new);
    table.try_for_each(|key, value| {
        let tagged_value = match value {
            StackValue::Bool(value) => Some([0, value.into()]),
            StackValue::Number(number) => Some([1, number.to_bits()]),
            StackValue::String(bytes) => Some([2, bytes.as_ptr() as u64]),
            _ => None,
        };
        match (&mut fingerprint, key, tagged_value) {
            (Some(fields), StackValue::String(name), Some([tag, bits])) if fields.len() < MAX_FINGERPRINT_FIELDS => {
                fields.push([name.as_ptr() as u64, tag, bits]);
            }
            _ => fingerprint = None,
        }
        Ok(())
    })?;
    Ok(fingerprint)
}
