//! The state of the storage thread: the open and unsaved games, and the schedule for writing them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::connection::{ConnectionManager, StoreEvent};
use super::database_file::DatabaseError;
use super::game_lock::GameLock;
use super::recovery::ProfileChanges;
use super::{GameData, GameId, GameRecord, ProfileChange, StoredProfile, queries, recovery};
use crate::bail;
use crate::common::{Error, Result};
use crate::engine::{HistoryPage, StartParameters, StateTable};

const LOCK_RETRY_DELAY: Duration = Duration::from_millis(100);
const ERROR_RETRY_DELAY: Duration = Duration::from_secs(1);
/// The WAL is checkpointed after this idle time, so that the main file is complete even if the process is killed.
const CHECKPOINT_DELAY: Duration = Duration::from_millis(1500);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct StorageWorker {
    pub database: ConnectionManager,
    cached_games: BTreeMap<GameId, CachedGame>,
    unsaved_profile_changes: ProfileChanges,
    /// The profiles that this window has used, to be written again if the database is replaced.
    used_profiles: BTreeSet<String>,
    /// A Lamport clock: at least the revision of every record that has been read or written.
    revision: u64,
    /// The imported recovery files, which are deleted once their contents are saved.
    recovery_files: Vec<PathBuf>,
    write_deadline: Option<Instant>,
    checkpoint_deadline: Option<Instant>,
    has_reported_corrupt_row: bool,
}

struct CachedGame {
    /// A saved game retains its last page, which is enough to continue if the database is lost.
    data: GameData,
    is_saved: bool,
    is_in_play: bool,
    lock: GameLock,
}

impl StorageWorker {
    pub fn new(database: ConnectionManager) -> Self {
        Self {
            database,
            cached_games: BTreeMap::new(),
            unsaved_profile_changes: Vec::new(),
            used_profiles: BTreeSet::new(),
            revision: 0,
            recovery_files: Vec::new(),
            write_deadline: None,
            checkpoint_deadline: None,
            has_reported_corrupt_row: false,
        }
    }

    /// Returns the time at which [`Self::run_due_tasks`] must next be called.
    pub fn next_deadline(&self) -> Option<Instant> {
        self.write_deadline.or(self.checkpoint_deadline)
    }

    pub fn run_due_tasks(&mut self) {
        if self.next_deadline().is_none_or(|deadline| deadline > Instant::now()) {
            return;
        }
        if self.write_deadline.is_some() {
            self.write_pending_changes();
        } else {
            self.checkpoint_deadline = None;
            self.database.checkpoint_wal();
        }
    }

    /// Queues a game's changes, to be written within `delay`.
    pub fn queue_game(&mut self, mut data: GameData, delay: Duration) {
        let id = data.record.id;
        self.revision = self.revision.max(data.record.revision) + 1;
        data.record.revision = self.revision;
        let mut lock = GameLock::default();
        if let Some(previous) = self.cached_games.remove(&id) {
            let first_new_index = data.pages.first().map_or(usize::MAX, |page| page.first_index);
            let older_pages = previous.data.pages.into_iter().filter(|page| page.first_index < first_new_index);
            data.pages.splice(..0, older_pages);
            data.first_unsaved_step = data.first_unsaved_step.into_iter().chain(previous.data.first_unsaved_step).min();
            data.layout = data.layout.or(previous.data.layout);
            lock = previous.lock;
        }
        self.cached_games.insert(id, CachedGame { data, is_saved: false, is_in_play: true, lock });
        self.schedule_write(delay);
    }

    /// Queues a change of the profile of `game_mod`, to be written within `delay`.
    pub fn queue_profile_change(&mut self, game_mod: String, change: ProfileChange, delay: Duration) {
        self.used_profiles.insert(game_mod.clone());
        match (self.unsaved_profile_changes.last_mut(), change) {
            // Consecutive edits are combined, so that the queue stays short while the database cannot be written.
            (
                Some((last_mod, ProfileChange::Edit { after: last_after, .. })),
                ProfileChange::Edit { before, after },
            ) if *last_mod == game_mod && *last_after == before => {
                *last_after = after;
            }
            (_, change) => self.unsaved_profile_changes.push((game_mod, change)),
        }
        self.schedule_write(delay);
    }

