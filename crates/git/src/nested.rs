//! Repositories inside a worktree. A commit holds a link to each, and none of its files.
//!
//! Git is never run inside one that a sandbox could have written.

use crate::{Change, ChangeKind, Error, Result, Worktree};

impl Worktree {
    /// The paths that the index has as links.
    pub(crate) fn nested_repositories(&self) -> Result<Vec<String>> {
        let entries = self.git(&["ls-files", "--stage", "-z"]).fields()?;
        Ok(entries
            .iter()
            .filter_map(|entry| Some(entry.strip_prefix("160000 ")?.split_once('\t')?.1.to_owned()))
            .collect())
    }

    /// The name and path of each submodule that HEAD declares.
    pub(crate) fn submodules(&self) -> Result<Vec<(String, String)>> {
        if !self.path.join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        let asked = ["config", "--blob", "HEAD:.gitmodules", "--get-regexp", "-z", r"^submodule\..*\.path$"];
        let listed = self.git(&asked).optional()?.unwrap_or_default();
        let entry = |entry: &str| {
            let (key, path) = entry.split_once('\n')?;
            Some((key.strip_prefix("submodule.")?.strip_suffix(".path")?.to_owned(), path.to_owned()))
        };
        Ok(listed.split_terminator('\0').filter_map(entry).collect())
    }

    /// Refuses `changes` that link to a commit which nobody else could check out.
    pub fn check_links(&self, changes: &[Change]) -> Result<()> {
        let is_link = |change: &&Change| change.new_blob.is_none() && change.kind != ChangeKind::Deleted;
        for Change { path, .. } in changes.iter().filter(is_link) {
            let inner = Worktree::at(&self.path.join(path));
            if !inner.path.join(".git").exists() {
                continue;
            }
            if !self.submodules()?.iter().any(|(_, declared)| declared == path) {
                // While the index has the link, git would skip the files even once `.git` is gone.
                self.git(&["update-index", "--force-remove", "--", path]).run()?;
                return Err(Error::Embedded(path.clone()));
            } else if !self.guarded && inner.has_unpushed_commits()? {
                return Err(Error::Unpushed(path.clone()));
            }
        }
        Ok(())
    }

    /// A commit that was fetched by its id is on no remote branch either, so only those made here count.
    fn has_unpushed_commits(&self) -> Result<bool> {
        let local = self.git(&["rev-list", "HEAD", "--not", "--remotes", "--"]).text()?;
        Ok(self.own_commits()?.iter().any(|commit| local.contains(commit)))
    }

    /// The submodules that hold work which no commit of this worktree can.
    pub fn edited_submodules(&self) -> Result<Vec<String>> {
        let mut edited = Vec::new();
        for (_, path) in self.submodules()? {
            let folder = self.path.join(&path);
            let is_edited = if self.guarded || !folder.join(".git").exists() {
                // It began empty.
                folder.read_dir().is_ok_and(|mut entries| entries.next().is_some())
            } else {
                let status = self.git(&["status", "--porcelain", "--untracked-files=normal", "--", &path]);
                !status.env("GIT_LITERAL_PATHSPECS", "1").text()?.is_empty()
            };
            edited.extend(is_edited.then_some(path));
        }
        Ok(edited)
    }
}
