//! Works out how a pod can make a worktree's files from the project's history, and what else it must be sent.

use std::fs;
use std::path::{Path, PathBuf};

use coppice_git::Worktree;

use crate::files::{Folder, Kind, Name, walk};
use crate::wire::Checkout;

pub struct Contents {
    /// Names the project.
    pub(super) project: String,
    pub(super) git_folder: PathBuf,
    pub(super) worktree: Folder,
    pub(super) checkout: Checkout,
    /// The files of the history's folder that the pod needs. They never change, so a cache can hold them.
    pub(super) history: Vec<Name>,
    /// The files that a checkout would not make as they are here.
    pub(super) unlike: Vec<Name>,
}

pub(super) fn ask_git(root: &Path) -> std::io::Result<Vec<PathBuf>> {
    Worktree { path: root.into(), guarded: true }.work_files().map_err(std::io::Error::other)
}

impl Contents {
    /// `git_folder` borrows its objects from `history`. Each of `submodules` is a path, and a folder in `history`.
    pub fn survey(
        project: String,
        worktree: &Worktree,
        git_folder: PathBuf,
        history: &Path,
        submodules: &[(PathBuf, PathBuf)],
    ) -> coppice_git::Result<Self> {
        // First, so that a file which is edited from here on is sent again.
        let mut folder = Folder::new(Kind::Worktree, worktree.path.clone());
        folder.agree_on(folder.list(ask_git)?);
        let mut unlike = folder.list(|_| worktree.unlike_index().map_err(std::io::Error::other))?;
        unlike.sort();

        let mut copies = Vec::new();
        let mut filtered = Vec::new();
        for (blob, path) in worktree.filtered()? {
            let Some(name) = Name::new(path) else { continue };
            let file = worktree.path.join(name.path());
            filtered.push(name.clone());
            if unlike.binary_search(&name).is_err()
                && folder.is_reachable(&name)
                && !file.is_symlink()
                && file.is_file()
            {
                copies.extend(Name::new(keep_filtered(&file, &blob, history)?).zip(Some(name)));
            }
        }
        for (path, files) in submodules {
            let within = files.strip_prefix(history).unwrap_or(files);
            let copy = |name: Name| {
                Some((name.clone(), Name::new(path.join(name.path().strip_prefix(within).ok()?))?))
            };
            copies.extend(walk(history, within, &|_| true).into_iter().filter_map(copy));
        }
        // A pack is whole once it has its index.
        let is_whole =
            |path: &Path| path.starts_with("pack") && history.join(path).with_extension("idx").exists();
        let mut needed = walk(history, "pack".as_ref(), &is_whole);
        needed.extend(copies.iter().map(|(from, _)| from.clone()));
        needed.sort();
        needed.dedup();
        let checkout =
            Checkout { worktree: worktree.path.clone(), history: history.into(), copies, filtered };
        Ok(Self { project, git_folder, worktree: folder, checkout, history: needed, unlike })
    }

    pub(super) fn history_bytes(&self) -> u64 {
        let files = self
            .history
            .iter()
            .filter_map(|name| self.checkout.history.join(name.path()).symlink_metadata().ok());
        files.map(|found| found.len()).sum()
    }
}

/// Keeps what a filter makes of a blob in the history's folder, and returns its path there.
fn keep_filtered(file: &Path, blob: &str, history: &Path) -> std::io::Result<PathBuf> {
    let found = file.metadata()?;
    // The same blob may be checked out as a pointer today and as its content tomorrow.
    let mode = std::os::unix::fs::PermissionsExt::mode(&found.permissions()) & 0o100;
    let path = PathBuf::from(format!("filtered/{blob}-{}-{mode:o}", found.len()));
    if !history.join(&path).exists() {
        fs::create_dir_all(history.join("filtered"))?;
        let fresh = tempfile::NamedTempFile::new_in(history)?;
        fs::copy(file, &fresh)?;
        fresh.persist(history.join(&path))?;
    }
    Ok(path)
}
