//! Reports changes to the paths that a load accessed, including those that did not exist.
//!
//! It watches directories and never files, because most editors save by renaming a new file over the old one.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecursiveMode, Watcher as _};

use super::names::{THEME_EXTENSIONS, has_extension, is_archive, is_loadable_file};
use crate::bail;
use crate::common::{Error, Result};

/// One save produces several events, so a change is reported only after this long without another.
const DEBOUNCE_DELAY: Duration = Duration::from_millis(15);
/// A missing or empty file delays the report up to this limit, because an editor is probably still writing it.
const MAX_DEBOUNCE_DELAY: Duration = Duration::from_millis(400);
const POLL_INTERVAL: Duration = Duration::from_millis(500);
const MAX_SYMLINKS: usize = 40;

pub struct FileWatcher {
    /// This is `None` if the operating system cannot provide a watcher.
    native: Option<notify::RecommendedWatcher>,
    /// The poller exists only while there are directories that `native` cannot watch.
    poller: Option<notify::PollWatcher>,
    handler: EventFilter,
    directories: BTreeSet<PathBuf>,
    polled_directories: BTreeSet<PathBuf>,
}

#[derive(Clone)]
struct EventFilter {
    /// Symlinks in these paths are resolved, as they are in the paths of events.
    watched_paths: Arc<Mutex<BTreeSet<PathBuf>>>,
    changes: Sender<Vec<PathBuf>>,
}

impl notify::EventHandler for EventFilter {
    fn handle_event(&mut self, event: notify::Result<notify::Event>) {
        let Some(event) = event.ok().filter(is_change) else { return };
        let watched_paths = self.watched_paths.lock().expect("the lock is not poisoned");
        if event.need_rescan()
            || event
                .paths
                .iter()
                .any(|path| watched_paths.contains(path) || is_relevant_directory_entry(&watched_paths, path))
        {
            _ = self.changes.send(event.paths.into_iter().filter(|path| watched_paths.contains(path)).collect());
        }
    }
}

impl FileWatcher {
    /// `on_change` is called from another thread, once for each debounced group of events.
    pub fn new(on_change: impl Fn() + Send + 'static) -> Self {
        let (sender, changes) = mpsc::channel();
        let handler = EventFilter { watched_paths: Arc::default(), changes: sender };
        std::thread::spawn(move || debounce_events(&changes, on_change));
        let native = notify::recommended_watcher(handler.clone()).ok();
        Self { native, poller: None, handler, directories: BTreeSet::new(), polled_directories: BTreeSet::new() }
    }

    /// Replaces the watched set with the absolute `paths`. Call it after every reload, as directories may have changed.
    ///
    /// Returns whether any path is newly watched. Such a path may have changed, with no event, since it was read.
    pub fn watch(&mut self, paths: &BTreeSet<PathBuf>) -> Result<bool> {
        let mut watched_paths = BTreeSet::new();
        let mut directories = BTreeSet::new();
        for path in paths.iter().flat_map(|path| resolve_symlink_chain(path)) {
            directories.extend(path.parent().map(Path::to_owned));
            directories.extend(Some(path.clone()).filter(|path| path.is_dir() && !path.is_symlink()));
            watched_paths.insert(path);
        }
        let mut previous_paths = self.handler.watched_paths.lock().expect("the lock is not poisoned");
        let has_new_paths = !watched_paths.is_subset(&previous_paths) || !directories.is_subset(&self.directories);
        *previous_paths = watched_paths;
        drop(previous_paths);

        let mut polled_directories = directories.clone();
        if let Some(native) = &mut self.native {
            for directory in self.directories.difference(&directories) {
                _ = native.unwatch(directory);
            }
            // Every directory is registered again, because its path may now refer to a different inode.
            polled_directories.retain(|directory| {
                native.watch(directory, RecursiveMode::NonRecursive).is_err() || is_remote(directory)
            });
        }
        self.directories = directories;
        polled_directories.retain(|directory| directory.is_dir());
        self.set_polled_directories(polled_directories)?;
        Ok(has_new_paths)
    }

