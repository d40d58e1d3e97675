//! What an unattended sandbox borrows from the host, so that a project builds there with no settings: the user's
//! toolchains, their package caches, and their way to their registries. Everything keeps its own path.

mod caches;
mod installs;
mod settings;

use std::path::{Path, PathBuf};

use coppice_core::Result;

use super::Mount;
use crate::environment::Environment;

pub(super) use settings::NETWORK;

#[derive(Default)]
pub(super) struct Tools {
    pub mounts: Vec<Mount>,
    pub variables: Vec<(String, String)>,
    /// Every value in their settings, among which may be the address of a registry on the loopback.
    pub texts: Vec<String>,
}

struct Lender<'a> {
    user: &'a Environment,
    worktree: &'a Path,
    /// What the host keeps for this one program. It starts empty, so it holds no links of an agent's.
    own: &'a Path,
    /// Nothing that is lent may hold one of these, or be in one.
    private: Vec<PathBuf>,
    home: Option<PathBuf>,
    tools: Tools,
}

/// `private` are the user's checkouts and Coppice's own folders. Settings files are written to `own/settings`.
pub(super) fn lend(user: &Environment, worktree: &Path, own: &Path, private: &[PathBuf]) -> Result<Tools> {
    let home = user.get("HOME").and_then(|home| Path::new(home).canonicalize().ok());
    let private = private.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let mut lender = Lender { user, worktree, own, private, home, tools: Tools::default() };
    lender.lend_installs();
    lender.lend_caches()?;
    lender.lend_settings()?;
    Ok(lender.tools)
}

impl Lender<'_> {
    /// False for what does not exist, too.
    fn may_lend(&self, path: &Path) -> bool {
        let Some(real) = path.canonicalize().ok().filter(|_| path.is_absolute()) else { return false };
        let holds_home = self.home.as_ref().is_none_or(|home| home.starts_with(&real));
        !holds_home
            && !self.private.iter().any(|folder| folder.starts_with(&real) || real.starts_with(folder))
    }

    fn lend_to_read(&mut self, path: &Path) -> bool {
        let may = self.may_lend(path);
        let is_there = self.tools.mounts.iter().any(|mount| mount.inside == path);
        self.tools.mounts.extend((may && !is_there).then(|| Mount::read(path, path)));
        may
    }

    fn set(&mut self, name: &str, path: &Path) {
        self.tools.variables.push((name.into(), path.display().to_string()));
    }
}
