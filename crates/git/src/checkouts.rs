//! The places where a repository is checked out, and how a branch stands to its upstream.

use std::path::{Path, PathBuf};

use crate::run::git;
use crate::{Repo, Result, Worktree};

#[derive(Debug, PartialEq)]
pub struct Behind {
    pub upstream: String,
    pub commits: u32,
}

impl Repo {
    /// The top of the checkout that `folder` is in, if it is in one.
    pub fn top_of(folder: &Path) -> Result<Option<PathBuf>> {
        let top = git(folder, &["rev-parse", "--show-toplevel"]).optional()?;
        Ok(top.map(|top| Path::new(&top).canonicalize()).transpose()?)
    }

    pub(crate) fn linked_admins(&self) -> impl Iterator<Item = PathBuf> {
        self.common.join("worktrees").read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
    }

    /// Where its linked worktrees are, by its own records. Those on the default branch come first.
    pub fn linked_worktrees(&self) -> Vec<PathBuf> {
        let head = |folder: &Path| std::fs::read(folder.join("HEAD")).ok();
        let usual = head(&self.common);
        let mut admins: Vec<_> = self.linked_admins().collect();
        admins.sort_by_cached_key(|admin| (head(admin) != usual, admin.clone()));
        let place = |admin: PathBuf| {
            let link = std::fs::read_to_string(admin.join("gitdir")).ok()?;
            admin.join(link.trim()).parent()?.canonicalize().ok()
        };
        admins.into_iter().filter_map(place).collect()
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

    /// What the branch lacks of its upstream, as of the last fetch.
    pub fn behind(&self, branch: &str) -> Result<Option<Behind>> {
        let name = format!("refs/heads/{branch}");
        let upstream = git(&self.root, &["for-each-ref", "--format=%(upstream:short)", &name]).text()?;
        if upstream.is_empty() {
            return Ok(None);
        }
        let count =
            git(&self.root, &["rev-list", "--count", &upstream, &format!("^{name}"), "--"]).optional()?;
        let commits = count.and_then(|count| count.parse().ok()).filter(|commits| *commits > 0);
        Ok(commits.map(|commits| Behind { upstream, commits }))
    }

    /// The names in a folder of `commit`, or `None` if it has no such folder.
    pub fn names_in(&self, commit: &str, folder: &str) -> Result<Option<Vec<String>>> {
        let listed =
            git(&self.root, &["ls-tree", "-z", "--name-only", &format!("{commit}:{folder}")]).output()?;
        Ok(listed.status.success().then(|| crate::run::fields(&listed.stdout)))
    }
}