    /// Returns the profile of `game_mod`, with this window's unsaved changes applied.
    pub fn read_profile(&mut self, game_mod: &str) -> Option<StoredProfile> {
        self.used_profiles.insert(game_mod.to_owned());
        let stored = self.database.read(|connection| queries::read_profile(connection, game_mod)).flatten();
        let changes = self.unsaved_profile_changes.iter().filter(|(name, _)| name == game_mod);
        changes.fold(stored, |stored, (_, change)| Some(StoredProfile::apply(stored, change)))
    }

    fn schedule_write(&mut self, delay: Duration) {
        // After a failure, a new change must not shorten the retry delay.
        if self.write_deadline.is_none() || self.database.error().is_none() {
            self.write_deadline = self.write_deadline.into_iter().chain([Instant::now() + delay]).min();
        }
    }

    /// Unlocks a game as soon as it is saved.
    pub fn release_game(&mut self, id: GameId) {
        if let Some(cached) = self.cached_games.get_mut(&id) {
            cached.is_in_play = false;
        }
        self.cached_games.retain(|_, cached| cached.is_in_play || !cached.is_saved);
    }

    pub fn write_pending_changes(&mut self) {
        self.write_deadline = None;
        if self.database.will_replace_file() {
            self.requeue_cached_data();
        }
        let is_clean =
            self.cached_games.values().all(|cached| cached.is_saved) && self.unsaved_profile_changes.is_empty();
        if self.database.data_directory().is_none() || is_clean {
            return;
        }
        let unsaved_games = || self.cached_games.values().filter(|cached| !cached.is_saved);
        let is_written = self.database.write(|transaction| {
            for (game_mod, change) in &self.unsaved_profile_changes {
                queries::apply_profile_change(transaction, game_mod, change)?;
            }
            unsaved_games().try_for_each(|cached| queries::write_game(transaction, &cached.data))
        });
        if !is_written {
            let is_locked = matches!(self.database.error(), Some(DatabaseError::Locked));
            self.write_deadline = Some(Instant::now() + if is_locked { LOCK_RETRY_DELAY } else { ERROR_RETRY_DELAY });
            return;
        }
        self.unsaved_profile_changes.clear();
        self.delete_imported_files();
        self.cached_games.retain(|_, cached| cached.is_in_play);
        for (&id, cached) in &mut self.cached_games {
            cached.is_saved = true;
            cached.data.first_unsaved_step = None;
            cached.data.layout = None;
            cached.data.pages.drain(..cached.data.pages.len().saturating_sub(1));
            if !cached.lock.lock_file_exists() {
                // Dropping a lock deletes its file, so the old lock must be dropped before the new file is created.
                cached.lock = GameLock::default();
                cached.lock = self
                    .database
                    .data_directory()
                    .and_then(|directory| GameLock::try_acquire(directory, id))
                    .unwrap_or_default();
            }
        }
        self.checkpoint_deadline = Some(Instant::now() + CHECKPOINT_DELAY);
    }

    /// Returns a notice for the player if a recovery file was written. Fails if moves are lost.
    pub fn close(&mut self) -> Result<Option<String>> {
        let start_time = Instant::now();
        self.write_pending_changes();
        while matches!(self.database.error(), Some(DatabaseError::Locked))
            && self.write_deadline.is_some()
            && start_time.elapsed() < CLOSE_TIMEOUT
        {
            std::thread::sleep(LOCK_RETRY_DELAY);
            self.write_pending_changes();
        }
        let data_directory = self.database.data_directory().map(PathBuf::from);
        let reason = self.database.error().map(DatabaseError::to_string);
        let is_newer_format = matches!(self.database.error(), Some(DatabaseError::UnsupportedVersion(_)));
        self.database.close();
        let games = std::mem::take(&mut self.cached_games);
        let unsaved_games = || games.values().filter(|game| !game.is_saved).map(|game| &game.data);
        let (Some(data_directory), Some(reason)) = (data_directory, reason) else { return Ok(None) };
        let has_moves = unsaved_games().any(|game| game.record.is_played());
        // The release that wrote a newer format would not import a recovery file of this one.
        let should_write = !is_newer_format && (has_moves || !self.unsaved_profile_changes.is_empty());
        let write_file = || recovery::write_file(&data_directory, unsaved_games(), &self.unsaved_profile_changes);
        match should_write.then(write_file).flatten() {
            Some(path) => {
                self.delete_imported_files();
                Ok(Some(format!(
                    "The last changes are kept in {} until the next start, because {reason}.",
                    path.display()
                )))
            }
            None if has_moves => bail!("the last moves could not be saved: {reason}"),
            None => Ok(None),
        }
    }

