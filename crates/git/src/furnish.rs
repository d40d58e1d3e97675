//! What a fresh worktree needs beyond its tracked files.

use std::fs;
use std::path::Path;

use crate::run::{Result, git};
use crate::{Repo, Worktree};

impl Repo {
    /// Copies in the main checkout's ignored files that match `patterns`, which are in
    /// `.gitignore`'s syntax. With none, copies the `.env` files, unless it is for a sandbox.
    pub fn copy_ignored(&self, worktree: &Worktree, patterns: Option<&str>) -> Result<()> {
        let untracked = git(&self.root, &["ls-files", "-z", "--others", "--ignored"]);
        let paths = match patterns
            .map(|text| text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')))
        {
            Some(patterns) if patterns.clone().next().is_none() => Vec::new(),
            Some(patterns) => untracked
                .args(patterns.map(|pattern| format!("--exclude={}", pattern.trim_end())))
                .fields()?,
            None if worktree.guarded => Vec::new(),
            // With `--directory`, git does not look inside a `node_modules`.
            None => {
                let is_env = |path: &String| {
                    path.rsplit('/').next().is_some_and(|name| name == ".env" || name.starts_with(".env."))
                };
                untracked
                    .args(["--exclude-standard", "--directory"])
                    .fields()?
                    .into_iter()
                    .filter(is_env)
                    .collect()
            }
        };
        for paths in paths.chunks(500) {
            // A file that the worktree does not ignore would end up in a commit.
            let ignored = worktree.git(&["check-ignore", "--"]).args(paths).optional()?.unwrap_or_default();
            for path in paths.iter().filter(|path| ignored.lines().any(|line| line == *path)) {
                copy(&self.root.join(path), &worktree.path.join(path))?;
            }
        }
        Ok(())
    }

    /// Clones from the main checkout's own copies where it has them, which needs no network.
    pub fn init_submodules(&self, worktree: &Worktree) -> Result<()> {
        // A sandbox could name any address or folder there.
        if worktree.guarded || !worktree.path.join(".gitmodules").exists() {
            return Ok(());
        }
        for (name, path) in worktree.submodules()? {
            let local = self.common.join("modules").join(&name);
            if local.is_dir() && !name.split('/').any(|part| part == "..") {
                let url = format!("submodule.{name}.url={}", local.display());
                let update = [
                    "-c",
                    &url,
                    "-c",
                    "protocol.file.allow=always",
                    "submodule",
                    "--quiet",
                    "update",
                    "--init",
                    "--",
                    &path,
                ];
                worktree.git(&update).succeeds()?;
            }
        }
        worktree.git(&["submodule", "--quiet", "update", "--init", "--recursive"]).run()
    }
}

fn copy(from: &Path, to: &Path) -> std::io::Result<()> {
    if !from.is_file() {
        return Ok(());
    }
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    // Never write through a link that was put there.
    let _ = fs::remove_file(to);
    fs::copy(from, to).map(drop)
}
