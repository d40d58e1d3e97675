//! The keeper's use of the pod's private git folder.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::files::{Kind, walk};
use crate::wire::{Checkout, GIT_FOLDER};

pub fn is_installed() -> bool {
    Command::new("git").arg("--version").output().is_ok_and(|output| output.status.success())
}

fn git(worktree: &Path, arguments: &[&str], input: &[u8]) -> io::Result<Vec<u8>> {
    let mut given = tempfile::tempfile_in("/coppice-link")?;
    given.write_all(input)?;
    given.rewind()?;
    let mut command = Command::new("git");
    command.args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]).args(arguments);
    // Named outright, since the agent may have removed the worktree's `.git`.
    command.env("GIT_DIR", GIT_FOLDER).env("GIT_WORK_TREE", worktree).env("GIT_OPTIONAL_LOCKS", "0");
    let output = command.current_dir(worktree).stdin(given).output()?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(io::Error::other(format!(
            "git {}: {}",
            arguments[0],
            String::from_utf8_lossy(&output.stderr)
        ))),
    }
}

pub fn check_out(Checkout { worktree, history, copies, filtered }: Checkout) -> io::Result<()> {
    fs::create_dir_all(&worktree)?;
    for folder in ["refs/heads", "objects/pack"] {
        fs::create_dir_all(Path::new(GIT_FOLDER).join(folder))?;
    }
    fs::write(worktree.join(".git"), format!("gitdir: {GIT_FOLDER}\n"))?;
    git(&worktree, &["checkout-index", "--all", "--force", "--index"], &[])?;
    for (from, to) in copies {
        let to = worktree.join(to.path());
        fs::create_dir_all(to.parent().unwrap_or(&worktree))?;
        coppice_git::copy_entry(&history.join(from.path()), &to)?;
    }
    // Or `git add` would commit a large or a decrypted file as it is. The engine's git adds any change to one.
    if !filtered.is_empty() {
        let names: Vec<_> =
            filtered.iter().flat_map(|name| [name.path().as_os_str().as_bytes(), b"\0"]).collect();
        git(&worktree, &["update-index", "--assume-unchanged", "-z", "--stdin"], &names.concat())?;
    }
    Ok(())
}

/// If the agent has broken its git folder, its files are fetched all the same.
pub fn work_files(worktree: &Path) -> io::Result<Vec<PathBuf>> {
    Ok(match git(worktree, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"], &[]) {
        Ok(listed) => listed.split(|byte| *byte == 0).map(|path| OsStr::from_bytes(path).into()).collect(),
        Err(_) => {
            let names = walk(worktree, "".as_ref(), &|path| Kind::Worktree.has(path));
            names.iter().map(|name| name.path().to_owned()).collect()
        }
    })
}

/// Keeps a bundle of the commits since `start` in the git folder.
pub struct Bundler {
    start: String,
    bundled: Vec<u8>,
}

impl Bundler {
    pub fn new(start: String) -> Self {
        Self { bundled: format!("{start}\n").into(), start }
    }

    /// Without a bundle, the same changes are submitted as one commit, so a failure loses no work.
    pub fn refresh(&mut self, worktree: &Path) {
        let Ok(head) = git(worktree, &["rev-parse", "HEAD"], &[]) else { return };
        if head == self.bundled {
            return;
        }
        let bundle = Path::new(GIT_FOLDER).join("commits.bundle");
        let create =
            ["bundle", "create", "--quiet", &bundle.to_string_lossy(), "HEAD", &format!("^{}", self.start)];
        if let Err(cause) =
            git(worktree, &create, &[]).map(drop).or_else(|_| coppice_git::files::remove(&bundle))
        {
            eprintln!("Could not bundle the commits: {cause}");
        }
        self.bundled = head;
    }
}
