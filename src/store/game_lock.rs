//! File locks that keep two windows from playing the same game.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::GameId;

/// An exclusive lock on one game, released on drop or when the process ends. The default value locks nothing.
#[derive(Default)]
pub struct GameLock(Option<(File, PathBuf)>);

impl GameLock {
    /// Returns `None` if the game is already locked.
    pub fn try_acquire(data_directory: &Path, id: GameId) -> Option<Self> {
        let lock_directory = data_directory.join("in-play");
        let path = lock_directory.join(format!("{:016x}", id.0));
        // If the lock file cannot be created, the database cannot be written either, so no lock is needed.
        let Ok(file) = fs::create_dir_all(lock_directory).and_then(|()| File::create(&path)) else {
            return Some(Self::default());
        };
        match file.try_lock() {
            Ok(()) => Some(Self(Some((file, path)))),
            Err(TryLockError::WouldBlock) => None,
            Err(TryLockError::Error(_)) => Some(Self::default()),
        }
    }

    /// A lock has no effect on other windows once its file has been deleted.
    pub fn lock_file_exists(&self) -> bool {
        self.0.as_ref().is_some_and(|(_, path)| path.exists())
    }
}

impl Drop for GameLock {
    fn drop(&mut self) {
        if let Some((_, path)) = &self.0 {
            _ = fs::remove_file(path);
        }
    }
}
