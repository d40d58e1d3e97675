//! Begins a merge in a task's worktree, and tells whether its conflicts have been resolved.

use std::fs;

use crate::run::fields;
use crate::{Error, Result, Worktree};

/// The files in which a merge conflicts.
#[derive(Debug, Default, PartialEq)]
pub struct Conflicts {
    pub marked: Vec<String>,
    /// Git writes no markers in a binary file, one marked `-merge`, or one that a side deleted.
    pub unmarked: Vec<String>,
}

fn markers(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_marker = |line: &&[u8]| line.starts_with(b"<<<<<<<") || line.starts_with(b">>>>>>>");
    bytes.split(|byte| *byte == b'\n').filter(is_marker).map(<[u8]>::trim_ascii_end)
}

impl Worktree {
    /// Merges `commit` into a clean worktree, and leaves any conflicts in its files for someone to resolve.
    pub fn begin_merge(&self, commit: &str) -> Result<Conflicts> {
        if self.guarded && !self.nested_repositories()?.is_empty() {
            return Err(Error::Unsafe("it holds another repository".into()));
        }
        self.make_way_for(commit)?;
        let mut conflicts = Conflicts::default();
        for path in self.merge(commit, &["--no-ff", "--no-commit"])? {
            if self.has_new_markers(&path)? {
                conflicts.marked.push(path);
            } else {
                conflicts.unmarked.push(path);
            }
        }
        Ok(conflicts)
    }

    /// Moves a branch that has no commits of its own to `commit`. False if it has some, or its edits are in the way.
    pub fn fast_forward(&self, commit: &str) -> Result<bool> {
        let merge = [
            "merge",
            "--quiet",
            "--ff-only",
            "--no-autostash",
            "--no-overwrite-ignore",
            "--no-verify-signatures",
            commit,
        ];
        self.git(&merge).succeeds()
    }

    /// Returns the paths that conflict.
    pub(crate) fn merge(&self, commit: &str, how: &[&str]) -> Result<Vec<String>> {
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

    pub(crate) fn is_merging(&self) -> Result<bool> {
        Ok(self.admin()?.join("MERGE_HEAD").exists())
    }

    pub(crate) fn check_resolved(&self) -> Result<()> {
        let unmerged = self.unmerged()?;
        let mut suspects = unmerged.clone();
        // Staging a file hides that it conflicted, markers and all.
        if self.is_merging()? {
            let merge =
                ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", "HEAD", "MERGE_HEAD"];
            let listed = fields(&self.git(&merge).output()?.stdout);
            suspects.extend(
                listed.into_iter().skip(1).filter(|path| !path.is_empty() && !unmerged.contains(path)),
            );
        }
        let mut unresolved = Vec::new();
        for path in suspects {
            if self.has_new_markers(&path)? {
                unresolved.push(path);
            }
        }
        if !unresolved.is_empty() {
            return Err(Error::Unresolved(unresolved));
        }
        let undecided = self.undecided(&unmerged)?;
        if undecided.is_empty() { Ok(()) } else { Err(Error::Undecided(undecided)) }
    }

    /// Those of the `unmerged` files that git left without markers, and that nobody has touched since.
    fn undecided(&self, unmerged: &[String]) -> Result<Vec<String>> {
        if unmerged.is_empty() {
            return Ok(Vec::new());
        }
        let modified =
            |path: std::path::PathBuf| path.symlink_metadata().and_then(|found| found.modified()).ok();
        let Some(begun) = modified(self.admin()?.join("MERGE_HEAD")) else { return Ok(Vec::new()) };
        let mut undecided = Vec::new();
        for path in unmerged {
            let is_untouched = modified(self.path.join(path)).is_some_and(|time| time <= begun);
            if is_untouched && self.holds_one_side(path)? {
                undecided.push(path.clone());
            }
        }
        Ok(undecided)
    }

    fn holds_one_side(&self, path: &str) -> Result<bool> {
        let now = self.git(&["hash-object", "--", path]).optional()?;
        for stage in [2, 3] {
            if self.git(&["rev-parse", "--verify", "--quiet", &format!(":{stage}:{path}")]).optional()? == now
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A test's fixture may rightly hold markers, so those that either side had do not count.
    fn has_new_markers(&self, path: &str) -> Result<bool> {
        let file = self.path.join(path);
        if !file.symlink_metadata().is_ok_and(|found| found.is_file()) {
            return Ok(false);
        }
        let bytes = fs::read(file)?;
        let mut found: Vec<_> = markers(&bytes).collect();
        for side in ["HEAD", "MERGE_HEAD"] {
            if found.is_empty() {
                break;
            }
            let theirs = self.git(&["cat-file", "blob", &format!("{side}:{path}")]).output()?.stdout;
            for marker in markers(&theirs) {
                if let Some(at) = found.iter().position(|line| *line == marker) {
                    found.remove(at);
                }
            }
        }
        Ok(!found.is_empty())
    }

    fn unmerged(&self) -> Result<Vec<String>> {
        let entries = self.git(&["ls-files", "--unmerged", "-z"]).fields()?;
        let mut paths: Vec<_> =
            entries.iter().filter_map(|line| Some(line.split_once('\t')?.1.to_owned())).collect();
        paths.dedup();
        Ok(paths)
    }
}
