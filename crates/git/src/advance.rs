//! Moves a branch without harming whoever has it checked out.
//!
//! `git merge --ff-only` would move whichever branch is checked out at that instant, and leave files cut
//! short on a full disk. So the files are updated first, in a way that can be undone, and then the
//! branch is moved by its name.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::files::remove;
use crate::run::git;
use crate::{Repo, Result, Supervisor, Worktree};

#[derive(Debug, PartialEq)]
pub enum Advance {
    Done,
    /// The branch is no longer where the merge started.
    Moved,
    /// Nothing was changed.
    Blocked(Obstacle),
}

/// What is in the way of a branch, until its user does something.
#[derive(Debug, Clone, PartialEq)]
pub enum Obstacle {
    /// The checkout has its own changes or files at these paths.
    Edits(Vec<String>),
    Lock(PathBuf),
    /// A merge, a cherry-pick or a rebase.
    InProgress(&'static str),
}

impl Repo {
    /// Moves `branch` from `old` to its descendant `new`. Safe to repeat after an interruption.
    pub fn advance(&self, branch: &str, old: &str, new: &str) -> Result<Advance> {
        Supervisor::without_stopping(|| {
            if self.tip(branch)?.as_deref() != Some(old) {
                return Ok(Advance::Moved);
            }
            let checkout = self.checkout_of(branch)?;
            if let Some(obstacle) = self.obstacle_in(checkout.as_ref(), branch, old, new)? {
                return Ok(Advance::Blocked(obstacle));
            }
            let advanced = match &checkout {
                Some(checkout) => self.advance_in(checkout, branch, old, new),
                None => self.move_branch(&self.root, branch, old, new),
            };
            // The user's git may have taken a lock since that look.
            match (advanced, self.lock_on(checkout.as_ref(), branch)?) {
                (Err(_), Some(lock)) => Ok(Advance::Blocked(Obstacle::Lock(lock))),
                (Err(crate::Error::Failed { output, .. }), None) if output.contains("index.lock") => {
                    Ok(Advance::Blocked(Obstacle::Lock("index.lock".into())))
                }
                (advanced, _) => advanced,
            }
        })
    }

    /// What would stop [`Self::advance`] now, and the folders in which a change may end that.
    pub fn obstacle(&self, branch: &str, old: &str, new: &str) -> Result<Option<(Obstacle, Vec<PathBuf>)>> {
        let checkout = self.checkout_of(branch)?;
        let Some(obstacle) = self.obstacle_in(checkout.as_ref(), branch, old, new)? else { return Ok(None) };
        let mut folders = vec![self.common.clone()];
        if let Some(checkout) = checkout {
            folders.push(checkout.admin()?);
            if let Obstacle::Edits(paths) = &obstacle {
                folders.extend(
                    paths
                        .iter()
                        .flat_map(|path| Path::new(path).ancestors())
                        .map(|place| checkout.path.join(place))
                        .filter(|place| place.is_dir()),
                );
            }
        }
        Ok(Some((obstacle, folders)))
    }

    fn obstacle_in(
        &self,
        checkout: Option<&Worktree>,
        branch: &str,
        old: &str,
        new: &str,
    ) -> Result<Option<Obstacle>> {
        if let Some(lock) = self.lock_on(checkout, branch)? {
            return Ok(Some(Obstacle::Lock(lock)));
        }
        let Some(checkout) = checkout else {
            return Ok(self.is_being_rebased(branch).then_some(Obstacle::InProgress("rebase")));
        };
        let admin = checkout.admin()?;
        for (file, what) in [("MERGE_HEAD", "merge"), ("CHERRY_PICK_HEAD", "cherry-pick")] {
            if admin.join(file).exists() {
                return Ok(Some(Obstacle::InProgress(what)));
            }
        }
        let listed = self.changed_between(old, new)?;
        let landing: Vec<_> = listed.chunks_exact(2).map(|pair| (pair[1].as_str(), pair[0] == "A")).collect();
        let in_the_way = checkout.in_the_way(&landing, new)?;
        Ok((!in_the_way.is_empty()).then_some(Obstacle::Edits(in_the_way)))
    }

    fn lock_on(&self, checkout: Option<&Worktree>, branch: &str) -> Result<Option<PathBuf>> {
        Ok(match checkout {
            Some(checkout) => checkout.lock_files(branch)?.into_iter().next(),
            None => Some(self.common.join(format!("refs/heads/{branch}.lock"))).filter(|lock| lock.exists()),
        })
    }

    pub fn changed_paths(&self, old: &str, new: &str) -> Result<Vec<String>> {
        Ok(self.changed_between(old, new)?.into_iter().skip(1).step_by(2).collect())
    }

    /// Each path, after git's letter for what happened to it.
    fn changed_between(&self, old: &str, new: &str) -> Result<Vec<String>> {
        git(&self.root, &["diff-tree", "-r", "-z", "--name-status", "--no-renames", old, new]).fields()
    }

    /// Runs the hook that `git merge` would, where the branch is checked out. As in git, it cannot refuse.
    pub fn after_advance(&self, branch: &str, old: &str) -> Result<()> {
        let Some(checkout) = self.checkout_of(branch)? else { return Ok(()) };
        checkout.git(&["update-ref", "--no-deref", "ORIG_HEAD", old]).run()?;
        let hook = checkout.git_with_hooks(&["hook", "run", "--ignore-missing", "post-merge", "--", "0"]);
        hook.called("hook post-merge").sparing_children().succeeds().map(drop)
    }

