//! The public interface to the storage thread.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::connection::{ConnectionManager, StoreEvent};
use super::worker::StorageWorker;
use super::{GameData, GameId, GameRecord, ProfileChange, StoredProfile, queries};
use crate::common::Result;
use crate::engine::{HistoryPage, LayoutSpec, StartParameters};

/// This limit ensures that writes still happen while requests arrive continuously.
const MAX_REQUESTS_PER_BATCH: usize = 4096;

type WorkerRequest = Box<dyn FnOnce(&mut StorageWorker) + Send>;

/// A handle to the thread that owns the database. Data that cannot be written stays in memory, and is retried.
///
/// Methods with no result do not block. Those that return stored data or a status must not run on the UI thread.
/// A read sees every write before it.
#[derive(Clone)]
pub struct Store {
    data_directory: Option<PathBuf>,
    requests: Sender<WorkerRequest>,
}

/// Marks a game as open in this window. After it is dropped and the game is saved, other windows can resume the game.
pub struct OpenGameGuard {
    id: GameId,
    store: Store,
}

pub struct LoadedGame {
    /// Includes only the page of the current step.
    pub data: GameData,
    pub guard: OpenGameGuard,
}

/// The result of searching for a game to resume.
pub enum LatestGameLookup {
    Found(Box<LoadedGame>),
    /// The saved game is open in another window, or the database cannot be read.
    Unavailable,
    NotFound,
}

impl Store {
    /// Starts the storage thread, which calls `on_event`. Without `data_directory`, data is kept only in memory.
    pub fn open(data_directory: Option<&Path>, on_event: impl Fn(StoreEvent) + Send + 'static) -> Self {
        let (requests, receiver) = mpsc::channel();
        let store = Self { data_directory: data_directory.map(Path::to_owned), requests };
        let data_directory = store.data_directory.clone();
        std::thread::spawn(move || {
            let database = ConnectionManager::new(data_directory.as_deref(), Box::new(on_event));
            run_worker(StorageWorker::new(database), &receiver);
        });
        store
    }

    pub fn data_directory(&self) -> Option<&Path> {
        self.data_directory.as_deref()
    }

    /// Returns the guard for a new game. A resumed game already has one.
    pub fn create_guard(&self, id: GameId) -> OpenGameGuard {
        OpenGameGuard { id, store: self.clone() }
    }

    /// Writes `games` and the changes to the profile of each named game mod within `delay`, in one transaction.
    pub fn save(&self, games: Vec<GameData>, profile_changes: Vec<(String, ProfileChange)>, delay: Duration) {
        self.send_request(move |worker| {
            games.into_iter().for_each(|game| worker.queue_game(game, delay));
            profile_changes
                .into_iter()
                .for_each(|(game_mod, change)| worker.queue_profile_change(game_mod, change, delay));
        });
    }

    /// Caches the verifications of games that are not open in this window.
    pub fn save_verifications(&self, records: Vec<GameRecord>) {
        self.send_request(move |worker| worker.save_verifications(&records));
    }

    /// Emits [`StoreEvent::ChangedExternally`] if another connection has written since the last check.
    pub fn poll_external_changes(&self) {
        self.send_request(|worker| worker.database.poll_external_changes());
    }

    /// Writes all pending changes now, and returns whether that succeeded.
    pub fn flush(&self) -> bool {
        self.call_blocking(|worker| {
            worker.write_pending_changes();
            worker.database.error().is_none()
        })
    }

    /// Writes pending changes and removes the WAL. Returns a notice if a recovery file was needed. Fails if moves are lost.
    pub fn close(&self) -> Result<Option<String>> {
        self.call_blocking(StorageWorker::close)
    }

    /// Returns the key of every stack that has a game. A key can appear more than once.
    pub fn read_keys(&self) -> Vec<String> {
        self.call_blocking(StorageWorker::read_keys)
    }

    /// Returns the records whose stack key passes `key_filter`, oldest first.
    pub fn read_records(&self, key_filter: impl Fn(&str) -> bool + Send + 'static) -> Vec<GameRecord> {
        self.call_blocking(move |worker| worker.read_records(&key_filter, false))
    }

