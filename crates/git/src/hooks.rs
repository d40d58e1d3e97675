//! Runs the repository's hooks for a worktree, one at a time and in a shadow, so that it is known which
//! one refused and none of them writes to the shared git folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::files::{as_alternate, is_executable};
use crate::run::{git_after, said};
use crate::shadow::FOR_HOOKS;
use crate::{Error, Result, Supervisor, Worktree};

const BEFORE_COMMIT: [&str; 3] = ["pre-commit", "prepare-commit-msg", "commit-msg"];

pub struct Hooks<'a> {
    worktree: &'a Worktree,
    pub folder: PathBuf,
}

impl Worktree {
    pub fn hooks(&self) -> Result<Hooks<'_>> {
        let folder = match self.guarded {
            true => "/dev/null".into(),
            false => {
                self.git_with_hooks(&["rev-parse", "--path-format=absolute", "--git-path", "hooks"]).text()?
            }
        };
        Ok(Hooks { worktree: self, folder: folder.into() })
    }
}

impl Hooks<'_> {
    pub fn has(&self, name: &str) -> bool {
        is_executable(&self.folder.join(name))
    }

    /// Whether a commit here runs any. Setup may yet make a folder of them that is in the worktree, as husky's is.
    pub fn may_run_on_commit(&self) -> bool {
        self.place_in_worktree().is_some()
            || BEFORE_COMMIT.iter().chain(&["post-commit"]).any(|name| self.has(name))
    }

    pub fn place_in_worktree(&self) -> Option<&Path> {
        self.folder.strip_prefix(self.worktree.path.canonicalize().ok()?).ok()
    }

    /// Runs the hook that `git worktree add` would.
    pub fn after_checkout(&self) -> Result<()> {
        if !self.has("post-checkout") {
            return Ok(());
        }
        let head = self.worktree.head()?;
        self.run(&self.shadow()?, "post-checkout", &[&"0".repeat(head.len()), &head, "1"])
    }

    /// Runs pre-commit on what is staged, and stages what it stages. A formatter fails when it has changed
    /// a file, so then its changes are staged and it runs once more, as a person would do.
    pub fn before_commit(&self) -> Result<()> {
        if !self.has("pre-commit") {
            return Ok(());
        }
        let staged = self.worktree.staged_tree()?;
        let mut shadow = self.shadow()?;
        if let Err(refusal) = self.run(&shadow, "pre-commit", &[]) {
            if !matches!(refusal, Error::Hook { .. }) {
                return Err(refusal);
            }
            self.worktree.stage_work(None)?;
            if self.worktree.staged_tree()? == staged {
                return Err(refusal);
            }
            shadow = self.shadow()?;
            self.run(&shadow, "pre-commit", &[])?;
        }
        self.take_index(&shadow)
    }

    /// The first of `messages` that the hooks accept: as it was offered, and as they leave it.
    pub fn accept<'m>(&self, messages: &'m [String]) -> Result<(&'m str, String)> {
        let first = messages.first().map_or("", String::as_str);
        if !self.has("prepare-commit-msg") && !self.has("commit-msg") {
            return Ok((first, first.to_owned()));
        }
        let shadow = self.shadow()?;
        let file = shadow.join("COMMIT_EDITMSG");
        let name = file.to_string_lossy();
        let mut complaint = None;
        for message in messages {
            crate::files::remove(&file)?;
            fs::write(&file, message)?;
            match self.run(&shadow, "prepare-commit-msg", &[&name, "message"]) {
                // It would ask a person for the message, as commitizen does, and there is one already.
                Err(Error::Hook { output, .. }) if output.contains("/dev/tty") => {}
                other => other?,
            }
            match self.run(&shadow, "commit-msg", &[&name]) {
                Ok(()) => return Ok((message, fs::read_to_string(&file)?)),
                Err(Error::Hook { output, .. }) => complaint = complaint.or(Some(output)),
                Err(error) => return Err(error),
            }
        }
        let subject = first.lines().next().unwrap_or_default().into();
        Err(Error::Message { subject, output: complaint.unwrap_or_default() })
    }

    /// As in git, its failure changes nothing.
    pub fn after_commit(&self) -> Result<()> {
        if !self.has("post-commit") {
            return Ok(());
        }
        match self.run(&self.shadow()?, "post-commit", &[]) {
            Err(Error::Hook { .. } | Error::TimedOut { .. }) => Ok(()),
            other => other,
        }
    }

    fn shadow(&self) -> Result<PathBuf> {
        self.worktree.make_shadow(FOR_HOOKS, true)
    }

    fn run(&self, shadow: &Path, name: &'static str, arguments: &[&str]) -> Result<()> {
        if !self.has(name) {
            return Ok(());
        }
        let fence = Supervisor::current().fence.clone();
        // What a hook stages through Git LFS must outlast the shadow.
        let writable = [shadow.to_owned(), self.worktree.common()?.join("lfs")];
        let prefix =
            fence.as_ref().map(|fence| fence.prefix(&writable)).transpose().map_err(Error::Unconfinable)?;
        let mut hook =
            git_after(&prefix.unwrap_or_default(), &self.worktree.path, &["hook", "run", name, "--"]);
        hook = hook.args(arguments).called(&format!("hook {name}")).env("GIT_DIR", shadow);
        if name != "post-checkout" {
            hook = hook.env("GIT_INDEX_FILE", shadow.join("index"));
        }
        // Tools such as lint-staged unset GIT_DIR.
        let _link = self.worktree.lead_to(shadow.to_owned())?;
        let output = hook.with_identity()?.output()?;
        if output.status.success() {
            return Ok(());
        }
        let output = said(&output);
        let note = fence.map(|fence| fence.explain(&output)).unwrap_or_default();
        Err(Error::Hook { name, output: output + &note })
    }

    /// Only the shadow's index and objects are read. Its settings are whatever a hook made them.
    fn take_index(&self, shadow: &Path) -> Result<()> {
        let worktree = self.worktree;
        let borrowing = |arguments: &[&str]| {
            worktree
                .git(arguments)
                .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", as_alternate(&shadow.join("objects")))
        };
        let before = worktree.staged_tree()?;
        let after = borrowing(&["write-tree"]).env("GIT_INDEX_FILE", shadow.join("index")).text()?;
        if after == before {
            return Ok(());
        }
        let pack = borrowing(&["pack-objects", "--quiet", "--revs"])
            .args([worktree.common()?.join("objects/pack/pack")]);
        pack.input(format!("{after}\n^{before}\n"))?.run()?;
        worktree.git(&["read-tree", "--reset", &after]).run()
    }
}
