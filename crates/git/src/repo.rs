//! A repository: finding it, and its branches and refs.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use crate::run::git;
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq)]
pub struct Repo {
    /// The main checkout. A bare repository has none, so there it is one of its worktrees, or else `common`.
    pub root: PathBuf,
    /// The `.git` folder that all worktrees share.
    pub common: PathBuf,
}

impl Repo {
    /// The repository that `folder` is in, from a subfolder or a linked worktree too. The root of a bare one
    /// is `common`.
    pub fn discover(folder: &Path) -> Result<Self> {
        let asked = ["rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir"];
        let found = match git(folder, &asked).env("LC_ALL", "C").text() {
            Err(Error::Failed { output, .. }) if output.contains("not a git repository") => {
                return Err(Error::NotARepository(folder.into()));
            }
            found => found?,
        };
        let (common, own) = found.split_once('\n').ok_or_else(|| Error::NotARepository(folder.into()))?;
        let is_linked = own != common;
        let common = Path::new(common).canonicalize()?;
        let top = Self::top_of(folder)?;
        if let Some(top) = top.clone().filter(|_| !is_linked) {
            return Ok(Self { root: top, common });
        }
        let is_bare =
            git(&common, &["rev-parse", "--is-bare-repository"]).env("GIT_DIR", &common).text()? == "true";
        let main = common.parent().filter(|_| common.ends_with(".git")).map(Path::to_owned);
        let root = main.or(top).filter(|_| !is_bare).unwrap_or_else(|| common.clone());
        let repo = Self { root, common };
        if repo.root == repo.common && repo.linked_worktrees().is_empty() {
            return Err(Error::Bare(folder.into()));
        }
        Ok(repo)
    }

    /// Makes a repository on `main` whose first commit holds everything in `folder`.
    pub fn create(folder: &Path, message: &str) -> Result<Self> {
        git(folder, &["init", "--quiet", "--initial-branch=main"]).run()?;
        git(folder, &["add", "--all"]).run()?;
        crate::Worktree::at(folder).commit_without_hooks(message)?;
        Self::discover(folder)
    }

    pub fn branches(&self) -> Result<Vec<String>> {
        let names =
            git(&self.root, &["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]).text()?;
        Ok(names.lines().map(str::to_owned).collect())
    }

    /// The full names of the refs below `folder`.
    pub fn refs(&self, folder: &str) -> Result<Vec<String>> {
        Ok(git(&self.root, &["for-each-ref", "--format=%(refname)", folder])
            .text()?
            .lines()
            .map(str::to_owned)
            .collect())
    }

    /// Points worktrees at where the repository is now.
    pub fn repair_worktrees(&self, paths: &[PathBuf]) -> Result<()> {
        let _lock = self.lock_worktrees()?;
        git(&self.root, &["worktree", "repair"]).args(paths).succeeds().map(drop)
    }

    pub fn tip(&self, branch: &str) -> Result<Option<String>> {
        self.resolve(&format!("refs/heads/{branch}"))
    }

    /// The tips of these branches, and of those that have one of their names as a folder.
    pub fn tips(&self, branches: &[&str]) -> Result<HashMap<String, String>> {
        let listed = git(&self.root, &["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)"])
            .args(branches.iter().map(|branch| format!("refs/heads/{branch}")))
            .text()?;
        let pairs = listed.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs.map(|(branch, tip)| (branch.into(), tip.into())).collect())
    }

    /// The commit that a full ref name points to.
    pub fn resolve(&self, name: &str) -> Result<Option<String>> {
        git(&self.root, &["show-ref", "--verify", "--hash", name]).optional()
    }

    /// The branch checked out in `folder`; with a detached HEAD, the repository's default branch.
    /// `None` if no branch has a commit.
    pub fn natural_target(&self, folder: &Path) -> Result<Option<String>> {
        let branches = self.branches()?;
        let remote = git(&self.root, &["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]).optional()?;
        let candidates = [
            crate::Worktree::at(folder).branch()?,
            remote.and_then(|name| Some(name.strip_prefix("refs/remotes/origin/")?.to_owned())),
            Some("main".into()),
            Some("master".into()),
        ];
        let natural = candidates.into_iter().flatten().find(|name| branches.contains(name));
        Ok(natural.or(branches.into_iter().next()))
    }

    /// Points a ref at an object, which also keeps it from garbage collection.
    pub fn pin(&self, name: &str, object: &str) -> Result<()> {
        git(&self.root, &["update-ref", name, object]).run()
    }

    pub fn contains(&self, descendant: &str, commit: &str) -> Result<bool> {
        git(&self.root, &["merge-base", "--is-ancestor", commit, descendant]).succeeds()
    }

    /// Concurrent `git worktree` commands read each other's half-written files, and fail.
    pub(crate) fn lock_worktrees(&self) -> Result<WorktreesLock> {
        let missing = |_| Error::Missing(self.common.clone());
        let file = File::open(&self.common).map_err(missing)?;
        file.lock()?;
        Ok(WorktreesLock(file))
    }
}

pub(crate) struct WorktreesLock(File);

impl Drop for WorktreesLock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