    /// Opens the preferred game whose stack key passes `key_filter`, skipping those that are open in other windows.
    pub fn resume_latest_game(&self, key_filter: impl Fn(&str) -> bool + Send + 'static) -> Result<LatestGameLookup> {
        let (mut open_games, is_readable) = self.call_blocking(move |worker| {
            worker.import_recovery_files();
            (
                worker.read_records(&key_filter, true),
                worker.database.is_readable() || worker.database.data_directory().is_none(),
            )
        });
        open_games.sort_by_key(get_resume_priority);
        for (skipped_count, record) in open_games.iter().enumerate() {
            if let Some(mut loaded) = self.resume_game(record.id)? {
                loaded.data.record.is_secondary = skipped_count > 0 || (record.is_secondary && !is_readable);
                return Ok(LatestGameLookup::Found(Box::new(loaded)));
            }
        }
        Ok(if open_games.is_empty() && is_readable {
            LatestGameLookup::NotFound
        } else {
            LatestGameLookup::Unavailable
        })
    }

    /// Returns `None` if `game_mod` has no profile, or the database cannot be read.
    pub fn read_profile(&self, game_mod: String) -> Option<StoredProfile> {
        self.call_blocking(move |worker| {
            worker.import_recovery_files();
            worker.read_profile(&game_mod)
        })
    }

    /// Returns the base layout of the games saved under `key`. Format 2 did not store it.
    pub fn read_layout(&self, key: String) -> Option<LayoutSpec> {
        self.call_blocking(move |worker| worker.database.read(|connection| queries::read_layout(connection, &key))?)
    }

    /// Returns `None` if the game is already open in a window, or has been deleted.
    pub fn resume_game(&self, id: GameId) -> Result<Option<LoadedGame>> {
        let data = self.call_blocking(move |worker| worker.resume_game(id))?;
        Ok(data.map(|data| LoadedGame { data, guard: self.create_guard(id) }))
    }

    /// Deletes all of `ids` permanently and shrinks the file, or fails and deletes none.
    pub fn delete_games(&self, ids: Vec<GameId>, keeps_daily_attempts: bool) -> Result<()> {
        self.call_blocking(move |worker| worker.delete_games(&ids, keeps_daily_attempts))
    }

    pub fn read_start_parameters(&self, id: GameId) -> Result<Arc<StartParameters>> {
        self.call_blocking(move |worker| worker.read_start_parameters(id))
    }

    /// Returns the page that contains step `index`.
    pub fn read_page(&self, id: GameId, index: usize) -> Result<Arc<HistoryPage>> {
        self.call_blocking(move |worker| worker.read_page(id, index))
    }

    fn call_blocking<T: Send + 'static>(&self, request: impl FnOnce(&mut StorageWorker) -> T + Send + 'static) -> T {
        let (sender, receiver) = mpsc::channel();
        self.send_request(move |worker| _ = sender.send(request(worker)));
        receiver.recv().expect("the storage thread replies to every request")
    }

    fn send_request(&self, request: impl FnOnce(&mut StorageWorker) + Send + 'static) {
        self.requests.send(Box::new(request)).expect("the storage thread outlives every handle");
    }
}

impl Drop for OpenGameGuard {
    fn drop(&mut self) {
        let id = self.id;
        self.store.send_request(move |worker| worker.release_game(id));
    }
}

/// Handles requests and deadlines until every [`Store`] has been dropped.
fn run_worker(mut worker: StorageWorker, requests: &Receiver<WorkerRequest>) {
    loop {
        let first_request = match worker.next_deadline() {
            Some(deadline) => requests.recv_timeout(deadline.saturating_duration_since(Instant::now())),
            None => requests.recv().map_err(RecvTimeoutError::from),
        };
        if matches!(first_request, Err(RecvTimeoutError::Disconnected)) {
            _ = worker.close();
            return;
        }
        for request in first_request.into_iter().chain(requests.try_iter().take(MAX_REQUESTS_PER_BATCH)) {
            request(&mut worker);
        }
        worker.run_due_tasks();
    }
}

/// The lowest value is resumed first. A game with no moves comes last, so that it cannot hide a game in progress.
fn get_resume_priority(record: &GameRecord) -> (bool, bool, bool, Reverse<(u64, i64)>) {
    let is_unused = !record.is_played() && record.previous_game.is_none();
    (is_unused, !record.is_daily_attempt_pending(), record.is_secondary, Reverse(record.save_order()))
}
