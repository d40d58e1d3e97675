//! Notices changes to folders. All watches share one watcher and its thread, which last only while there is a watch.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use coppice_core::{Error, ErrorCode, Result};
use coppice_platform::System;
use coppice_platform::watching::{self, Root};
use futures_util::FutureExt;
use notify::{ErrorKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;
use tokio::time::Instant;

/// How long to wait before asking again for a watch that the system has refused.
pub const AFTER_REFUSAL: Duration = Duration::from_secs(2);

/// Changes come in bursts, and a look after the first would be wasted.
const BURST: Duration = Duration::from_millis(150);

struct Listener {
    wanted: Box<dyn Fn(&Path) -> bool + Send + Sync>,
    scope: Mutex<Scope>,
    changed: Notify,
}

/// What a watch has asked for. It hears of no more where the system reports a whole tree.
#[derive(Default)]
struct Scope {
    folders: HashSet<PathBuf>,
    /// Those, and all above them. If one of these comes or goes, the folders must be added again.
    lineage: HashSet<PathBuf>,
}

impl Listener {
    fn hears(&self, path: &Path) -> bool {
        let scope = lock(&self.scope);
        scope.lineage.contains(path)
            || (path.parent().is_some_and(|folder| scope.folders.contains(folder)) && (self.wanted)(path))
    }
}

struct Shared {
    /// With how many watches want each root.
    watcher: Mutex<(RecommendedWatcher, HashMap<PathBuf, usize>)>,
    /// Apart from the watcher, whose thread needs these while a folder is being added.
    listeners: Arc<Mutex<Vec<Weak<Listener>>>>,
}

pub struct Watches {
    system: System,
    shared: Mutex<Weak<Shared>>,
    /// Why the engine cannot watch its own folders, for as long as it cannot.
    home_failure: Mutex<Option<Error>>,
}

pub struct Watch {
    system: System,
    shared: Arc<Shared>,
    listener: Arc<Listener>,
    roots: HashSet<PathBuf>,
    quiet_at: Option<Instant>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `what` follows "Could not watch".
pub fn failure(what: impl std::fmt::Display, cause: notify::Error) -> Error {
    let cause = notify::Error::new(cause.kind);
    let hint = watching::advice(System::CURRENT);
    Error::new(ErrorCode::LimitExceeded, format!("Could not watch {what} for changes: {cause}"), hint)
}

/// Whether the folder is gone, or cannot be read, so that nothing in it could be seen to change.
fn is_out_of_reach(cause: &notify::Error) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    match &cause.kind {
        ErrorKind::PathNotFound => true,
        ErrorKind::Io(cause) => matches!(cause.kind(), NotFound | NotADirectory | PermissionDenied),
        _ => false,
    }
}

impl Shared {
    fn new() -> Result<Self> {
        let listeners: Arc<Mutex<Vec<Weak<Listener>>>> = Arc::default();
        let known = listeners.clone();
        let handle = move |event: notify::Result<notify::Event>| {
            if let Err(cause) = &event {
                tracing::warn!("A change to a file may have been missed: {cause}");
            }
            for listener in lock(&known).iter().filter_map(Weak::upgrade) {
                let is_wanted = |event: &notify::Event| {
                    event.need_rescan() || event.paths.iter().any(|path| listener.hears(path))
                };
                if event.as_ref().map_or(true, is_wanted) {
                    listener.changed.notify_one();
                }
            }
        };
        let config =
            notify::Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let watcher = RecommendedWatcher::new(handle, config).map_err(|cause| failure("files", cause))?;
        Ok(Self { watcher: Mutex::new((watcher, HashMap::new())), listeners })
    }
}

impl Default for Watches {
    fn default() -> Self {
        Self { system: System::CURRENT, shared: Mutex::default(), home_failure: Mutex::default() }
    }
}

impl Watches {
    pub fn home_failure(&self) -> MutexGuard<'_, Option<Error>> {
        lock(&self.home_failure)
    }

    /// It hears only of paths that are `wanted`, and never of reads.
    pub fn watch(&self, wanted: impl Fn(&Path) -> bool + Send + Sync + 'static) -> Result<Watch> {
        let mut current = lock(&self.shared);
        let shared = match current.upgrade() {
            Some(shared) => shared,
            None => Arc::new(Shared::new()?),
        };
        *current = Arc::downgrade(&shared);
        let listener =
            Arc::new(Listener { wanted: Box::new(wanted), scope: Mutex::default(), changed: Notify::new() });
        let mut listeners = lock(&shared.listeners);
        listeners.retain(|listener| listener.strong_count() > 0);
        listeners.push(Arc::downgrade(&listener));
        drop(listeners);
        Ok(Watch { system: self.system, shared, listener, roots: HashSet::new(), quiet_at: None })
    }
}

