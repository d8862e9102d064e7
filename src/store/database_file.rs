//! Opens, migrates and quarantines the SQLite file, and detects when it has been replaced.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

use super::queries::{self, FORMAT_VERSION};
use super::{migrate_v1, migrate_v2};

/// The timeout is short because reads queue behind a blocked write.
pub const BUSY_TIMEOUT: Duration = Duration::from_millis(10);
const WAL_FILE_SUFFIXES: [&str; 2] = ["-wal", "-shm"];

pub struct DatabaseFile {
    pub connection: Connection,
    pub access: FileAccess,
    path: PathBuf,
    /// The device and inode numbers of the file when it was opened.
    file_id: Option<(u64, u64)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FileAccess {
    ReadWrite,
    ReadOnly,
    /// The file has an older format, and the connection is to a migrated temporary copy.
    MigratedCopy,
}

#[derive(Debug)]
pub enum DatabaseError {
    /// The file has this format version, which a later release wrote.
    UnsupportedVersion(u32),
    Corrupt,
    Locked,
    Other(String),
}

impl DatabaseFile {
    /// Creates the file if it is missing, and migrates it if it has an older format.
    pub fn open_read_write(path: &Path, busy_timeout: Duration) -> Result<Self, DatabaseError> {
        fs::create_dir_all(path.with_file_name(""))?;
        if let Ok(metadata) = fs::metadata(path) {
            if metadata.permissions().readonly() {
                return Err(DatabaseError::Other("the file is write-protected".to_owned()));
            }
            // WAL files created while the database was write-protected copied its permissions, and SQLite keeps them.
            for wal_path in list_wal_paths(path)
                .filter(|wal_path| wal_path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()))
            {
                fs::set_permissions(wal_path, metadata.permissions())?;
            }
        }
        let mut file = Self::new(Connection::open(path)?, FileAccess::ReadWrite, path, busy_timeout)?;
        match queries::read_format_version(&file.connection)? {
            0 => file.initialize(busy_timeout)?,
            1 | 2 => file.migrate()?,
            FORMAT_VERSION => {}
            version => return Err(DatabaseError::UnsupportedVersion(version)),
        }
        // In WAL mode, NORMAL survives any crash of the process. A power failure can lose only the last commits.
        file.enable_wal(busy_timeout)?;
        file.connection.pragma_update(None, "synchronous", "NORMAL")?;
        file.connection.busy_timeout(BUSY_TIMEOUT)?;
        Ok(file)
    }

    /// Opens a file that cannot be written. An older format is migrated in a temporary copy.
    pub fn open_read_only(path: &Path) -> Result<Self, DatabaseError> {
        // `immutable` keeps SQLite from creating WAL files, which would fail on a read-only file system.
        let connection = if list_wal_paths(path).any(|wal_path| wal_path.exists()) {
            Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?
        } else {
            let escaped_path = path.display().to_string().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            Connection::open_with_flags(format!("file:{escaped_path}?immutable=1"), flags)?
        };
        let file = Self::new(connection, FileAccess::ReadOnly, path, BUSY_TIMEOUT)?;
        match queries::read_format_version(&file.connection)? {
            0 => Err(DatabaseError::Other("the database is empty".to_owned())),
            1 => {
                Self::new(migrate_v1::convert_database(&file.connection)?, FileAccess::MigratedCopy, path, BUSY_TIMEOUT)
            }
            2 => {
                let mut copy = Connection::open("")?;
                copy_database(&file.connection, &mut copy)?;
                migrate_v2::upgrade_database(&mut copy)?;
                Self::new(copy, FileAccess::MigratedCopy, path, BUSY_TIMEOUT)
            }
            FORMAT_VERSION => Ok(file),
            version => Err(DatabaseError::UnsupportedVersion(version)),
        }
    }

