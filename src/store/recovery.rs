//! Recovery files, which hold the changes that could not be written to the database before exit. They have its schema.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::Connection;

use super::{GameData, GameId, ProfileChange, migrate_v2, queries};
use crate::engine::{HistoryPage, StateTable};

const FILE_NAME_PREFIX: &str = "unsaved-";

/// Changes to profiles in the order in which they were made, each with the name of its game mod.
pub type ProfileChanges = Vec<(String, ProfileChange)>;

/// Returns the path of the new file, or `None` if it cannot be written.
pub fn write_file<'a>(
    data_directory: &Path,
    games: impl Iterator<Item = &'a GameData>,
    profile_changes: &ProfileChanges,
) -> Option<PathBuf> {
    let path = data_directory.join(format!("{FILE_NAME_PREFIX}{:08x}.sqlite", rand::random::<u32>()));
    let write_all = || {
        let mut connection = Connection::open(&path)?;
        let transaction = connection.transaction()?;
        queries::create_tables(&transaction)?;
        for game in games {
            // Pages are written from their first step, so that they can be decoded without the database.
            let first_index = game.pages.first().map_or(0, |page| page.first_index);
            queries::write_game(&transaction, &GameData { first_unsaved_step: Some(first_index), ..game.clone() })?;
        }
        let profile_changes = postcard::to_vec(profile_changes).map_err(queries::to_sql_error)?;
        transaction.execute("CREATE TABLE profile_changes AS SELECT ? AS changes", [profile_changes])?;
        transaction.commit()
    };
    if write_all().is_err() {
        _ = fs::remove_file(&path);
        return None;
    }
    Some(path)
}

pub fn find_files(data_directory: &Path) -> Vec<PathBuf> {
    let is_recovery_file = |name: &str| name.starts_with(FILE_NAME_PREFIX) && name.ends_with(".sqlite");
    let entries = fs::read_dir(data_directory).into_iter().flatten().flatten();
    entries.filter(|entry| is_recovery_file(&entry.file_name().to_string_lossy())).map(|entry| entry.path()).collect()
}

pub fn read_file(path: &Path) -> rusqlite::Result<(Vec<GameData>, ProfileChanges)> {
    let mut connection = Connection::open_with_flags(path, rusqlite::OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    if queries::read_format_version(&connection)? == 2 {
        migrate_v2::upgrade_database(&mut connection)?;
    }
    let mut games = Vec::new();
    for key in queries::read_keys(&connection)? {
        for record in queries::read_records(&connection, &key, false)?.into_iter().flatten() {
            let start_parameters = queries::read_start_parameters(&connection, record.id)?.unwrap_or_default();
            let pages = read_pages_before(&connection, record.id, record.step_count);
            let first_unsaved_step = pages.first().map(|page| page.first_index);
            games.push(GameData { first_unsaved_step, record, start_parameters, layout: None, pages });
        }
    }
    Ok((games, read_profile_changes(&connection)?))
}

fn read_profile_changes(connection: &Connection) -> rusqlite::Result<ProfileChanges> {
    if connection.table_exists(None, "profile_changes")? {
        let bytes: Vec<u8> = connection.query_row("SELECT changes FROM profile_changes", [], |row| row.get(0))?;
        return Ok(postcard::from_bytes(&bytes).unwrap_or_default());
    }
    // A file migrated from format 2 has complete profiles instead of changes.
    let mut changes = Vec::new();
    for game_mod in connection.prepare("SELECT game_mod FROM profiles")?.query_map([], |row| row.get::<_, String>(0))? {
        let game_mod = game_mod?;
        let after = queries::read_profile(connection, &game_mod)?.unwrap_or_default().current;
        changes.push((game_mod, ProfileChange::Edit { before: StateTable::default(), after }));
    }
    Ok(changes)
}

/// Returns the consecutive readable pages that end at step `end_index`, in order.
pub fn read_pages_before(connection: &Connection, id: GameId, mut end_index: usize) -> Vec<Arc<HistoryPage>> {
    let mut pages = Vec::new();
    while end_index > 0
        && let Ok(Some(page)) = queries::read_page(connection, id, end_index - 1, end_index)
    {
        end_index = page.first_index;
        pages.push(page);
    }
    pages.reverse();
    pages
}