impl Watch {
    /// Listens for the files directly in each folder. The coming or going of a folder counts as a change too, so
    /// call this again before each look.
    pub fn add(&mut self, folders: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let folders: Vec<_> = folders.into_iter().collect();
        let mut scope = lock(&self.listener.scope);
        scope.lineage.extend(folders.iter().flat_map(|folder| folder.ancestors()).map(Path::to_owned));
        scope.folders.extend(folders.iter().cloned());
        drop(scope);

        // One that is missing will appear in the nearest that is not.
        let nearest =
            |folder: &'_ PathBuf| folder.ancestors().find(|above| above.is_dir()).map(Path::to_owned);
        let present: Vec<_> = folders.iter().filter_map(nearest).collect();
        let (watcher, counts) = &mut *lock(&self.shared.watcher);
        for Root { folder, is_recursive } in
            watching::roots(self.system, present.iter().map(PathBuf::as_path))
        {
            let mode = if is_recursive { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            match watcher.watch(folder, mode) {
                Err(cause) if is_out_of_reach(&cause) => {}
                Err(cause) => return Err(failure(folder.display(), cause)),
                Ok(()) if self.roots.insert(folder.into()) => *counts.entry(folder.into()).or_default() += 1,
                Ok(()) => {}
            }
        }
        if !folders.iter().filter_map(nearest).eq(present) {
            self.listener.changed.notify_one();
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
        for folder in &self.roots {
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

    /// Linux can be asked in either way.
    fn on_each_system() -> [Watches; 2] {
        [System::MacOs, System::CURRENT].map(|system| Watches { system, ..Watches::default() })
    }

    async fn hear(watch: &mut Watch) {
        tokio::time::timeout(Duration::from_secs(20), watch.changed()).await.unwrap();
    }

    #[tokio::test]
    async fn a_folder_that_is_removed_and_made_again_is_still_heard() {
        for watches in on_each_system() {
            let top = tempfile::tempdir().unwrap();
            let plans = top.path().join("docs/plans");
            std::fs::create_dir_all(&plans).unwrap();
            let mut watch = watches.watch(|path| path.ends_with("plan.md")).unwrap();
            let changes: [&dyn Fn() -> io::Result<()>; 3] = [
                &|| std::fs::remove_dir_all(top.path().join("docs")),
                &|| std::fs::create_dir_all(&plans),
                &|| std::fs::write(plans.join("plan.md"), "edited"),
            ];
            for change in changes {
                watch.add([plans.clone()]).unwrap();
                change().unwrap();
                hear(&mut watch).await;
            }
        }
    }

    #[tokio::test]
    async fn on_a_mac_a_worktree_is_one_root_and_what_git_ignores_is_not_heard() {
        let top = tempfile::tempdir().unwrap();
        for path in
            (0..30).map(|number| format!("src/{number}")).chain([".git".into(), "target/debug".into()])
        {
            std::fs::create_dir_all(top.path().join(path)).unwrap();
        }
        std::fs::write(top.path().join(".gitignore"), "target\n").unwrap();
        let watches = Watches { system: System::MacOs, ..Watches::default() };
        let mut watch = watches.watch(|_| true).unwrap();
        watch.add(source_folders(top.path())).unwrap();
        assert_eq!(watch.roots, [top.path().to_owned()].into());
        assert!(!watch.listener.hears(&top.path().join("target/debug/app")));
        std::fs::write(top.path().join("src/29/main.rs"), "").unwrap();
        hear(&mut watch).await;
    }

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
