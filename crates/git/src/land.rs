//! Merges in a scratch worktree.

use crate::{Repo, Result, Worktree};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Method {
    Squash,
    Merge,
    /// Falls back to a squash where replaying the commits would not give the merged tree.
    Rebase,
}

#[derive(Debug, PartialEq)]
pub enum Merged {
    /// The result is staged, and is yet to be committed.
    Staged,
    /// The commits were replayed, and HEAD is the last.
    Replayed,
    /// The branch already has all of it.
    Nothing,
    Conflict(Vec<String>),
}

impl Worktree {
    /// Merges `commit` onto `tip`, in a scratch worktree. Its untracked and ignored files stay.
    pub fn merge_onto(&self, tip: &str, commit: &str, method: Method) -> Result<Merged> {
        self.reset(tip)?;
        let how: &[&str] =
            if method == Method::Merge { &["--no-ff", "--no-commit"] } else { &["--squash", "--ff"] };
        let conflicts = self.merge(commit, how)?;
        if !conflicts.is_empty() {
            return Ok(Merged::Conflict(conflicts));
        }
        let merged = self.staged_tree()?;
        if merged == self.head_tree()? {
            return Ok(Merged::Nothing);
        }
        if method != Method::Rebase {
            return Ok(Merged::Staged);
        }
        self.reset(commit)?;
        let rebase = ["rebase", "--quiet", "--no-autostash", "--no-autosquash", "--no-update-refs", tip];
        if self.git(&rebase).with_identity()?.succeeds()? && self.head_tree()? == merged {
            return Ok(Merged::Replayed);
        }
        self.git(&["rebase", "--abort"]).succeeds()?;
        self.merge_onto(tip, commit, Method::Squash)
    }

    fn reset(&self, commit: &str) -> Result<()> {
        self.admin()?;
        self.git(&["reset", "--quiet", "--hard", "--no-recurse-submodules", commit]).run()
    }

    pub fn head_tree(&self) -> Result<String> {
        self.git(&["rev-parse", "HEAD^{tree}"]).text()
    }
}

impl Repo {
    /// Makes a scratch worktree hold the files of `commit` and nothing else, as a fresh clone would.
    pub fn renew(&self, scratch: &Worktree, commit: &str) -> Result<()> {
        let reuse = || {
            // Its last check may have left `.git` leading anywhere.
            if scratch.admin()?.canonicalize()?.parent() != Some(&self.common.join("worktrees")) {
                return Err(crate::Error::Missing(scratch.path.clone()));
            }
            // `git clean` does not look inside them.
            for submodule in scratch.nested_repositories()? {
                crate::files::remove(&scratch.path.join(submodule))?;
            }
            crate::files::remove(&scratch.admin()?.join("modules"))?;
            scratch.reset(commit)?;
            scratch.git(&["clean", "--quiet", "--force", "--force", "-d", "-x"]).run()?;
            Ok(crate::files::remove(&scratch.notes()?)?)
        };
        match reuse() {
            Err(crate::Error::Stopped) => Err(crate::Error::Stopped),
            Err(_) => self.add_worktree(scratch, None, commit),
            Ok(()) => Ok(()),
        }
    }
}