    fn advance_in(&self, checkout: &Worktree, branch: &str, old: &str, new: &str) -> Result<Advance> {
        let listed = self.changed_between(old, new)?;
        let paths: Vec<_> = listed.chunks_exact(2).map(|pair| pair[1].as_str()).collect();
        checkout.switch_files(&paths, old, new)?;
        let moved = self.move_branch(&checkout.path, branch, old, new);
        let is_done = matches!(moved, Ok(Advance::Done));
        // The branch did not move, or the user has just switched to another.
        if !is_done || (checkout.branch()?.as_deref() != Some(branch) && checkout.head()? != new) {
            checkout.switch_files(&paths, new, &checkout.head()?)?;
        }
        moved
    }

    fn move_branch(&self, folder: &Path, branch: &str, old: &str, new: &str) -> Result<Advance> {
        let update = ["update-ref", "-m", "coppice: land", &format!("refs/heads/{branch}"), new, old];
        let Err(error) = git(folder, &update).run() else { return Ok(Advance::Done) };
        match self.tip(branch)? {
            // A hook failed, or was ended, after the fact.
            Some(tip) if tip == new => Ok(Advance::Done),
            Some(tip) if tip == old => Err(error),
            _ => Ok(Advance::Moved),
        }
    }

    /// A rebase detaches HEAD, and fails at its end if its branch has moved meanwhile.
    fn is_being_rebased(&self, branch: &str) -> bool {
        self.linked_admins().chain([self.common.clone()]).any(|admin| {
            ["rebase-merge/head-name", "rebase-apply/head-name"].iter().any(|file| {
                fs::read_to_string(admin.join(file))
                    .is_ok_and(|name| name.trim() == format!("refs/heads/{branch}"))
            })
        })
    }
}

impl Worktree {
    /// What the user would lose to `landing`, which has each path and whether it is new.
    /// Git would overwrite an ignored file, and bring back one that they have deleted.
    fn in_the_way(&self, landing: &[(&str, bool)], new: &str) -> Result<Vec<String>> {
        let paths: HashSet<_> = landing.iter().map(|(path, _)| *path).collect();
        let status = self.status(&[])?;
        let mut found = Vec::new();
        let mut staged = HashSet::new();
        for (state, path) in status.iter().filter(|(_, path)| paths.contains(path.as_str())) {
            if state.ends_with(' ') {
                staged.insert(path.as_str());
            } else {
                found.push(path.clone());
            }
        }
        // What is staged just as it would land is from a try that was interrupted.
        if !staged.is_empty() {
            let differing = self.git(&["diff-index", "--cached", "-z", "--name-only", new, "--"]).fields()?;
            found.extend(differing.into_iter().filter(|path| staged.contains(path.as_str())));
        }
        for (path, _) in landing.iter().filter(|(path, is_new)| *is_new && !staged.contains(path)) {
            let kind =
                |place: &str| self.path.join(place).symlink_metadata().ok().map(|found| found.is_dir());
            let folders = Path::new(path).ancestors().skip(1).filter_map(Path::to_str);
            let mut blocking = folders.filter(|folder| kind(folder) == Some(false));
            let obstacle = match (blocking.next(), kind(path)) {
                (Some(file), _) => Some(file).filter(|file| !paths.contains(file)),
                (None, Some(true)) => self.has_untracked_in(path)?.then_some(*path),
                (None, Some(false)) => (!self.is_tracked_in_any_case(path)?).then_some(*path),
                (None, None) => None,
            };
            found.extend(obstacle.map(str::to_owned));
        }
        found.sort();
        found.dedup();
        Ok(found)
    }

    fn has_untracked_in(&self, folder: &str) -> Result<bool> {
        let others = ["ls-files", "--others", "--directory", "--no-empty-directory", "--"];
        Ok(!self.git(&others).args([format!(":(literal){folder}")]).text()?.is_empty())
    }

    /// On a disk that ignores letter case, a renamed file seems to be in its own way.
    fn is_tracked_in_any_case(&self, path: &str) -> Result<bool> {
        let ignores_case =
            self.git(&["config", "--bool", "core.ignoreCase"]).optional()?.as_deref() == Some("true");
        Ok(ignores_case
            && !self.git(&["ls-files", "--", &format!(":(icase,literal){path}")]).text()?.is_empty())
    }

    /// Takes the index and the files from one commit to another, and keeps the user's changes to other files.
    /// If that fails, `paths` are put back. Git unlinks a file before it writes it, so a hard link keeps
    /// the old one, and putting it back needs no room on the disk.
    fn switch_files(&self, paths: &[&str], from: &str, to: &str) -> Result<()> {
        let backup = tempfile::Builder::new().prefix("coppice-landing-").tempdir_in(self.admin()?)?;
        let mut kept = Vec::new();
        for (number, path) in paths.iter().enumerate() {
            let file = self.path.join(path);
            let copy = backup.path().join(number.to_string());
            let is_file = file.symlink_metadata().is_ok_and(|found| !found.is_dir());
            if is_file {
                fs::hard_link(&file, &copy).or_else(|_| crate::provision::copy_entry(&file, &copy))?;
            }
            kept.push((file, is_file.then_some(copy)));
        }
        self.git(&["update-index", "-q", "--ignore-submodules", "--refresh"]).succeeds()?;
        let switched = self.git(&["read-tree", "-m", "-u", "--no-recurse-submodules", from, to]).run();
        if switched.is_err() {
            for (file, _) in kept.iter().filter(|(file, copy)| copy.is_none() && !file.is_dir()) {
                remove(file)?;
                // The folders that were made for it are empty now.
                let _ = file.ancestors().skip(1).try_for_each(fs::remove_dir);
            }
            for (file, copy) in &kept {
                let Some(copy) = copy else { continue };
                fs::create_dir_all(file.parent().unwrap_or(file))?;
                fs::rename(copy, file).or_else(|_| crate::provision::copy_entry(copy, file))?;
            }
        }
        switched
    }
}
