//! Commits the work in a worktree.

use std::path::Path;

use crate::{Error, Result, Worktree};

impl Worktree {
    /// Stages all uncommitted work. Returns whether there is anything to commit.
    pub fn stage_all(&self) -> Result<bool> {
        let admin = self.admin()?;
        if admin.join("rebase-merge").exists() || admin.join("rebase-apply").exists() {
            return Err(Error::InProgress("rebase"));
        }
        self.check_resolved()?;
        self.stage_work(None)?;
        Ok(self.is_merging()? || self.has_staged()?)
    }

    fn has_staged(&self) -> Result<bool> {
        Ok(!self.git(&["diff-index", "--cached", "--quiet", "HEAD", "--"]).succeeds()?)
    }

    pub fn staged_tree(&self) -> Result<String> {
        self.git(&["write-tree"]).text()
    }

    /// Commits what is staged as the user would, with the first of `messages` that their hooks accept.
    ///
    /// If the hooks leave the tree `staged` as it is, the commit gets the tree `completed`. What that adds is Coppice's
    /// own, and a formatter must not hold a landing up over it.
    pub fn commit(&self, messages: &[String], staged: &str, completed: &str) -> Result<()> {
        let hooks = self.hooks()?;
        hooks.before_commit()?;
        if completed != staged && self.git(&["write-tree"]).text()? == staged {
            self.lay_out(completed)?;
        }
        self.commit_without_hooks(&hooks.accept(messages)?.1)?;
        hooks.after_commit()
    }

    pub fn commit_without_hooks(&self, message: &str) -> Result<()> {
        let commit = ["commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--message", message];
        self.git(&commit).with_identity()?.run()
    }

    /// Adds what is staged to the last commit. No hook is run.
    pub fn amend(&self) -> Result<()> {
        self.git(&["commit", "--quiet", "--amend", "--no-edit", "--allow-empty"]).with_identity()?.run()
    }

    /// The messages of the commits after `base`, but for merges, the oldest first.
    pub fn messages_since(&self, base: &str) -> Result<Vec<String>> {
        let log = ["log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B", "HEAD"];
        self.git(&log).args([&format!("^{base}"), "--"]).fields()
    }

    /// Stages everything that is neither ignored nor provided, in `index` or else in the worktree's own.
    pub(crate) fn stage_work(&self, index: Option<&Path>) -> Result<()> {
        let provided = self.provided()?;
        // `--sparse`: a file that the agent wrote outside a sparse checkout is its work too.
        let which = if provided.is_empty() { "--all" } else { "--update" };
        let mut add = self.git(&["add", which, "--sparse", "--", "."]).index(index);
        if self.guarded {
            add =
                add.args(self.nested_repositories()?.iter().map(|path| format!(":(exclude,literal){path}")));
        }
        add.run()?;
        if provided.is_empty() {
            return Ok(());
        }
        let untracked =
            self.git(&["ls-files", "-z", "--others", "--exclude-standard"]).index(index).fields()?;
        let own = untracked.iter().filter(|path| !provided.covers(self, path));
        let listed: String = own.map(|path| format!("{}\0", path.trim_end_matches('/'))).collect();
        self.git(&["update-index", "--add", "--replace", "-z", "--stdin"])
            .index(index)
            .input(listed)?
            .run()?;
        provided.take_out(self, index, &self.merged_head()?).map(drop)
    }
}
