//! One worktree: making it, and looking at or snapshotting what is in it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::run::git;
use crate::{Error, Repo, Result};

#[derive(Debug, Clone)]
pub struct Worktree {
    pub path: PathBuf,
    /// Its files are written from a sandbox, so git must run nothing that they hold or name.
    pub guarded: bool,
}

impl Repo {
    /// Makes a worktree at `commit`, on `branch` or detached. What an interrupted call left
    /// there is discarded, so never call this where someone has worked. An existing `branch`
    /// is checked out as it is. No hook is run.
    pub fn add_worktree(&self, worktree: &Worktree, branch: Option<&str>, commit: &str) -> Result<()> {
        let path = worktree.path.as_path();
        if path.exists() {
            self.discard_worktree(path)?;
        }
        if self.register(path, branch, commit).is_err() {
            // Git refuses a path whose folder has gone while its record of it has not.
            self.discard_worktree(path)?;
            self.register(path, branch, commit)?;
        }
        self.share_keys(worktree)?;
        // The slow part runs outside the lock. These are the steps that `git worktree add` takes.
        worktree.git(&["reset", "--quiet", "--hard", "--no-recurse-submodules"]).run()
    }

    /// git-crypt looks for its keys in each worktree's own git folder.
    fn share_keys(&self, worktree: &Worktree) -> Result<()> {
        let folders = [self.common.clone()].into_iter().chain(Worktree::at(&self.root).admin().ok());
        if let Some(keys) = folders.map(|folder| folder.join("git-crypt")).find(|keys| keys.is_dir()) {
            std::os::unix::fs::symlink(keys, worktree.admin()?.join("git-crypt"))?;
        }
        Ok(())
    }

    fn register(&self, path: &Path, branch: Option<&str>, commit: &str) -> Result<()> {
        let _lock = self.lock_worktrees()?;
        let add = git(&self.root, &["worktree", "add", "--quiet", "--no-checkout"]);
        match branch {
            Some(branch) if self.tip(branch)?.is_some() => add.args([path]).args([branch]),
            // Tracking would write to the shared config, whose lock someone else may hold.
            Some(branch) => add.args(["--no-track", "-b", branch]).args([path]).args([commit]),
            None => add.args(["--detach"]).args([path]).args([commit]),
        }
        .run()
    }

    /// Deletes a worktree and whatever is in it.
    pub fn discard_worktree(&self, path: &Path) -> Result<()> {
        if path.exists() {
            fs::remove_dir_all(path)?;
        }
        let _lock = self.lock_worktrees()?;
        // Not `worktree prune`, which would also forget the user's worktrees on unmounted disks.
        git(&self.root, &["worktree", "remove", "--force", "--force"]).args([path]).succeeds().map(drop)
    }
}

impl Worktree {
    pub fn at(path: &Path) -> Self {
        Self { path: path.into(), guarded: false }
    }

    /// Completes a worktree that was checked out detached at `earlier`, on a new `branch` at `commit`.
    pub fn take_up(&self, earlier: &str, branch: &str, commit: &str) -> Result<()> {
        let name = format!("refs/heads/{branch}");
        if earlier != commit {
            self.git(&["reset", "--quiet", "--hard", "--no-recurse-submodules", commit]).run()?;
        }
        self.git(&["update-ref", "-m", "branch: Created", &name, commit, ""]).run()?;
        self.git(&["symbolic-ref", "HEAD", &name]).run()
    }

    pub fn head(&self) -> Result<String> {
        self.git(&["rev-parse", "--verify", "HEAD"]).text()
    }

    /// HEAD; during a merge, the commit being merged in, whose changes are not this worktree's own.
    pub fn merged_head(&self) -> Result<String> {
        self.merging()?.map_or_else(|| self.head(), Ok)
    }

