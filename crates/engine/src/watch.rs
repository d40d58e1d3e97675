//! Notices changes to folders, with notify.

use std::path::{Path, PathBuf};
use std::time::Duration;

use coppice_core::{Error, Result};
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::mpsc;

/// Changes come in bursts, and a look after the first would be wasted.
const BURST: Duration = Duration::from_millis(150);

pub struct Watch {
    watcher: RecommendedWatcher,
    changes: mpsc::Receiver<()>,
}

impl Watch {
    /// Hears only of paths that are `wanted`, and never of reads.
    pub fn new(wanted: impl Fn(&Path) -> bool + Send + 'static) -> Result<Self> {
        let (changed, changes) = mpsc::channel(1);
        let handle = move |event: notify::Result<notify::Event>| {
            if event.map_or(true, |event| event.need_rescan() || event.paths.iter().any(|path| wanted(path)))
            {
                let _ = changed.try_send(());
            }
        };
        let config =
            notify::Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let watcher = RecommendedWatcher::new(handle, config)
            .map_err(|cause| Error::storage("watch for changes", cause))?;
        Ok(Self { watcher, changes })
    }

    /// Watches each folder, but not those inside it. One that is missing is passed over.
    pub fn add(&mut self, folders: impl IntoIterator<Item = PathBuf>) {
        for folder in folders {
            let _ = self.watcher.watch(&folder, RecursiveMode::NonRecursive);
        }
    }

    pub async fn changed(&mut self) {
        self.changes.recv().await;
        tokio::time::sleep(BURST).await;
        let _ = self.changes.try_recv();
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
