//! Makes the commits that land, in a scratch worktree.

use crate::{Repo, Result, Worktree};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Method {
    Squash,
    Merge,
    /// Falls back to a squash where replaying the commits would not give the merged tree.
    Rebase,
}

impl Worktree {
    /// Brings `commit` onto `tip` so that the files are those of `tree`. Returns whether that is staged and yet to be
    /// committed; otherwise its commits were replayed, and HEAD is the last. Untracked and ignored files stay.
    /// The worktree must be at `tip`.
    pub fn bring_onto(&self, tip: &str, commit: &str, tree: &str, method: Method) -> Result<bool> {
        if method == Method::Rebase {
            self.reset(commit)?;
            let rebase = ["rebase", "--quiet", "--no-autostash", "--no-autosquash", "--no-update-refs", tip];
            if self.git(&rebase).with_identity()?.succeeds()? && self.head_tree()? == tree {
                return Ok(false);
            }
            self.git(&["rebase", "--abort"]).succeeds()?;
            self.reset(tip)?;
        }
        if method == Method::Merge {
            self.merge(commit, &["--no-ff", "--no-commit", "--strategy=ours"])?;
        }
        self.lay_out(tree).map(|()| true)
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