    /// The commit that is being merged in, if one is.
    pub fn merging(&self) -> Result<Option<String>> {
        if !self.is_merging()? {
            return Ok(None);
        }
        self.git(&["rev-parse", "--quiet", "--verify", "MERGE_HEAD"]).optional()
    }

    /// Sees to it that a commit here moves no branch but `own`. If the agent has switched to another, the
    /// work comes along and that branch stays where it is.
    pub fn return_to(&self, own: &str) -> Result<()> {
        let Some(other) = self.branch()?.filter(|branch| branch != own) else { return Ok(()) };
        let name = format!("refs/heads/{own}");
        let head = self.head()?;
        let tip = self.git(&["show-ref", "--verify", "--hash", &name]).optional()?;
        if let Some(tip) = &tip
            && !self.git(&["merge-base", "--is-ancestor", tip, &head]).succeeds()?
        {
            return Err(Error::OnAnotherBranch { own: own.into(), other });
        }
        self.git(&["update-ref", "-m", "coppice: return", &name, &head, &tip.unwrap_or_default()]).run()?;
        self.git(&["symbolic-ref", "HEAD", &name]).run()
    }

    /// The commits that were made here, as opposed to merged in, the newest first.
    pub fn own_commits(&self) -> Result<Vec<String>> {
        let is_own = |how: &str| how.starts_with("commit") || how.contains("(pick)");
        // Reading the file saves a process for each task. A repository that uses reftable has none.
        if let Ok(log) = fs::read(self.admin()?.join("logs/HEAD")) {
            let log = String::from_utf8_lossy(&log);
            let own =
                log.lines().rev().filter_map(|line| line.split_once('\t')).filter(|(_, how)| is_own(how));
            return Ok(own.filter_map(|(about, _)| about.split(' ').nth(1)).map(str::to_owned).collect());
        }
        let log = self
            .git(&["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"])
            .text()?;
        let entries = log.lines().filter_map(|line| line.split_once(' '));
        Ok(entries.filter(|(_, how)| is_own(how)).map(|(id, _)| id.to_owned()).collect())
    }

    /// Paths that differ from `commit`, committed or not.
    pub fn changed_since(&self, commit: &str) -> Result<Vec<String>> {
        Ok([self.committed_since(commit)?, self.uncommitted()?].concat())
    }

    pub fn committed_since(&self, commit: &str) -> Result<Vec<String>> {
        self.git(&["diff-tree", "-r", "-z", "--name-only", commit, "HEAD"]).fields()
    }

