//! Whether a change that was put on a branch is still there, after the branch was reset or rewritten.

use std::collections::HashSet;

use crate::run::git;
use crate::{Repo, Result};

impl Repo {
    /// Those of `commits` that are not in the history of `tip`. One that git has pruned is not among them.
    pub fn outside(&self, tip: &str, commits: &[&str]) -> Result<HashSet<String>> {
        let list = git(&self.root, &["rev-list", "--ignore-missing", &format!("^{tip}"), "--stdin"]);
        let listed = list.input(commits.join("\n") + "\n")?.text()?;
        Ok(listed.lines().map(str::to_owned).collect())
    }

    /// Whether `tip` has the change from `before` to `after`, under whatever commit.
    pub fn has_change(&self, tip: &str, before: &str, after: &str) -> Result<bool> {
        if let Ok(undone) = self.undoing(tip, before, after)? {
            return Ok(!self.changes(tip, &undone)?.is_empty() || self.changes(before, after)?.is_empty());
        }
        // Its lines have changed again, so the files cannot tell. A rebase keeps a commit's date and subject.
        let log = || git(&self.root, &["log", "--no-show-signature", "--format=%at %s"]);
        let own = log().args(["-1", after, "--"]).text()?;
        let rewritten = log().args([tip, &format!("^{after}"), "--"]).text()?;
        Ok(rewritten.lines().any(|commit| commit == own))
    }
}
