//! One worktree: making it, and committing or snapshotting what is in it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Repo;
use crate::run::{Error, Result, git};

#[derive(Debug, Clone)]
pub struct Worktree {
    pub path: PathBuf,
    /// Its files are written from a sandbox, so git must run nothing that they hold or name.
    pub guarded: bool,
}

impl Repo {
    /// Makes a worktree at `commit`, on `branch` or detached. What an interrupted call left
    /// there is discarded, so never call this where someone has worked. An existing `branch`
    /// is checked out as it is.
    pub fn add_worktree(&self, worktree: &Worktree, branch: Option<&str>, commit: &str) -> Result<()> {
        self.check_out(worktree, branch, commit)?;
        worktree.announce(commit)
    }

    /// As [`Self::add_worktree`], but for its hook.
    pub fn check_out(&self, worktree: &Worktree, branch: Option<&str>, commit: &str) -> Result<()> {
        let path = worktree.path.as_path();
        if path.exists() {
            self.discard_worktree(path)?;
        }
        if self.register(path, branch, commit).is_err() {
            // Git refuses a path whose folder has gone while its record of it has not.
            self.discard_worktree(path)?;
            self.register(path, branch, commit)?;
        }
        // The slow part runs outside the lock. These are the steps that `git worktree add` takes.
        worktree.git(&["reset", "--quiet", "--hard", "--no-recurse-submodules"]).run()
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

    /// Runs the hook that `git worktree add` would.
    fn announce(&self, commit: &str) -> Result<()> {
        self.git(&[
            "hook",
            "run",
            "--ignore-missing",
            "post-checkout",
            "--",
            &"0".repeat(commit.len()),
            commit,
            "1",
        ])
        .run()
    }

    /// Completes a worktree that was checked out detached at `earlier`, on a new `branch` at `commit`.
    pub fn take_up(&self, earlier: &str, branch: &str, commit: &str) -> Result<()> {
        let name = format!("refs/heads/{branch}");
        if earlier != commit {
            self.git(&["reset", "--quiet", "--hard", "--no-recurse-submodules", commit]).run()?;
        }
        self.git(&["update-ref", "-m", "branch: Created", &name, commit, ""]).run()?;
        self.git(&["symbolic-ref", "HEAD", &name]).run()?;
        self.announce(commit)
    }

    pub fn head(&self) -> Result<String> {
        self.git(&["rev-parse", "--verify", "HEAD"]).text()
    }

    /// HEAD; during a merge, the commit being merged in, whose changes are not this worktree's own.
    pub fn merged_head(&self) -> Result<String> {
        let merging = self.git(&["rev-parse", "--quiet", "--verify", "MERGE_HEAD"]).optional()?;
        merging.map_or_else(|| self.head(), Ok)
    }

    /// The commits that were made here, as opposed to merged in, the newest first.
    pub fn own_commits(&self) -> Result<Vec<String>> {
        let log = self
            .git(&["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"])
            .text()?;
        let entries = log.lines().filter_map(|line| line.split_once(' '));
        Ok(entries
            .filter(|(_, how)| how.starts_with("commit") || how.contains("(pick)"))
            .map(|(id, _)| id.to_owned())
            .collect())
    }

    /// Commits any changes to `paths` alone. Returns HEAD.
    pub fn commit_paths(&self, paths: &[&str], message: &str) -> Result<String> {
        self.git(&["add", "--sparse", "--"]).args(paths).env("GIT_LITERAL_PATHSPECS", "1").run()?;
        self.commit_staged(message)
    }

    fn commit_staged(&self, message: &str) -> Result<String> {
        if !self.git(&["diff-index", "--cached", "--quiet", "HEAD", "--"]).succeeds()? {
            self.commit(message)?;
        }
        self.head()
    }

    /// Paths that differ from `commit`, committed or not.
    pub fn changed_since(&self, commit: &str) -> Result<Vec<String>> {
        let committed = self.git(&["diff-tree", "-r", "-z", "--name-only", commit, "HEAD"]).fields()?;
        Ok([committed, self.uncommitted()?].concat())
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
        let link = fs::read_to_string(self.path.join(".git")).unwrap_or_default();
        let linked =
            link.strip_prefix("gitdir: ").map(|folder| self.path.join(folder.trim_end_matches(['\r', '\n'])));
        if let Some(folder) = linked.filter(|folder| folder.is_dir()) {
            return Ok(folder);
        }
        self.git(&["rev-parse", "--absolute-git-dir"]).text().map(PathBuf::from)
    }

    /// Paths with staged, unstaged or untracked changes.
    pub fn uncommitted(&self) -> Result<Vec<String>> {
        let asked = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=dirty",
        ];
        Ok(self.git(&asked).fields()?.iter().filter_map(|line| line.get(3..)).map(str::to_owned).collect())
    }

