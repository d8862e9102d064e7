//! The SQL queries for the current database format.

use std::sync::Arc;

use rusqlite::{Connection, Error, OptionalExtension, Result, Row, ToSql};
use serde::de::DeserializeOwned;

use super::{GameData, GameId, GameRecord, ProfileChange, StoredProfile};
use crate::engine::{HistoryPage, LayoutSpec, StartParameters};

pub const FORMAT_VERSION: u32 = 3;
/// The page size is small because SQLite writes whole pages, and a move changes a few dozen bytes in two tables.
const SQLITE_PAGE_BYTES: u32 = 1024;

pub fn read_format_version(connection: &Connection) -> Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// Has no effect unless the database is empty.
pub fn set_page_size(connection: &Connection) -> Result<()> {
    connection.pragma_update(None, "page_size", SQLITE_PAGE_BYTES)
}

pub fn create_tables(connection: &Connection) -> Result<()> {
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.pragma_update(None, "user_version", FORMAT_VERSION)
}

pub fn write_game(connection: &Connection, game: &GameData) -> Result<()> {
    write_record(connection, &game.record)?;
    if let Some(layout) = &game.layout {
        let layout = postcard::to_vec(&LayoutSpec::from_layout(layout)).map_err(to_sql_error)?;
        let mut insert = connection.prepare_cached("INSERT OR IGNORE INTO layouts (key, layout) VALUES (?, ?)")?;
        insert.execute((&game.record.stack_key, layout))?;
    }
    let Some(first_unsaved_step) = game.first_unsaved_step else { return Ok(()) };
    let id = game.record.id.0;
    if !connection.prepare_cached("SELECT 1 FROM origins WHERE game = ?")?.exists([id])? {
        let start_parameters = postcard::to_vec(&game.start_parameters).map_err(to_sql_error)?;
        connection.execute("INSERT INTO origins (game, origin) VALUES (?, ?)", (id, start_parameters))?;
    }
    connection
        .prepare_cached("DELETE FROM steps WHERE game = ? AND number >= ?")?
        .execute((id, first_unsaved_step as i64))?;
    let mut insert = connection.prepare_cached("INSERT INTO steps (game, number, whole, step) VALUES (?, ?, ?, ?)")?;
    for page in &game.pages {
        let saved_count = first_unsaved_step.saturating_sub(page.first_index);
        for (step_index, step) in (page.first_index..).zip(&page.entries).skip(saved_count) {
            insert.execute((id, step_index as i64, step_index == page.first_index, &step[..]))?;
        }
    }
    Ok(())
}

/// Stores the verification in `record`, unless the game has changed since `record` was read.
pub fn write_verification(connection: &Connection, record: &GameRecord) -> Result<()> {
    match read_record(connection, record.id)? {
        Some(stored) if (stored.revision, stored.modified_at_ms) == (record.revision, record.modified_at_ms) => {
            write_record(connection, record)
        }
        _ => Ok(()),
    }
}

pub fn delete_game(connection: &Connection, id: GameId, keeps_daily_attempt: bool) -> Result<()> {
    let deleted_record = read_record(connection, id)?;
    for statement in
        ["DELETE FROM games WHERE id = ?", "DELETE FROM origins WHERE game = ?", "DELETE FROM steps WHERE game = ?"]
    {
        connection.prepare_cached(statement)?.execute([id.0])?;
    }
    // A record with no moves is never listed, but `DailyResults` still reads its attempt.
    if let Some(record) = deleted_record.filter(|_| keeps_daily_attempt)
        && record.daily_attempt.is_some_and(|attempt| record.is_attempt_at(attempt.day))
    {
        let GameRecord { stack_key, daily_attempt, started_at_ms, .. } = record;
        let stub = GameRecord { id, stack_key, daily_attempt, started_at_ms, step_count: 1, ..GameRecord::default() };
        write_record(connection, &stub)?;
    }
    Ok(())
}

pub fn read_profile(connection: &Connection, game_mod: &str) -> Result<Option<StoredProfile>> {
    read_blob(connection, "SELECT profile FROM profiles WHERE game_mod = ?", game_mod)
}

pub fn write_profile(connection: &Connection, game_mod: &str, profile: &StoredProfile) -> Result<()> {
    let row = (game_mod, postcard::to_vec(profile).map_err(to_sql_error)?);
    connection.prepare_cached("REPLACE INTO profiles (game_mod, profile) VALUES (?, ?)")?.execute(row).map(drop)
}

pub fn apply_profile_change(connection: &Connection, game_mod: &str, change: &ProfileChange) -> Result<()> {
    write_profile(connection, game_mod, &StoredProfile::apply(read_profile(connection, game_mod)?, change))
}