    pub fn run_transaction(
        &mut self,
        write: impl FnOnce(&Transaction) -> rusqlite::Result<()>,
    ) -> Result<(), DatabaseError> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // A later release may have migrated the file since it was opened.
        match queries::read_format_version(&transaction)? {
            FORMAT_VERSION => write(&transaction)?,
            version => return Err(DatabaseError::UnsupportedVersion(version)),
        }
        Ok(transaction.commit()?)
    }

    /// Whether the file has been deleted, moved or replaced since it was opened.
    pub fn is_replaced(&self) -> bool {
        read_file_id(&self.path) != self.file_id
    }

    /// Returns a number that changes whenever another connection commits.
    pub fn read_data_version(&self) -> Option<i64> {
        self.connection.pragma_query_value(None, "data_version", |row| row.get(0)).ok()
    }

    /// Moves the contents of the WAL into the main file, and returns whether that succeeded.
    pub fn checkpoint_wal(&self) -> bool {
        let is_blocked = self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
        is_blocked == Ok(false)
    }

    pub fn close(self) {
        // A replaced file is checkpointed too, or SQLite would apply its WAL to the next file at this path.
        if self.access == FileAccess::ReadWrite && self.checkpoint_wal() && !self.is_replaced() {
            _ = self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false);
        }
    }

    fn new(
        connection: Connection,
        access: FileAccess,
        path: &Path,
        busy_timeout: Duration,
    ) -> Result<Self, DatabaseError> {
        connection.busy_timeout(busy_timeout)?;
        // Dropping the connection must not modify a foreign file, or delete the WAL of a replacement at this path.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        Ok(Self { connection, access, path: path.to_owned(), file_id: read_file_id(path) })
    }

    fn initialize(&mut self, busy_timeout: Duration) -> Result<(), DatabaseError> {
        let count_foreign_objects = "SELECT count(*) FROM sqlite_schema, pragma_user_version WHERE user_version = 0";
        if self.connection.query_row(count_foreign_objects, [], |row| row.get::<_, u32>(0))? > 0 {
            return Err(DatabaseError::Corrupt);
        }
        // An empty file has no data to lose, so the first start does not wait for fsync.
        self.connection.pragma_update(None, "synchronous", "OFF")?;
        queries::set_page_size(&self.connection)?;
        self.enable_wal(busy_timeout)?;
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // The version is read again under the lock, because another window may have created the tables.
        if queries::read_format_version(&transaction)? == 0 {
            queries::create_tables(&transaction)?;
        }
        Ok(transaction.commit()?)
    }

    /// Each migration is one transaction, so a crash leaves the old format intact.
    fn migrate(&mut self) -> Result<(), DatabaseError> {
        // Leaving WAL mode fails while any other program has the file open, such as a window of the older release.
        self.connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
        self.connection.pragma_update(None, "journal_mode", "DELETE").map_err(|error| {
            match DatabaseError::from(error) {
                DatabaseError::Locked => DatabaseError::Other("an older lua2048 has the saved games open".to_owned()),
                other => other,
            }
        })?;
        self.connection.execute_batch("BEGIN EXCLUSIVE; COMMIT")?;
        match queries::read_format_version(&self.connection)? {
            1 => copy_database(&migrate_v1::convert_database(&self.connection)?, &mut self.connection)?,
            2 => migrate_v2::upgrade_database(&mut self.connection)?,
            _ => {}
        }
        self.connection.pragma_update(None, "locking_mode", "NORMAL")?;
        // SQLite releases the exclusive lock only on the next read.
        queries::read_format_version(&self.connection)?;
        Ok(())
    }

    /// Retries while the file is locked, because SQLite ignores its busy timeout for this pragma.
    fn enable_wal(&self, busy_timeout: Duration) -> Result<(), DatabaseError> {
        let start_time = Instant::now();
        loop {
            match self.connection.pragma_update(None, "journal_mode", "WAL").map_err(DatabaseError::from) {
                Err(DatabaseError::Locked) if start_time.elapsed() < busy_timeout => std::thread::sleep(BUSY_TIMEOUT),
                result => return result,
            }
        }
    }
}

fn copy_database(source: &Connection, destination: &mut Connection) -> Result<(), DatabaseError> {
    if Backup::new(source, destination)?.step(-1)? == StepResult::Done { Ok(()) } else { Err(DatabaseError::Locked) }
}

/// Renames the file at `path` and its WAL files if an integrity check confirms the corruption. Returns the new path.
pub fn quarantine_if_corrupt(path: &Path) -> Result<Option<PathBuf>, DatabaseError> {
    // Two windows can detect the corruption at once. The lock keeps the second from renaming the first one's new file.
    let lock_path = path.with_extension("lock");
    let lock_file = fs::File::create(&lock_path)?;
    lock_file.lock()?;
    let check_result = DatabaseFile::open_read_write(path, BUSY_TIMEOUT).and_then(|file| {
        let status: String = file.connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if status == "ok" { Ok(()) } else { Err(DatabaseError::Corrupt) }
    });
    let quarantine_path =
        if matches!(check_result, Err(DatabaseError::Corrupt)) { Some(quarantine(path)?) } else { None };
    _ = fs::remove_file(lock_path);
    Ok(quarantine_path)
}

fn quarantine(path: &Path) -> std::io::Result<PathBuf> {
    let mut candidates = (1..).map(|number| path.with_file_name(format!("unreadable-{number}.sqlite")));
    let new_path = candidates.find(|candidate| !candidate.exists()).expect("the range is unbounded");
    for (old_wal_path, new_wal_path) in
        list_wal_paths(path).zip(list_wal_paths(&new_path)).filter(|(wal_path, _)| wal_path.exists())
    {
        fs::rename(old_wal_path, new_wal_path)?;
    }
    fs::rename(path, &new_path)?;
    Ok(new_path)
}

fn list_wal_paths(path: &Path) -> impl Iterator<Item = PathBuf> {
    WAL_FILE_SUFFIXES.into_iter().map(|suffix| {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        name.into()
    })
}

/// Does not open the file, because closing any descriptor releases all of the process's POSIX locks on it.
#[cfg(unix)]
fn read_file_id(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path).ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

/// Windows does not allow a file that SQLite has open to be deleted or replaced.
#[cfg(not(unix))]
fn read_file_id(path: &Path) -> Option<(u64, u64)> {
    path.exists().then_some((0, 0))
}

impl From<rusqlite::Error> for DatabaseError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => Self::Corrupt,
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Locked,
            _ => Self::Other(error.to_string()),
        }
    }
}

impl From<std::io::Error> for DatabaseError {
    fn from(error: std::io::Error) -> Self {
        Self::Other(error.to_string())
    }
}

impl std::fmt::Display for DatabaseError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::UnsupportedVersion(format) => write!(f, "the saved games are from a newer lua2048 (format {format})"),
            Self::Corrupt => f.write_str("the saved games are corrupt"),
            Self::Locked => f.write_str("another program has locked the saved games"),
            Self::Other(message) => f.write_str(message),
        }
    }
}