    pub fn read_keys(&mut self) -> Vec<String> {
        let stored = self.database.read(queries::read_keys).unwrap_or_default();
        stored
            .into_iter()
            .chain(self.cached_games.values().map(|cached| cached.data.record.stack_key.clone()))
            .collect()
    }

    pub fn read_records(&mut self, key_filter: &dyn Fn(&str) -> bool, only_open: bool) -> Vec<GameRecord> {
        let mut rows = Vec::new();
        for key in self.database.read(queries::read_keys).unwrap_or_default().iter().filter(|key| key_filter(key)) {
            rows.extend(
                self.database.read(|connection| queries::read_records(connection, key, only_open)).unwrap_or_default(),
            );
        }
        if rows.contains(&None) && !std::mem::replace(&mut self.has_reported_corrupt_row, true) {
            let notice = "A saved game cannot be read. It is left unchanged, and the other games are not affected.";
            self.database.notify(StoreEvent::Notice(notice.to_owned()));
        }
        let mut records: Vec<_> =
            rows.into_iter().flatten().filter(|row| !self.cached_games.contains_key(&row.id)).collect();
        let cached_records = self.cached_games.values().map(|cached| &cached.data.record);
        records.extend(
            cached_records.filter(|record| key_filter(&record.stack_key) && (record.is_open || !only_open)).cloned(),
        );
        records.sort_by_key(|record| record.started_at_ms);
        self.revision = records.iter().map(|record| record.revision).fold(self.revision, u64::max);
        records
    }

    /// Locks a game and returns it with the page of its current step. Returns `None` if it is already open or deleted.
    pub fn resume_game(&mut self, id: GameId) -> Result<Option<GameData>> {
        self.import_recovery_files();
        if self.cached_games.get(&id).is_some_and(|cached| cached.is_in_play) {
            return Ok(None);
        }
        if !self.cached_games.contains_key(&id) {
            let Some(lock) = self.database.data_directory().and_then(|directory| GameLock::try_acquire(directory, id))
            else {
                return Ok(None);
            };
            // The record is read under the lock, because until then another window can change it.
            let Some(record) = self.database.read(|connection| queries::read_record(connection, id)).flatten() else {
                return Ok(None);
            };
            let pages = vec![self.read_page(id, record.step_count - 1)?];
            let data = GameData {
                start_parameters: self.read_start_parameters(id)?,
                record,
                layout: None,
                pages,
                first_unsaved_step: None,
            };
            self.cached_games.insert(id, CachedGame { data, is_saved: true, is_in_play: false, lock });
        }
        let GameData { record, start_parameters, .. } = self.cached_games[&id].data.clone();
        let page = self.read_page(id, record.step_index).inspect_err(|_| self.release_game(id))?;
        self.cached_games.entry(id).and_modify(|cached| cached.is_in_play = true);
        Ok(Some(GameData { record, start_parameters, layout: None, pages: vec![page], first_unsaved_step: None }))
    }

    pub fn read_start_parameters(&mut self, id: GameId) -> Result<Arc<StartParameters>> {
        let cached = self.cached_games.get(&id).map(|cached| cached.data.start_parameters.clone());
        cached
            .or_else(|| self.database.read(|connection| queries::read_start_parameters(connection, id))?)
            .ok_or_else(|| Error::new(format!("cannot read the start of game {:016x} from saves.sqlite", id.0)))
    }

    pub fn read_page(&mut self, id: GameId, index: usize) -> Result<Arc<HistoryPage>> {
        let cached_pages = self.cached_games.get(&id).map_or(&[][..], |cached| &cached.data.pages);
        if let Some(page) = cached_pages.iter().find(|page| page.contains(index)) {
            return Ok(page.clone());
        }
        // The stored steps from `first_unsaved_step` on are stale.
        let first_unsaved_step = self.cached_games.get(&id).and_then(|cached| cached.data.first_unsaved_step);
        let end_index = first_unsaved_step.unwrap_or(u32::MAX as usize);
        self.database
            .read(|connection| queries::read_page(connection, id, index, end_index))
            .flatten()
            .ok_or_else(|| Error::new(format!("cannot read step {index} of game {:016x} from saves.sqlite", id.0)))
    }

