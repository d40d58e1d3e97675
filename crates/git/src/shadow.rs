//! A throwaway git folder for a worktree, which setup commands, checks and hooks get in place of the real one.
//!
//! All worktrees share one config, one set of hooks and one stash. `pre-commit install` would point the
//! user's hook at a worktree that is later deleted, and two runs of lint-staged would drop each other's
//! stashes. A shadow reads as the repository does, and keeps what is written to it.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use crate::files::{quote, remove, write_script};
use crate::private::{config_entry, lay_out_folder};
use crate::{Result, Worktree};

pub(crate) const FOR_HOOKS: &str = "hook-shadow";

/// A worktree whose `.git` leads to a shadow, until this is dropped.
pub struct Shadowed {
    pub folder: PathBuf,
    /// The repositories of this worktree's submodules.
    pub modules: PathBuf,
    link: PathBuf,
    real: Vec<u8>,
}

impl Worktree {
    /// Nothing else may use the worktree meanwhile.
    pub fn shadow(&self) -> Result<Shadowed> {
        self.lead_to(self.make_shadow("shadow", false)?)
    }

    pub(crate) fn lead_to(&self, folder: PathBuf) -> Result<Shadowed> {
        let link = self.path.join(".git");
        let shadowed =
            Shadowed { folder, modules: self.admin()?.join("modules"), real: fs::read(&link)?, link };
        fs::write(&shadowed.link, format!("gitdir: {}\n", shadowed.folder.display()))?;
        Ok(shadowed)
    }

    /// Leads `.git` back to the real folder, if a process was killed while a hook ran here.
    pub fn leave_shadow(&self) -> std::io::Result<()> {
        let link = self.path.join(".git");
        let text = if self.guarded { String::new() } else { fs::read_to_string(&link).unwrap_or_default() };
        let real = text.trim_end().strip_suffix(&format!("/coppice/{FOR_HOOKS}"));
        real.map_or(Ok(()), |real| fs::write(link, format!("{real}\n")))
    }

    /// It is in the worktree's own git folder, so the user's `includeIf "gitdir:…"` settings apply to it.
    pub(crate) fn make_shadow(&self, name: &str, shares_lfs: bool) -> Result<PathBuf> {
        let admin = self.admin()?;
        let common = self.common()?;
        let folder = self.notes()?.join(name);
        remove(&folder)?;
        let mut config = lay_out_folder(self, &folder)?;

        let list =
            ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"];
        fs::write(folder.join("packed-refs"), self.git(&list).bytes()?)?;
        for shared in ["git-crypt", "modules"] {
            if admin.join(shared).exists() {
                symlink(admin.join(shared), folder.join(shared))?;
            }
        }

        if shares_lfs {
            config += &config_entry("lfs.storage", &common.join("lfs").to_string_lossy());
        }
        for file in [common.join("config"), admin.join("config.worktree")] {
            config += &config_entry("include.path", &file.to_string_lossy());
        }
        config += &config_entry("core.bare", "false");
        config += &config_entry("gc.auto", "0");
        // Every address is rewritten to one that does not exist, so nothing can be pushed with the user's keys.
        config += "[url \"checks-may-not-push:///\"]\npushInsteadOf = \"\"\n";
        // Hooks that are kept in the worktree are its own.
        let hooks = self.hooks()?.folder;
        if !hooks.starts_with(self.path.canonicalize()?) {
            forward_hooks(&hooks, &folder.join("hooks"))?;
            if hooks != common.join("hooks") {
                config += &config_entry("core.hooksPath", &folder.join("hooks").to_string_lossy());
            }
        }
        fs::write(folder.join("config"), config)?;
        Ok(folder)
    }
}

impl Drop for Shadowed {
    fn drop(&mut self) {
        // A worktree whose link is lost is reported as missing by its next use.
        if !self.link.symlink_metadata().is_ok_and(|found| found.is_file() && found.nlink() == 1) {
            let _ = remove(&self.link);
        }
        let _ = fs::write(&self.link, &self.real);
    }
}

/// Not links, through which an installer would write, and not copies, which could not find the files beside them.
fn forward_hooks(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in from.read_dir().into_iter().flatten() {
        let hook = entry?.path();
        if hook.extension().is_none() && crate::files::is_executable(&hook) {
            let script = to.join(hook.file_name().unwrap_or_default());
            write_script(&script, &format!("#!/bin/sh\nexec {} \"$@\"\n", quote(&hook.to_string_lossy())))?;
        }
    }
    Ok(())
}
