//! Makes a commit that has some files of one commit and some of another. No worktree is touched.

use std::collections::HashMap;

use crate::run::git;
use crate::{Repo, Result};

/// What a path is to hold.
pub enum Take {
    /// Whatever the other commit has there, which may be nothing.
    Other,
    Text(String),
}

impl Repo {
    /// A trial commit on top of `commit`, with these paths changed.
    pub fn mix(&self, commit: &str, other: &str, paths: &[(String, Take)]) -> Result<String> {
        let mut fields = git(&self.root, &["diff-tree", "-r", "-z", "--no-renames", "--raw", commit, other])
            .fields()?
            .into_iter();
        let mut differing = HashMap::new();
        while let (Some(raw), Some(path)) = (fields.next(), fields.next()) {
            differing.insert(path, raw);
        }
        let mut entries = String::new();
        for (path, take) in paths {
            let words: Vec<_> = differing.get(path).map(|raw| raw.split(' ').collect()).unwrap_or_default();
            let [_, mode, _, id, _] = words[..] else { continue };
            entries += &match take {
                // A mode of 0 removes the path.
                Take::Other => format!("{mode} {id}\t{path}\0"),
                Take::Text(text) => {
                    let blob = git(&self.root, &["hash-object", "-w", "--stdin", "--no-filters"])
                        .input(text.clone())?
                        .text()?;
                    format!("100644 {blob}\t{path}\0")
                }
            };
        }
        let folder = tempfile::tempdir()?;
        let index = folder.path().join("index");
        git(&self.root, &["read-tree", commit]).index(Some(&index)).run()?;
        git(&self.root, &["update-index", "-z", "--index-info"]).index(Some(&index)).input(entries)?.run()?;
        let tree = git(&self.root, &["write-tree"]).index(Some(&index)).text()?;
        self.trial_commit(&tree, &[commit], "Tests from one commit, and code from another")
    }
}