    /// Verifications can be recomputed, so they are dropped if the database cannot be written now.
    pub fn save_verifications(&mut self, records: &[GameRecord]) {
        for record in records {
            if let Some(cached) = self.cached_games.get_mut(&record.id)
                && cached.data.record.revision == record.revision
            {
                cached.data.record = record.clone();
            }
        }
        if !records.is_empty() && self.database.error().is_none() && !self.database.will_replace_file() {
            self.database.write(|transaction| {
                records.iter().try_for_each(|record| queries::write_verification(transaction, record))
            });
            self.checkpoint_deadline = Some(Instant::now() + CHECKPOINT_DELAY);
        }
    }

    /// Fails and deletes nothing if any of the games is open in a window.
    pub fn delete_games(&mut self, ids: &[GameId], keeps_daily_attempts: bool) -> Result<()> {
        self.write_pending_changes();
        let mut locks = Vec::new();
        for &id in ids {
            let is_open = self
                .database
                .read(|connection| queries::read_record(connection, id))
                .flatten()
                .is_some_and(|record| record.is_open);
            let lock = self
                .database
                .data_directory()
                .filter(|_| is_open)
                .map(|directory| GameLock::try_acquire(directory, id));
            if matches!(lock, Some(None)) || self.cached_games.get(&id).is_some_and(|cached| cached.is_in_play) {
                bail!("Nothing was deleted: a game is open in another window.");
            }
            locks.push(lock);
        }
        let is_deleted = self.database.data_directory().is_none()
            || self.database.write(|transaction| {
                ids.iter().try_for_each(|id| queries::delete_game(transaction, *id, keeps_daily_attempts))
            });
        if !is_deleted {
            bail!("Nothing was deleted: the saved games cannot be written now.");
        }
        self.cached_games.retain(|id, _| !ids.contains(id));
        self.database.read(queries::enable_auto_vacuum);
        self.database.checkpoint_wal();
        Ok(())
    }

    /// Queues the changes that an earlier run could not save.
    pub fn import_recovery_files(&mut self) {
        let Some(data_directory) = self.database.data_directory().map(PathBuf::from) else { return };
        for path in recovery::find_files(&data_directory) {
            if self.recovery_files.contains(&path) || !self.database.is_readable() {
                continue;
            }
            let Ok((games, profile_changes)) = recovery::read_file(&path) else { continue };
            // Only one window may import a file, or its games would overwrite the other window's later moves.
            let locks = games.iter().map(|game| GameLock::try_acquire(&data_directory, game.record.id));
            let Some(locks) = locks.collect::<Option<Vec<_>>>() else { continue };
            for (game_mod, change) in profile_changes {
                self.queue_profile_change(game_mod, change, Duration::ZERO);
            }
            games.into_iter().zip(locks).for_each(|(game, lock)| self.import_game(game, lock));
            self.recovery_files.push(path);
        }
    }

    fn import_game(&mut self, mut game: GameData, mut lock: GameLock) {
        match self.database.read(|connection| queries::read_record(connection, game.record.id)).flatten() {
            Some(stored) if stored.modified_at_ms == game.record.modified_at_ms => return,
            // The stored game has been continued since, so the recovered one becomes a separate game.
            Some(stored) if stored.save_order() > game.record.save_order() => {
                game.record = GameRecord { id: GameId(rand::random()), is_open: false, ..game.record };
                lock = GameLock::default();
            }
            _ => {}
        }
        let id = game.record.id;
        self.queue_game(game, Duration::ZERO);
        if let Some(cached) = self.cached_games.get_mut(&id) {
            cached.is_in_play = false;
            cached.lock = lock;
        }
    }

    fn delete_imported_files(&mut self) {
        for path in self.recovery_files.drain(..) {
            _ = std::fs::remove_file(path);
        }
    }

    /// Reads the used profiles and the cached games from the old file while it is open, and queues them for the new one.
    fn requeue_cached_data(&mut self) {
        let mut profile_changes = Vec::new();
        for game_mod in self.used_profiles.clone() {
            let Some(StoredProfile { current, .. }) = self.read_profile(&game_mod) else { continue };
            profile_changes.push((game_mod, ProfileChange::Edit { before: StateTable::default(), after: current }));
        }
        self.unsaved_profile_changes = profile_changes;
        for (&id, cached) in &mut self.cached_games {
            let first_cached_index = cached.data.pages.first().map_or(0, |page| page.first_index);
            let earlier_pages =
                self.database.read(|connection| Ok(recovery::read_pages_before(connection, id, first_cached_index)));
            cached.data.pages.splice(..0, earlier_pages.unwrap_or_default());
            cached.data.first_unsaved_step = Some(0);
            cached.is_saved = false;
        }
    }
}
