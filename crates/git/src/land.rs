//! Merges in a scratch worktree, and moves a branch without harming whoever has it checked out.

use std::fs;
use std::path::Path;

use crate::run::{Error, Result, git};
use crate::{Repo, Worktree};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Method {
    Squash,
    Merge,
    /// Falls back to a squash where replaying the commits would not give the merged tree.
    Rebase,
}

#[derive(Debug, PartialEq)]
pub enum Merged {
    Commit(String),
    /// The branch already has all of it.
    Nothing,
    Conflict(Vec<String>),
    /// A commit hook changed the files, so the commit is not what was merged.
    Altered,
}

#[derive(Debug, PartialEq)]
pub enum Advance {
    Done,
    /// The branch is no longer where the merge started.
    Moved,
    /// The checkout has uncommitted changes to these paths. Nothing was changed.
    Overlaps(Vec<String>),
}

impl Worktree {
    /// Merges `commit` onto `tip`, in a scratch worktree that has been reset to `tip`.
    pub fn merge_onto(&self, tip: &str, commit: &str, method: Method, message: &str) -> Result<Merged> {
        let how: &[&str] =
            if method == Method::Merge { &["--no-ff", "--no-commit"] } else { &["--squash", "--ff"] };
        let conflicts = self.merge(commit, how)?;
        if !conflicts.is_empty() {
            return Ok(Merged::Conflict(conflicts));
        }
        let merged = self.git(&["write-tree"]).text()?;
        if merged == self.head_tree()? {
            return Ok(Merged::Nothing);
        }
        if method == Method::Rebase {
            self.reset(commit)?;
            let rebase = ["rebase", "--quiet", "--no-autostash", "--no-autosquash", "--no-update-refs", tip];
            if self.git(&rebase).with_identity()?.succeeds()? && self.head_tree()? == merged {
                return self.head().map(Merged::Commit);
            }
            self.git(&["rebase", "--abort"]).succeeds()?;
            self.reset(tip)?;
            return self.merge_onto(tip, commit, Method::Squash, message);
        }
        self.commit(message)?;
        Ok(if self.head_tree()? == merged { Merged::Commit(self.head()?) } else { Merged::Altered })
    }

    /// Merges `commit` into a clean worktree, and leaves any conflicts in its files for someone
    /// to resolve. Returns their paths.
    pub fn begin_merge(&self, commit: &str) -> Result<Vec<String>> {
        if self.guarded && !self.nested_repositories()?.is_empty() {
            return Err(Error::Unsafe("it holds another repository".into()));
        }
        self.merge(commit, &["--no-ff", "--no-commit"])
    }

    fn merge(&self, commit: &str, how: &[&str]) -> Result<Vec<String>> {
        let asked =
            ["merge", "--quiet", "--no-autostash", "--no-rerere-autoupdate", "--no-verify-signatures"];
        let mut merge = self.git(&asked).args(how).args([commit]).with_identity()?;
        let output = merge.output()?;
        if output.status.success() {
            return Ok(Vec::new());
        }
        let conflicts = self.unmerged()?;
        if conflicts.is_empty() { Err(merge.failure(&output)) } else { Ok(conflicts) }
    }

    /// Discards all but ignored files, and checks out `commit`.
    pub fn reset(&self, commit: &str) -> Result<()> {
        self.admin()?;
        self.git(&["reset", "--quiet", "--hard", commit]).run()?;
        self.git(&["clean", "--quiet", "--force", "-d"]).run()
    }

    fn head_tree(&self) -> Result<String> {
        self.git(&["rev-parse", "HEAD^{tree}"]).text()
    }
}

impl Repo {
    /// Moves `branch` from `old` to its descendant `new`.
    pub fn advance(&self, branch: &str, old: &str, new: &str) -> Result<Advance> {
        let moved = || Ok::<_, Error>(self.tip(branch)?.as_deref() != Some(old));
        if moved()? {
            return Ok(Advance::Moved);
        }
        let outcome = match self.checkout_of(branch)? {
            Some(checkout) => {
                // Git would bring back a file that the user has deleted, so look first.
                let landing =
                    git(&self.root, &["diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new])
                        .fields()?;
                let overlap: Vec<_> =
                    checkout.uncommitted()?.into_iter().filter(|path| landing.contains(path)).collect();
                if !overlap.is_empty() {
                    return Ok(Advance::Overlaps(overlap));
                }
                let asked = [
                    "merge",
                    "--quiet",
                    "--ff-only",
                    "--no-squash",
                    "--no-overwrite-ignore",
                    "--no-autostash",
                ];
                checkout.git(&asked).args(["--no-verify-signatures", new]).run()
            }
            None if self.is_being_rebased(branch) => Err(Error::InProgress("rebase of the target")),
            None => git(
                &self.root,
                &["update-ref", "-m", "coppice: land", &format!("refs/heads/{branch}"), new, old],
            )
            .run(),
        };
        match outcome {
            Err(_) if moved()? => Ok(Advance::Moved),
            outcome => outcome.map(|()| Advance::Done),
        }
    }

    pub fn checkout_of(&self, branch: &str) -> Result<Option<Worktree>> {
        let lock = self.lock_worktrees()?;
        let fields = git(&self.root, &["worktree", "list", "--porcelain", "-z"]).fields()?;
        drop(lock);
        let wanted = format!("branch refs/heads/{branch}");
        let mut entries = fields.split(String::is_empty).filter(|entry| entry.contains(&wanted));
        let path = entries.next().and_then(|entry| entry.first()?.strip_prefix("worktree ")).map(Path::new);
        // With a separate git folder, as in a submodule, git lists that folder as the main worktree.
        let path = path.map(|path| if path == self.common { &self.root } else { path });
        Ok(path.filter(|path| path.exists()).map(Worktree::at))
    }

    /// A rebase detaches HEAD, and fails at its end if its branch has moved meanwhile.
    fn is_being_rebased(&self, branch: &str) -> bool {
        let linked = fs::read_dir(self.common.join("worktrees"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        linked.chain([self.common.clone()]).any(|admin| {
            ["rebase-merge/head-name", "rebase-apply/head-name"].iter().any(|file| {
                fs::read_to_string(admin.join(file))
                    .is_ok_and(|name| name.trim() == format!("refs/heads/{branch}"))
            })
        })
    }
}
