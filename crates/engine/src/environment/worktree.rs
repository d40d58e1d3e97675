//! The variables of a program that runs in a worktree. None of them leads back to the user's checkout,
//! or to build output that another worktree shares.

use std::path::{Path, PathBuf};

use coppice_api::{Home, PORTS_EACH, env};
use coppice_core::{Error, Purpose, Result};

use super::{Environment, Variables, python};
use crate::store::TaskRow;
use crate::support::OrWarn;

/// These say where the user's sign-ins and settings are, which no worktree has.
const NEVER_REDIRECTED: [&str; 8] = [
    "HOME",
    "TMPDIR",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "OPENCODE_CONFIG_DIR",
    "GNUPGHOME",
    "GIT_CONFIG_GLOBAL",
];

/// Variables that name where a tool builds, and the name of that place in a side folder.
const BUILD_FOLDERS: [(&str, &str); 5] = [
    ("CARGO_TARGET_DIR", "target"),
    ("CARGO_BUILD_TARGET_DIR", "target"),
    ("CARGO_BUILD_BUILD_DIR", "target"),
    ("UV_PROJECT_ENVIRONMENT", "uv"),
    ("PYTHONPYCACHEPREFIX", "pycache"),
];

/// What belongs to a worktree and is kept outside it.
pub fn side_folder(home: &Home, worktree: &Path) -> PathBuf {
    let names: Vec<_> = worktree.iter().rev().take(3).collect();
    home.data().join("builds").join(names.into_iter().rev().collect::<PathBuf>())
}

/// The folder that the steps of the task's pipeline share.
pub fn shared(home: &Home, task: &TaskRow) -> Option<PathBuf> {
    let folder = home.shared(task.batch.as_ref().filter(|_| task.composition.purpose == Purpose::Step)?);
    std::fs::create_dir_all(&folder).or_warn("make a pipeline's shared folder");
    Some(folder)
}

impl Environment {
    /// All that a program of `task` gets in `worktree`. In a sandbox that is only Coppice's own variables.
    pub fn in_worktree(&self, home: &Home, task: &TaskRow, worktree: &Path) -> Result<Variables> {
        let mut variables = Variables::new();
        if task.composition.confinement().is_none() {
            let side = side_folder(home, worktree);
            for (name, value) in &self.variables {
                let stays = NEVER_REDIRECTED.contains(&name.as_str()) || name.starts_with("XDG_");
                variables.insert(
                    name.clone(),
                    if stays { value.clone() } else { self.redirect_value(value, worktree) },
                );
            }
            separate_builds(&mut variables, worktree, &side);
            let adapted = python::adapt(self, &mut variables, worktree, &side);
            adapted.map_err(|cause| Error::storage("give the worktree a Python environment", cause))?;
            let path = variables.entry("PATH".into()).or_default();
            *path = format!("{}:{path}", home.data().join("bin").display());
        }
        let mut set = |name: &str, value: String| drop(variables.insert(name.into(), value));
        set(env::HOME, home.data().display().to_string());
        set(env::TASK, task.id.0.clone());
        set(env::PHASE, if task.is_interview() { "interview" } else { "build" }.into());
        if let Some(folder) = shared(home, task) {
            set(env::SHARED, folder.display().to_string());
        }
        if let Some(port) = task.workspace.port {
            set("PORT", port.to_string());
            set("COPPICE_PORT", port.to_string());
            set("COPPICE_PORT_LAST", (port + PORTS_EACH - 1).to_string());
        }
        Ok(variables)
    }

    pub(super) fn redirect_value(&self, value: &str, worktree: &Path) -> String {
        let is_in_checkout = |path: &Path| self.checkouts.iter().any(|checkout| path.starts_with(checkout));
        // In a repository of dotfiles, every tool is inside the checkout.
        let holds_home = self.get("HOME").is_some_and(|home| is_in_checkout(Path::new(home)));
        let mut pieces = Vec::new();
        for piece in value.split(':') {
            let real = Path::new(piece)
                .canonicalize()
                .ok()
                .filter(|real| piece.starts_with('/') && is_in_checkout(real));
            let linked =
                real.filter(|_| !is_in_checkout(Path::new(piece))).map(|real| real.display().to_string());
            let moved = self.redirect(linked.as_deref().unwrap_or(piece), worktree, None);
            pieces.push(if holds_home && !Path::new(&moved).exists() { piece.to_owned() } else { moved });
        }
        pieces.join(":")
    }
}

/// Cargo goes by the times of files, so from a folder that worktrees share it runs another one's code.
fn separate_builds(variables: &mut Variables, worktree: &Path, side: &Path) {
    let is_outside = |folder: &str| folder.starts_with("..") || !worktree.join(folder).starts_with(worktree);
    let cargo_home = variables.get("CARGO_HOME").map(PathBuf::from);
    let cargo_home = cargo_home.or_else(|| Some(Path::new(variables.get("HOME")?).join(".cargo")));
    for (key, name) in [("target-dir", "CARGO_TARGET_DIR"), ("build-dir", "CARGO_BUILD_BUILD_DIR")] {
        let is_shared = match cargo_setting(&worktree.join(".cargo"), key) {
            Some(folder) => is_outside(&folder),
            None => cargo_home.as_ref().is_some_and(|home| cargo_setting(home, key).is_some()),
        };
        if is_shared {
            variables.entry(name.into()).or_insert_with(|| side.join("target").display().to_string());
        }
    }
    for (name, place) in BUILD_FOLDERS {
        if let Some(folder) = variables.get_mut(name).filter(|folder| is_outside(folder)) {
            *folder = side.join(place).display().to_string();
        }
    }
}

fn cargo_setting(folder: &Path, key: &str) -> Option<String> {
    let text =
        ["config.toml", "config"].iter().find_map(|name| std::fs::read_to_string(folder.join(name)).ok())?;
    Some(text.parse::<toml::Table>().ok()?.get("build")?.get(key)?.as_str()?.to_owned())
}