pub fn read_layout(connection: &Connection, key: &str) -> Result<Option<LayoutSpec>> {
    read_blob(connection, "SELECT layout FROM layouts WHERE key = ?", key)
}

/// Decodes the one column of the row that `query` selects. Returns `None` if the row is missing or corrupt.
fn read_blob<T: DeserializeOwned>(connection: &Connection, query: &str, key: impl ToSql) -> Result<Option<T>> {
    let bytes: Option<Vec<u8>> = connection.prepare_cached(query)?.query_row([key], |row| row.get(0)).optional()?;
    Ok(bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok()))
}

/// The first call rewrites the whole file. After that the file shrinks automatically, at a small cost to each write.
pub fn enable_auto_vacuum(connection: &Connection) -> Result<()> {
    if connection.pragma_query_value(None, "auto_vacuum", |row| row.get::<_, u32>(0))? == 0 {
        connection.execute_batch("PRAGMA auto_vacuum = FULL; VACUUM")?;
    }
    Ok(())
}

pub fn read_keys(connection: &Connection) -> Result<Vec<String>> {
    connection.prepare_cached("SELECT DISTINCT key FROM games")?.query_map([], |row| row.get(0))?.collect()
}

/// Returns `None` for each corrupt row, so that the other games still load.
pub fn read_records(connection: &Connection, key: &str, only_open: bool) -> Result<Vec<Option<GameRecord>>> {
    let mut select =
        connection.prepare_cached("SELECT id, key, open, record FROM games WHERE key = ? AND open >= ?")?;
    select.query_map((key, only_open), |row| Ok(parse_record_row(row)))?.collect()
}

pub fn read_record(connection: &Connection, id: GameId) -> Result<Option<GameRecord>> {
    let mut select = connection.prepare_cached("SELECT id, key, open, record FROM games WHERE id = ?")?;
    Ok(select.query_row([id.0], |row| Ok(parse_record_row(row))).optional()?.flatten())
}

pub fn read_start_parameters(connection: &Connection, id: GameId) -> Result<Option<Arc<StartParameters>>> {
    read_blob(connection, "SELECT origin FROM origins WHERE game = ?", id.0)
}

/// Returns the page that contains step `index`, without the steps from `end_index` on.
pub fn read_page(
    connection: &Connection,
    id: GameId,
    index: usize,
    end_index: usize,
) -> Result<Option<Arc<HistoryPage>>> {
    let mut select = connection.prepare_cached(
        "SELECT number, whole, step FROM steps WHERE game = ?1 AND number < ?3 AND number >= \
         (SELECT number FROM steps WHERE game = ?1 AND number <= ?2 AND whole ORDER BY number DESC LIMIT 1) \
         ORDER BY number",
    )?;
    let mut rows = select.query((id.0, index as i64, end_index as i64))?;
    let mut page = HistoryPage { first_index: 0, entries: Vec::new() };
    while let Some(row) = rows.next()? {
        let step_index = row.get::<_, i64>(0)? as usize;
        let is_whole = row.get::<_, bool>(1)?;
        if page.entries.is_empty() {
            page.first_index = step_index;
        } else if is_whole || step_index != page.end_index() {
            break;
        }
        page.entries.push(row.get_ref(2)?.as_blob()?.into());
    }
    Ok(page.contains(index).then(|| Arc::new(page)))
}

fn write_record(connection: &Connection, record: &GameRecord) -> Result<()> {
    let row = (record.id.0, &record.stack_key, record.is_open, serde_json::to_string(record).map_err(to_sql_error)?);
    // Assigning an indexed column writes one more page even if the value is the same, so that is avoided.
    let mut update =
        connection.prepare_cached("UPDATE games SET record = ?4 WHERE id = ?1 AND key = ?2 AND open = ?3")?;
    if update.execute(row.clone())? == 0 {
        connection.prepare_cached("REPLACE INTO games (id, key, open, record) VALUES (?, ?, ?, ?)")?.execute(row)?;
    }
    Ok(())
}

fn parse_record_row(row: &Row) -> Option<GameRecord> {
    let record: GameRecord = serde_json::from_str(row.get_ref(3).ok()?.as_str().ok()?).ok()?;
    let record =
        GameRecord { id: GameId(row.get(0).ok()?), stack_key: row.get(1).ok()?, is_open: row.get(2).ok()?, ..record };
    (record.step_index < record.step_count).then_some(record)
}

pub fn to_sql_error(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::ToSqlConversionFailure(error.into())
}