    pub(crate) fn unmerged(&self) -> Result<Vec<String>> {
        let mut paths: Vec<_> = self
            .git(&["ls-files", "--unmerged", "-z"])
            .fields()?
            .iter()
            .filter_map(|line| Some(line.split_once('\t')?.1.to_owned()))
            .collect();
        paths.dedup();
        Ok(paths)
    }

    /// Commits whatever is uncommitted as the user would, hooks and all. Returns HEAD.
    pub fn commit_all(&self, message: &str) -> Result<String> {
        let admin = self.admin()?;
        if admin.join("rebase-merge").exists() || admin.join("rebase-apply").exists() {
            return Err(Error::InProgress("rebase"));
        }
        let marked = |path: &String| {
            let file = Some(self.path.join(path))
                .filter(|file| file.symlink_metadata().is_ok_and(|found| found.is_file()));
            let bytes = file.and_then(|file| fs::read(file).ok()).unwrap_or_default();
            bytes
                .split(|byte| *byte == b'\n')
                .any(|line| line.starts_with(b"<<<<<<< ") || line.starts_with(b">>>>>>> "))
        };
        let merging = admin.join("MERGE_HEAD").exists();
        let suspects = if merging { self.uncommitted()? } else { self.unmerged()? };
        let unresolved: Vec<_> = suspects.into_iter().filter(marked).collect();
        if !unresolved.is_empty() {
            return Err(Error::Unresolved(unresolved));
        }
        self.add_all(None)?;
        if merging { self.commit(message).and_then(|()| self.head()) } else { self.commit_staged(message) }
    }

    pub(crate) fn commit(&self, message: &str) -> Result<()> {
        self.git(&["commit", "--quiet", "--cleanup=whitespace", "--message", message]).with_identity()?.run()
    }

    fn add_all(&self, index: Option<&Path>) -> Result<()> {
        // `--sparse`: a file that the agent wrote outside a sparse checkout is its work too.
        let mut add = self.git(&["add", "--all", "--sparse", "--", "."]);
        if self.guarded {
            add =
                add.args(self.nested_repositories()?.iter().map(|path| format!(":(exclude,literal){path}")));
        }
        index.into_iter().fold(add, |add, index| add.env("GIT_INDEX_FILE", index)).run()
    }

    /// The tree of everything here that is not ignored. The worktree and its index are untouched.
    pub fn snapshot_tree(&self) -> Result<String> {
        let admin = self.admin()?;
        let scratch = tempfile::Builder::new().prefix("coppice-").tempdir_in(&admin)?;
        let index = scratch.path().join("index");
        fs::copy(admin.join("index"), &index)?;
        // Git trusts a file's recorded times only if they are older than the index, so keep its age.
        fs::File::open(&index)?.set_modified(admin.join("index").metadata()?.modified()?)?;
        self.add_all(Some(&index))?;
        self.git(&["write-tree"]).env("GIT_INDEX_FILE", &index).text()
    }

    /// [`Self::snapshot_tree`] as a commit on no branch, whose parent is HEAD.
    pub fn snapshot(&self) -> Result<String> {
        let tree = self.snapshot_tree()?;
        let commit = ["commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "Snapshot of a worktree", &tree];
        self.git(&commit).with_identity()?.text()
    }

    /// Makes a fresh worktree's files those of `snapshot`, as uncommitted changes.
    pub fn lay_out(&self, snapshot: &str) -> Result<()> {
        self.git(&["read-tree", "-u", "--reset", snapshot]).run()?;
        self.git(&["reset", "--quiet"]).run()
    }
}