    fn set_polled_directories(&mut self, directories: BTreeSet<PathBuf>) -> Result<()> {
        if directories == self.polled_directories {
            return Ok(());
        }
        self.poller = None;
        self.polled_directories = directories;
        if self.polled_directories.is_empty() {
            return Ok(());
        }
        let config = notify::Config::default().with_poll_interval(POLL_INTERVAL);
        let poller = self.poller.insert(notify::PollWatcher::new(self.handler.clone(), config).map_err(Error::new)?);
        let mut is_unwatchable = |directory: &&PathBuf| {
            directory.read_dir().is_err() || poller.watch(directory, RecursiveMode::NonRecursive).is_err()
        };
        let unwatchable: Vec<_> = self
            .polled_directories
            .iter()
            .filter(|directory| is_unwatchable(directory))
            .map(|directory| directory.display())
            .collect();
        if let Some(directory) = unwatchable.last() {
            bail!("Files in {directory} will not reload when saved, because the directory cannot be watched.");
        }
        Ok(())
    }
}

/// Whether another computer, or the Windows host of WSL, can modify `directory` without a local event.
#[cfg(target_os = "linux")]
fn is_remote(directory: &Path) -> bool {
    // From <linux/magic.h>: NFS, SMB, SMB2, CIFS, 9P, FUSE, Ceph and AFS. Then WSL's drives and VirtualBox's shares.
    const REMOTE_FILESYSTEM_TYPES: [u32; 10] = [
        0x6969,
        0x517b,
        0xfe53_4d42,
        0xff53_4d42,
        0x0102_1997,
        0x6573_5546,
        0x00c3_6400,
        0x5346_414f,
        0x5346_4846,
        0x786f_4256,
    ];
    rustix::fs::statfs(directory).is_ok_and(|metadata| REMOTE_FILESYSTEM_TYPES.contains(&(metadata.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_remote(directory: &Path) -> bool {
    use std::path::Prefix;
    matches!(directory.components().next(), Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::UNC(..)))
}

/// Read events are excluded, because each reload would otherwise trigger the next.
fn is_change(event: &notify::Event) -> bool {
    !event.kind.is_access() || event.kind == EventKind::Access(AccessKind::Close(AccessMode::Write))
}

/// Whether `path` is in a watched directory, and is of a type that the game loads or reports as ignored.
fn is_relevant_directory_entry(watched_paths: &BTreeSet<PathBuf>, path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
    let is_loadable = is_loadable_file(path) || has_extension(path, &THEME_EXTENSIONS) || path.is_dir();
    // The picker names these when they are in `mods/`.
    let is_reported = is_archive(path) || has_extension(path, &["txt"]);
    (is_loadable || is_reported)
        && !is_hidden
        && path.parent().is_some_and(|directory| watched_paths.contains(directory))
}

/// Returns the paths that determine what `path` refers to: each symlink that is followed, and then either the final
/// target or the first missing component.
fn resolve_symlink_chain(path: &Path) -> Vec<PathBuf> {
    let mut chain = Vec::new();
    let mut resolved = PathBuf::new();
    let mut remaining = path.to_owned();
    loop {
        let mut components = remaining.components();
        let Some(component) = components.next() else { break };
        let rest = components.as_path().to_owned();
        match component {
            Component::ParentDir => _ = resolved.pop(),
            component => resolved.push(component),
        }
        remaining = rest;
        match resolved.read_link() {
            Ok(target) if chain.len() < MAX_SYMLINKS => {
                chain.push(resolved.clone());
                resolved.pop();
                remaining = target.join(remaining);
            }
            _ if resolved.is_dir() => {}
            _ => break,
        }
    }
    chain.push(resolved);
    chain
}

fn debounce_events(changes: &Receiver<Vec<PathBuf>>, on_change: impl Fn()) {
    let is_missing_or_empty =
        |path: &PathBuf| path.metadata().map_or(true, |metadata| metadata.is_file() && metadata.len() == 0);
    while let Ok(mut changed_paths) = changes.recv() {
        let deadline = Instant::now() + MAX_DEBOUNCE_DELAY;
        while Instant::now() < deadline {
            match changes.recv_timeout(DEBOUNCE_DELAY) {
                Ok(paths) => changed_paths.extend(paths),
                Err(_) if changed_paths.iter().any(is_missing_or_empty) => {}
                Err(_) => break,
            }
        }
        on_change();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_directory_is_polled_without_a_native_watcher() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("config.toml");
        std::fs::write(&path, "a").unwrap();
        let (sender, receiver) = mpsc::channel();
        let mut watcher = FileWatcher { native: None, ..FileWatcher::new(move || _ = sender.send(())) };
        watcher.watch(&[path.clone()].into()).unwrap();
        std::thread::sleep(Duration::from_millis(50));
        std::fs::write(&path, "b").unwrap();
        assert_eq!(receiver.recv_timeout(Duration::from_secs(20)), Ok(()));
    }
}
