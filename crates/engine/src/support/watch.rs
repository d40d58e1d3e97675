//! Notices changes to folders. All watches share one watcher and its thread, which last only while there is a watch.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use coppice_core::{Error, ErrorCode, Result};
use futures_util::FutureExt;
use notify::{ErrorKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;
use tokio::time::Instant;

/// Changes come in bursts, and a look after the first would be wasted.
const BURST: Duration = Duration::from_millis(150);

struct Listener {
    wanted: Box<dyn Fn(&Path) -> bool + Send + Sync>,
    changed: Notify,
}

struct Shared {
    /// With how many watches want each folder.
    watcher: Mutex<(RecommendedWatcher, HashMap<PathBuf, usize>)>,
    /// Apart from the watcher, whose thread needs these while a folder is being added.
    listeners: Arc<Mutex<Vec<Weak<Listener>>>>,
}

#[derive(Default)]
pub struct Watches(Mutex<Weak<Shared>>);

pub struct Watch {
    shared: Arc<Shared>,
    listener: Arc<Listener>,
    folders: HashSet<PathBuf>,
    quiet_at: Option<Instant>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn failure(cause: notify::Error) -> Error {
    let hint = "Close programs that watch many files, or raise the system's limits on watches (fs.inotify on Linux).";
    Error::new(ErrorCode::LimitExceeded, format!("Could not watch for changes: {cause}"), hint)
}

impl Shared {
    fn new() -> Result<Self> {
        let listeners: Arc<Mutex<Vec<Weak<Listener>>>> = Arc::default();
        let known = listeners.clone();
        let handle = move |event: notify::Result<notify::Event>| {
            for listener in lock(&known).iter().filter_map(Weak::upgrade) {
                let is_wanted = |event: &notify::Event| {
                    event.need_rescan() || event.paths.iter().any(|path| (listener.wanted)(path))
                };
                if event.as_ref().map_or(true, is_wanted) {
                    listener.changed.notify_one();
                }
            }
        };
        let config =
            notify::Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let watcher = RecommendedWatcher::new(handle, config).map_err(failure)?;
        Ok(Self { watcher: Mutex::new((watcher, HashMap::new())), listeners })
    }
}

impl Watches {
    /// It hears only of paths that are `wanted`, and never of reads.
    pub fn watch(&self, wanted: impl Fn(&Path) -> bool + Send + Sync + 'static) -> Result<Watch> {
        let mut current = lock(&self.0);
        let shared = match current.upgrade() {
            Some(shared) => shared,
            None => Arc::new(Shared::new()?),
        };
        *current = Arc::downgrade(&shared);
        let listener = Arc::new(Listener { wanted: Box::new(wanted), changed: Notify::new() });
        let mut listeners = lock(&shared.listeners);
        listeners.retain(|listener| listener.strong_count() > 0);
        listeners.push(Arc::downgrade(&listener));
        drop(listeners);
        Ok(Watch { shared, listener, folders: HashSet::new(), quiet_at: None })
    }
}

impl Watch {
    /// Watches each folder, but not those inside it. One that is missing is passed over.
    pub fn add(&mut self, folders: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let (watcher, counts) = &mut *lock(&self.shared.watcher);
        for folder in folders {
            match watcher.watch(&folder, RecursiveMode::NonRecursive) {
                Err(cause) if matches!(cause.kind, ErrorKind::MaxFilesWatch) => return Err(failure(cause)),
                Err(cause) => tracing::debug!("{} is not watched: {cause}", folder.display()),
                Ok(()) if self.folders.insert(folder.clone()) => *counts.entry(folder).or_default() += 1,
                Ok(()) => {}
            }
        }
        Ok(())
    }

    pub async fn changed(&mut self) {
        // If this wait is given up, the next one goes on from here.
        let quiet_at = match self.quiet_at {
            Some(at) => at,
            None => {
                self.listener.changed.notified().await;
                *self.quiet_at.insert(Instant::now() + BURST)
            }
        };
        tokio::time::sleep_until(quiet_at).await;
        self.quiet_at = None;
        self.listener.changed.notified().now_or_never();
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let (watcher, counts) = &mut *lock(&self.shared.watcher);
        for folder in &self.folders {
            let count = counts.remove(folder).unwrap_or(1);
            if count > 1 {
                counts.insert(folder.clone(), count - 1);
            } else {
                // It fails for a folder that has gone, and took its watch along.
                watcher.unwatch(folder).ok();
            }
        }
    }
}

/// A worktree's folders, but for those that git ignores, so that a `node_modules` costs no watches.
pub fn source_folders(root: &Path) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(root)
        .hidden(false)
        .ignore(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    walk.flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir()))
        .map(|entry| entry.into_path())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ignored_folders_are_not_watched() {
        let folder = tempfile::tempdir().unwrap();
        for path in [".git/objects", "src/deep", "node_modules/left-pad", ".github"] {
            std::fs::create_dir_all(folder.path().join(path)).unwrap();
        }
        std::fs::write(folder.path().join(".gitignore"), "node_modules\n").unwrap();
        let mut watched = source_folders(folder.path());
        watched.sort();
        assert_eq!(watched, ["", ".github", "src", "src/deep"].map(|path| folder.path().join(path)));
    }
}
