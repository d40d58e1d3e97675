//! This machine's side of the folders that a pod has too. One exchange of changes is a checkpoint.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::contents::ask_git;
use super::ledger;
use crate::files::{Clash, Folder, Kind, Name, receive_files, send_files};
use crate::frames::Frames;

pub struct Copies {
    /// Where it is remembered what was last agreed, for an engine that starts later.
    store: PathBuf,
    /// Read at the first exchange.
    folders: Vec<Folder>,
}

#[derive(Default)]
pub struct Exchanged {
    pub has_changed_worktree: bool,
    pub set_aside: Vec<Name>,
}

fn file(store: &Path, index: usize) -> PathBuf {
    store.join(format!("{index}.json"))
}

impl Copies {
    pub fn begin(record: &Path, folders: impl Iterator<Item = Folder>) -> io::Result<()> {
        let copies = Self::of(record);
        for (index, folder) in folders.enumerate() {
            ledger::write(&file(&copies.store, index), &folder)?;
        }
        copies.mark()
    }

    pub fn of(record: &Path) -> Self {
        Self { store: record.join("copies"), folders: Vec::new() }
    }

    fn mark(&self) -> io::Result<()> {
        std::fs::write(self.store.join("checkpoint"), "\n")
    }

    pub fn age(&self) -> Duration {
        let taken = self.store.join("checkpoint").metadata().and_then(|found| found.modified());
        taken.ok().and_then(|at| at.elapsed().ok()).unwrap_or_default()
    }

    pub fn forget(&self) -> io::Result<()> {
        coppice_git::files::remove(&self.store)
    }

    pub fn exchange(&mut self, stream: &mut impl Frames, set_aside: &Path) -> io::Result<Exchanged> {
        if self.folders.is_empty() {
            self.folders = (0..).map_while(|index| ledger::read(&file(&self.store, index))).collect();
        }
        let mut exchanged = Exchanged::default();
        for (index, folder) in self.folders.iter_mut().enumerate() {
            let file = file(&self.store, index);
            // The pod sends twice: the second time, whole, what could not be added to.
            for _ in 0..if folder.kind.comes_from_pod() { 2 } else { 0 } {
                let save = |folder: &Folder| {
                    exchanged.has_changed_worktree |= folder.kind == Kind::Worktree;
                    ledger::write(&file, folder)
                };
                let names = receive_files(stream, folder, Clash::SetAside(set_aside), save)?;
                exchanged.set_aside.extend(names.into_iter().filter(|_| folder.kind.goes_to_pod()));
            }
            if folder.kind.goes_to_pod() {
                // A folder that has been removed here must not empty the pod's, which is then the only copy.
                let listed = folder
                    .list(ask_git)
                    .inspect_err(|cause| tracing::warn!("Could not list a worktree: {cause}"));
                let changes =
                    listed.ok().filter(|_| folder.root.is_dir()).map(|listed| folder.changes(&listed));
                let changes = changes.unwrap_or_default();
                send_files(stream, folder, &changes)?;
                if !changes.is_empty() {
                    ledger::write(&file, folder)?;
                }
            }
        }
        self.mark().map(|()| exchanged)
    }
}
