//! Merges that are only tried, and commits that are on no branch. No checkout is touched.

use crate::objects::Objects;
use crate::run::{fields, git};
use crate::{Conflict, Repo, Result, Worktree};

impl Repo {
    /// The files on which merging two commits would conflict.
    pub fn conflicts(&self, left: &str, right: &str) -> Result<Vec<Conflict>> {
        // libgit2 knows no attributes or merge drivers, so a file that both sides changed is put to git.
        match Objects::of(self).and_then(|objects| objects.are_apart(left, right)) {
            Ok(true) => Ok(Vec::new()),
            _ => Ok(Worktree::at(&self.root).merge_commits(left, right)?.conflicts),
        }
    }

    /// The tree that merging two commits gives, with markers in the files that conflict, and their paths.
    pub fn merged_tree(&self, left: &str, right: &str) -> Result<(String, Vec<String>)> {
        let mut merge = git(
            &self.root,
            &["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", left, right],
        );
        let output = merge.output()?;
        let mut listed = fields(&output.stdout).into_iter();
        match listed.next().filter(|_| matches!(output.status.code(), Some(0 | 1))) {
            Some(tree) => Ok((tree, listed.filter(|path| !path.is_empty()).collect())),
            None => Err(merge.failure(&output)),
        }
    }

    /// Whether `tip` already has all that `commit` changes, however it got there.
    pub fn absorbs(&self, tip: &str, commit: &str) -> Result<bool> {
        // A conflict in a binary file, or with a deletion, also leaves the tree as it was.
        let (tree, conflicts) = self.merged_tree(tip, commit)?;
        Ok(conflicts.is_empty()
            && tree == git(&self.root, &["rev-parse", &format!("{tip}^{{tree}}")]).text()?)
    }

    /// A commit on top of `tip` that undoes what came between `before` and `after`, or else the paths on
    /// which that conflicts. It goes by the files alone, since `tip` may have another history by now.
    pub fn undoing(
        &self,
        tip: &str,
        before: &str,
        after: &str,
    ) -> Result<std::result::Result<String, Vec<String>>> {
        let base = self.loose_commit(after, &[])?;
        let ours = self.loose_commit(tip, &[&base])?;
        let theirs = self.loose_commit(before, &[&base])?;
        let (tree, conflicts) = self.merged_tree(&ours, &theirs)?;
        if conflicts.is_empty() { self.loose_commit(&tree, &[tip]).map(Ok) } else { Ok(Err(conflicts)) }
    }

    /// A commit on no branch, with the files of a commit or a tree.
    fn loose_commit(&self, files: &str, parents: &[&str]) -> Result<String> {
        self.trial_commit(files, parents, "Combine")
    }

    /// A merge of two commits that is on no branch, or else the paths on which they conflict.
    pub fn combine(&self, left: &str, right: &str) -> Result<std::result::Result<String, Vec<String>>> {
        let (tree, conflicts) = self.merged_tree(left, right)?;
        if !conflicts.is_empty() {
            return Ok(Err(conflicts));
        }
        self.loose_commit(&tree, &[left, right]).map(Ok)
    }

    /// The paths in `commit` that match any of the patterns. `*` crosses folders unless the pattern has `**`.
    pub fn matching(&self, commit: &str, patterns: &[String]) -> Result<Vec<String>> {
        let nothing = git(&self.root, &["hash-object", "-t", "tree", "--stdin"]).text()?;
        let spec = |pattern: &String| {
            if pattern.contains("**") { format!(":(glob){pattern}") } else { pattern.clone() }
        };
        git(&self.root, &["diff-tree", "-r", "-z", "--name-only", &nothing, commit, "--"])
            .args(patterns.iter().map(spec))
            .fields()
    }

    /// The branch's own line of commits, the newest first.
    pub fn first_parents(&self, tip: &str, most: usize) -> Result<Vec<String>> {
        let line =
            git(&self.root, &["rev-list", "--first-parent", &format!("--max-count={most}"), tip]).text()?;
        Ok(line.lines().map(str::to_owned).collect())
    }

    /// Those of `commits`, the newest first, that came between `from` and `to`: as they are, cherry-picked
    /// or squashed.
    pub fn found_between(&self, from: &str, to: &str, commits: &[String]) -> Result<Vec<String>> {
        let Some(newest) = commits.first() else { return Ok(Vec::new()) };
        let before = format!("^{from}");
        let history = git(&self.root, &["rev-list", to, &before]).text()?;
        let copies =
            git(&self.root, &["rev-list", "--cherry-mark", &format!("{to}...{newest}"), &before]).text()?;
        let is_there = |commit: &&String| history.contains(*commit) || copies.contains(&format!("={commit}"));
        let found: Vec<_> = commits.iter().filter(is_there).cloned().collect();
        let has_all = |tip| self.absorbs(tip, newest).unwrap_or(false);
        let is_squashed = found.is_empty() && has_all(to) && !has_all(from);
        Ok(if is_squashed { commits.to_vec() } else { found })
    }
}