    pub fn branch(&self) -> Result<Option<String>> {
        let name = self.git(&["symbolic-ref", "--quiet", "HEAD"]).optional()?;
        Ok(name.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned())))
    }

    /// The folder where git keeps this worktree's HEAD and index.
    pub(crate) fn admin(&self) -> Result<PathBuf> {
        // Without its `.git`, git would walk up and might act on some other repository.
        if !self.path.join(".git").exists() {
            return Err(Error::Missing(self.path.clone()));
        }
        if self.path.join(".git/HEAD").is_file() {
            return Ok(self.path.join(".git").canonicalize()?);
        }
        let link = fs::read_to_string(self.path.join(".git")).unwrap_or_default();
        let linked =
            link.strip_prefix("gitdir: ").map(|folder| self.path.join(folder.trim_end_matches(['\r', '\n'])));
        if let Some(folder) = linked.filter(|folder| folder.is_dir()) {
            return Ok(folder);
        }
        self.git(&["rev-parse", "--absolute-git-dir"]).text().map(PathBuf::from)
    }

    /// The git folder that all worktrees share.
    pub(crate) fn common(&self) -> Result<PathBuf> {
        let admin = self.admin()?;
        let relative = fs::read_to_string(admin.join("commondir")).unwrap_or_default();
        Ok(admin.join(relative.trim()).canonicalize()?)
    }

    /// The locks that are now on its index, its HEAD and its branch.
    pub fn lock_files(&self, branch: &str) -> Result<Vec<PathBuf>> {
        let admin = self.admin()?;
        let on_branch = self.common()?.join(format!("refs/heads/{branch}.lock"));
        let mut locks = vec![admin.join("index.lock"), admin.join("HEAD.lock"), on_branch];
        locks.retain(|lock| lock.exists());
        Ok(locks)
    }

    /// Where Coppice keeps what it knows of this worktree. It moves and goes with the worktree.
    pub(crate) fn notes(&self) -> Result<PathBuf> {
        Ok(self.admin()?.join("coppice"))
    }

    /// Each path that has changes, after git's two letters for its state.
    pub(crate) fn status(&self, options: &[&str]) -> Result<Vec<(String, String)>> {
        let asked = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=dirty",
        ];
        let lines = self.git(&asked).args(options).fields()?;
        Ok(lines.iter().filter_map(|line| Some((line.get(..2)?.into(), line.get(3..)?.into()))).collect())
    }

    /// What is here and not tracked, with an ignored folder as one path; and the tracked files that differ from the index.
    pub fn untracked_and_edited(&self) -> Result<(Vec<String>, Vec<String>)> {
        let (untracked, edited): (Vec<_>, Vec<_>) = self
            .status(&["--ignored=matching"])?
            .into_iter()
            .filter(|(state, _)| !state.ends_with(' '))
            .partition(|(state, _)| state == "??" || state == "!!");
        let paths = |listed: Vec<(String, String)>| {
            listed.into_iter().map(|(_, path)| path.trim_end_matches('/').to_owned()).collect()
        };
        Ok((paths(untracked), paths(edited)))
    }

    /// The tracked files that match any of these patterns, in which `*` stays within a folder and `**` does not.
    pub fn tracked_matching(&self, patterns: &[String]) -> Result<Vec<String>> {
        let specs = patterns
            .iter()
            .map(|pattern| pattern.trim_end_matches('/'))
            .flat_map(|pattern| [format!(":(glob){pattern}"), format!(":(glob){pattern}/**")]);
        self.git(&["ls-files", "-z", "--"]).args(specs).fields()
    }

    /// Paths with staged, unstaged or untracked work.
    pub fn uncommitted(&self) -> Result<Vec<String>> {
        let provided = self.provided()?;
        let is_work = |(state, path): &(String, String)| match state.as_str() {
            "??" => !provided.covers(self, path),
            _ => !state.starts_with(' ') || !provided.explains(self, path),
        };
        Ok(self.status(&[])?.into_iter().filter(is_work).map(|(_, path)| path).collect())
    }

    /// Runs `work` with a copy of the index.
    pub(crate) fn with_spare_index<T>(&self, work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let admin = self.admin()?;
        let scratch = tempfile::Builder::new().prefix("coppice-").tempdir_in(&admin)?;
        let index = scratch.path().join("index");
        crate::files::copy_with_time(&admin.join("index"), &index)?;
        work(&index)
    }

    /// The tree of all the work here. The worktree and its index are untouched.
    pub fn snapshot_tree(&self) -> Result<String> {
        self.with_spare_index(|index| {
            self.stage_work(Some(index))?;
            self.git(&["write-tree"]).index(Some(index)).text()
        })
    }

    /// [`Self::snapshot_tree`] as a commit on no branch, whose parent is HEAD.
    pub fn snapshot(&self) -> Result<String> {
        let tree = self.snapshot_tree()?;
        let commit = ["commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "Snapshot of a worktree", &tree];
        self.git(&commit).with_identity()?.text()
    }

    /// Makes a fresh worktree's files those of `snapshot`, as staged changes.
    pub fn lay_out(&self, snapshot: &str) -> Result<()> {
        self.git(&["read-tree", "-u", "--reset", snapshot]).run()
    }

    pub fn unstage(&self) -> Result<()> {
        self.git(&["reset", "--quiet"]).run()
    }
}
