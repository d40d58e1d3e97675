//! A repository: finding it, and its branches and refs.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use crate::run::{Error, Result, git};

#[derive(Debug, Clone, PartialEq)]
pub struct Repo {
    /// The main checkout.
    pub root: PathBuf,
    /// The `.git` folder that all worktrees share.
    pub common: PathBuf,
}

impl Repo {
    /// The repository that `folder` is in, from a subfolder or a linked worktree too.
    pub fn discover(folder: &Path) -> Result<Self> {
        let asked =
            ["rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir", "--show-toplevel"];
        let found = match git(folder, &asked).env("LC_ALL", "C").text() {
            Err(Error::Failed { output, .. }) if output.contains("not a git repository") => {
                return Err(Error::NotARepository(folder.into()));
            }
            Err(Error::Failed { output, .. }) if output.contains("must be run in a work tree") => {
                return Err(Error::Bare(folder.into()));
            }
            found => found?,
        };
        let [common, own, top] = found
            .lines()
            .map(PathBuf::from)
            .collect::<Vec<_>>()
            .try_into()
            .map_err(|_| Error::NotARepository(folder.into()))?;
        let main = common.parent().filter(|_| own != common && common.ends_with(".git")).map(Path::to_owned);
        Ok(Self { root: main.unwrap_or(top).canonicalize()?, common: common.canonicalize()? })
    }

    /// Makes a repository on `main` whose first commit holds everything in `folder`.
    pub fn create(folder: &Path, message: &str) -> Result<Self> {
        git(folder, &["init", "--quiet", "--initial-branch=main"]).run()?;
        crate::Worktree::at(folder).commit_all(message)?;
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

    /// Where its linked worktrees are, by its own records.
    pub fn linked_worktrees(&self) -> Vec<PathBuf> {
        let place = |admin: PathBuf| {
            admin
                .join(std::fs::read_to_string(admin.join("gitdir")).ok()?.trim())
                .parent()?
                .canonicalize()
                .ok()
        };
        self.common
            .join("worktrees")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| place(entry.path()))
            .collect()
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
