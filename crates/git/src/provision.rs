//! What a fresh worktree needs beyond its tracked files.

use std::fs;
use std::path::Path;

use crate::run::git;
use crate::{Repo, Result, Worktree};

impl Repo {
    /// The checkout's untracked files that match `patterns`, which are in `.gitignore`'s syntax. A nested
    /// repository is listed as its folder, with a slash.
    pub fn untracked_matching(&self, patterns: &[String]) -> Result<Vec<String>> {
        if patterns.is_empty() {
            return Ok(Vec::new());
        }
        let excludes = patterns.iter().map(|pattern| format!("--exclude={pattern}"));
        git(&self.root, &["ls-files", "-z", "--others", "--ignored"]).args(excludes).fields()
    }

    /// The checkout's ignored `.env` and `.env.*` files.
    pub fn env_files(&self) -> Result<Vec<String>> {
        // With `--directory`, git does not look inside a `node_modules`.
        let ignored = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let mut paths = git(&self.root, &ignored).fields()?;
        paths.retain(|path| {
            path.rsplit('/').next().is_some_and(|name| name == ".env" || name.starts_with(".env."))
        });
        Ok(paths)
    }

    /// Those of `paths` that the checkout ignores.
    pub fn ignored(&self, paths: &[String]) -> Result<Vec<String>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        // Without `./`, a leading colon would be read as an instruction.
        let listed: String = paths.iter().map(|path| format!("./{path}\0")).collect();
        let mut check = git(&self.root, &["check-ignore", "--no-index", "-z", "--stdin"]).input(listed)?;
        let output = check.output()?;
        if !matches!(output.status.code(), Some(0 | 1)) {
            return Err(check.failure(&output));
        }
        Ok(crate::run::fields(&output.stdout).into_iter().map(|path| path.replacen("./", "", 1)).collect())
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

impl Worktree {
    /// The tracked files, with those of its submodules unless a sandbox could have written those.
    pub fn tracked(&self) -> Result<Vec<String>> {
        self.git(&["ls-files", "-z"]).args((!self.guarded).then_some("--recurse-submodules")).fields()
    }

    /// The tracked files of this name, in any folder.
    pub fn tracked_named(&self, name: &str) -> Result<Vec<String>> {
        self.git(&["ls-files", "-z", "--", &format!(":(glob)**/{name}")]).fields()
    }

    /// Has the index learn the files' new times, so that git need not read them all again and again.
    pub fn refresh(&self) -> Result<()> {
        self.git(&["update-index", "-q", "--ignore-submodules", "--refresh"]).succeeds().map(drop)
    }
}

/// Copies a file with its time, or a link as a link. It never writes through a link at `to`.
pub fn copy_entry(from: &Path, to: &Path) -> std::io::Result<()> {
    crate::files::remove(to)?;
    match fs::read_link(from) {
        Ok(target) => std::os::unix::fs::symlink(target, to),
        Err(_) => crate::files::copy_with_time(from, to),
    }
}
