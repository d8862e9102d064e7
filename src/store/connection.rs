//! Keeps a connection to the file at the database path, reconnects when that file changes, and reports failures.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, Transaction};

use super::database_file::{self, BUSY_TIMEOUT, DatabaseError, DatabaseFile, FileAccess};

const DATABASE_FILE_NAME: &str = "saves.sqlite";
/// A closing window briefly locks the database, and a window that starts meanwhile must still find the saved game.
const STARTUP_BUSY_TIMEOUT: Duration = Duration::from_secs(1);
/// Shorter locks are normal while two windows are open, so they are not reported.
const LOCK_REPORT_DELAY: Duration = Duration::from_secs(1);

/// A notification from the storage thread.
#[derive(Clone, Debug, PartialEq)]
pub enum StoreEvent {
    Notice(String),
    /// The reason why writes fail, or `None` once they succeed again.
    WriteFailure(Option<String>),
    /// Another connection has written to the database.
    ChangedExternally,
}

pub struct ConnectionManager {
    /// `None` if saving is disabled or the manager is closed.
    path: Option<PathBuf>,
    file: Option<DatabaseFile>,
    /// Whether the file must be reopened before the next write.
    needs_reconnect: bool,
    is_corrupt: bool,
    data_version: Option<i64>,
    failure: Option<ConsecutiveFailures>,
    on_event: Box<dyn Fn(StoreEvent) + Send>,
}

/// A run of consecutive failures to open or write the database.
struct ConsecutiveFailures {
    start_time: Instant,
    /// The most recent error.
    error: DatabaseError,
    is_reported: bool,
}

impl ConnectionManager {
    pub fn new(data_directory: Option<&Path>, on_event: Box<dyn Fn(StoreEvent) + Send>) -> Self {
        let path = data_directory.map(|directory| directory.join(DATABASE_FILE_NAME));
        let mut manager = Self {
            path,
            file: None,
            needs_reconnect: false,
            is_corrupt: false,
            data_version: None,
            failure: None,
            on_event,
        };
        manager.connect(STARTUP_BUSY_TIMEOUT);
        manager
    }

    pub fn data_directory(&self) -> Option<&Path> {
        self.path.as_deref()?.parent()
    }

    pub fn notify(&self, event: StoreEvent) {
        (self.on_event)(event);
    }

    pub fn error(&self) -> Option<&DatabaseError> {
        self.failure.as_ref().map(|failure| &failure.error)
    }

    pub fn is_readable(&self) -> bool {
        self.file.is_some()
    }

    /// Returns `None` if no file is open or `query` fails.
    pub fn read<T>(&mut self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Option<T> {
        match query(&self.file.as_ref()?.connection).map_err(DatabaseError::from) {
            Ok(value) => Some(value),
            Err(error) => {
                self.is_corrupt |= matches!(error, DatabaseError::Corrupt);
                None
            }
        }
    }

    /// Whether the next write will go to a different file from the one that is open.
    pub fn will_replace_file(&self) -> bool {
        self.file.as_ref().is_some_and(|file| self.is_corrupt || file.is_replaced())
    }

    /// Runs `write` in one transaction, and returns whether that was committed.
    pub fn write(&mut self, write: impl FnOnce(&Transaction) -> rusqlite::Result<()>) -> bool {
        if self.needs_reconnect || self.will_replace_file() {
            self.connect(BUSY_TIMEOUT);
        }
        let Some(file) = self.file.as_mut().filter(|_| !self.needs_reconnect) else { return false };
        if let Err(error) = file.run_transaction(write) {
            self.is_corrupt = matches!(error, DatabaseError::Corrupt);
            // A read-only connection stays read-only even if the file becomes writable.
            self.needs_reconnect = !matches!(error, DatabaseError::Locked);
            self.record_failure(error);
            return false;
        }
        if self.failure.take().is_some_and(|failure| failure.is_reported) {
            self.notify(StoreEvent::WriteFailure(None));
        }
        self.poll_external_changes();
        true
    }

    pub fn poll_external_changes(&mut self) {
        let data_version = self.file.as_ref().and_then(DatabaseFile::read_data_version);
        if std::mem::replace(&mut self.data_version, data_version) != data_version {
            self.notify(StoreEvent::ChangedExternally);
        }
    }

    pub fn checkpoint_wal(&self) {
        if let Some(file) = &self.file
            && file.access == FileAccess::ReadWrite
        {
            file.checkpoint_wal();
        }
    }

    /// All later reads and writes fail.
    pub fn close(&mut self) {
        self.path = None;
        if let Some(file) = self.file.take() {
            file.close();
        }
    }

    fn connect(&mut self, busy_timeout: Duration) {
        let Some(path) = self.path.clone() else { return };
        let was_replaced =
            self.file.as_ref().is_some_and(|file| file.access == FileAccess::ReadWrite && file.is_replaced());
        // A migrated copy is slow to create and holds no lock, so it is retained until the file can be opened.
        if let Some(file) = self.file.take_if(|file| file.access != FileAccess::MigratedCopy || file.is_replaced())
            && was_replaced
        {
            file.close();
            self.notify(StoreEvent::Notice(
                "The saved games were deleted or replaced. This game is being saved again.".to_owned(),
            ));
        }
        match self.open_or_quarantine(&path, busy_timeout) {
            Ok(file) => {
                self.data_version = file.read_data_version();
                self.file = Some(file);
                self.needs_reconnect = false;
            }
            Err(error) => {
                if self.file.is_none() {
                    self.file = DatabaseFile::open_read_only(&path).ok();
                }
                self.needs_reconnect = true;
                self.record_failure(error);
            }
        }
    }

    fn open_or_quarantine(&mut self, path: &Path, busy_timeout: Duration) -> Result<DatabaseFile, DatabaseError> {
        if !std::mem::take(&mut self.is_corrupt) {
            match DatabaseFile::open_read_write(path, busy_timeout) {
                Err(DatabaseError::Corrupt) => {}
                result => return result,
            }
        }
        if let Some(quarantine_path) = database_file::quarantine_if_corrupt(path)? {
            let quarantine_path = quarantine_path.display();
            self.notify(StoreEvent::Notice(format!(
                "The saved games are corrupt, so their file was renamed to {quarantine_path}."
            )));
        }
        DatabaseFile::open_read_write(path, busy_timeout)
    }

    fn record_failure(&mut self, error: DatabaseError) {
        let (start_time, was_reported) =
            self.failure.as_ref().map_or((Instant::now(), false), |failure| (failure.start_time, failure.is_reported));
        let is_transient =
            matches!(error, DatabaseError::Locked) && self.file.is_some() && start_time.elapsed() < LOCK_REPORT_DELAY;
        if !is_transient && !was_reported {
            let consequence = match error {
                DatabaseError::UnsupportedVersion(_) => "The file is left unchanged.",
                _ => "You can keep playing, and saving resumes automatically.",
            };
            let message = format!("This game is not being saved: {error}. {consequence}");
            self.notify(StoreEvent::WriteFailure(Some(message)));
        }
        self.failure = Some(ConsecutiveFailures { start_time, error, is_reported: was_reported || !is_transient });
    }
}
