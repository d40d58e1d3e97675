//! Takes what is not a task's work out of the commits that its agent made, so that no way of landing
//! brings it along.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::files::destination;
use crate::provided::Provided;
use crate::{Change, ChangeKind, Result, Worktree};

impl Worktree {
    /// `changes` are those from `base` to HEAD. A new link is left out too if it leads into one of
    /// `local`, or stands in for one of their folders, since it would work on this machine only.
    /// If HEAD was replaced, returns the new paths that were left out.
    pub fn keep_only_work(
        &self,
        base: &str,
        changes: &[Change],
        local: &[PathBuf],
    ) -> Result<Option<Vec<String>>> {
        self.settle_provided()?;
        let mut provided = self.provided()?;
        let added = changes
            .iter()
            .filter(|change| !matches!(change.kind, ChangeKind::Modified | ChangeKind::Deleted));
        let added: Vec<_> = added.map(|change| change.path.clone()).collect();
        let links: Vec<_> = added.iter().filter(|path| self.is_local_link(path, local)).cloned().collect();
        if !links.is_empty() {
            provided.private.extend(links);
            self.save_provided(&provided)?;
        }
        if provided.is_empty() {
            return Ok(None);
        }
        let log =
            ["log", "-z", "--format=", "--name-only", "--no-renames", "--no-show-signature", "-c", "HEAD"];
        let touched = self.git(&log).args([&format!("^{base}"), "--"]).fields()?;
        let is_suspect = touched.iter().any(|path| provided.covers(self, path) || provided.has_edited(path));
        if !is_suspect || !self.rewrite(base, &provided)? {
            return Ok(None);
        }
        Ok(Some(added.into_iter().filter(|path| provided.covers(self, path)).collect()))
    }

    fn is_local_link(&self, path: &str, local: &[PathBuf]) -> bool {
        let link = self.path.join(path);
        let Ok(target) = fs::read_link(&link) else { return false };
        let leads_to = destination(&link, &target);
        if target.is_relative() && leads_to.starts_with(&self.path) {
            return false;
        }
        let real = leads_to.canonicalize().unwrap_or_else(|_| leads_to.clone());
        local.iter().any(|folder| {
            let replaces_a_folder = folder.join(path).symlink_metadata().is_ok_and(|found| found.is_dir());
            real.starts_with(folder) || leads_to.starts_with(folder) || replaces_a_folder
        })
    }

    /// Each commit keeps its message and its author. The files in the worktree are left as they are.
    fn rewrite(&self, base: &str, provided: &Provided) -> Result<bool> {
        let head = self.head()?;
        let listed = self
            .git(&["rev-list", "--reverse", "--topo-order", "--parents", &head, &format!("^{base}")])
            .text()?;
        let mut replaced = HashMap::<&str, String>::new();
        for line in listed.lines() {
            let (commit, parents) = line.split_once(' ').unwrap_or((line, ""));
            let parents: Vec<_> = parents.split_whitespace().collect();
            let left_at = self.git(&["merge-base", commit, base]).optional()?.unwrap_or_else(|| base.into());
            let (tree, was_changed) = self.with_spare_index(|index: &Path| {
                self.git(&["read-tree", commit]).index(Some(index)).run()?;
                let was_changed = provided.take_out(self, Some(index), &left_at)?;
                Ok((self.git(&["write-tree"]).index(Some(index)).text()?, was_changed))
            })?;
            if was_changed || parents.iter().any(|parent| replaced.contains_key(parent)) {
                let parents =
                    parents.iter().map(|parent| replaced.get(parent).map_or(*parent, String::as_str));
                let copy = self.copy_commit(commit, &tree, &parents.collect::<Vec<_>>())?;
                replaced.insert(commit, copy);
            }
        }
        let Some(new) = replaced.get(head.as_str()) else { return Ok(false) };
        self.git(&["update-ref", "-m", "commit: without provided files", "HEAD", new, &head]).run()?;
        self.unstage().map(|()| true)
    }

    fn copy_commit(&self, commit: &str, tree: &str, parents: &[&str]) -> Result<String> {
        let show =
            ["log", "-1", "-z", "--no-show-signature", "--format=%an%x00%ae%x00%aI%x00%B", commit, "--"];
        let mut fields = self.git(&show).fields()?.into_iter();
        let mut copy = self.git(&["commit-tree", tree]).with_identity()?;
        for (name, value) in
            ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"].iter().zip(&mut fields)
        {
            copy = copy.env(name, value);
        }
        if self.git(&["config", "--bool", "commit.gpgSign"]).optional()?.as_deref() == Some("true") {
            copy = copy.args(["--gpg-sign"]);
        }
        let parents = parents.iter().flat_map(|parent| ["-p", parent]);
        copy.args(parents).input(fields.next().unwrap_or_default())?.text()
    }
}
