//! The user's package caches, which the sandbox may add to. It gets none of what else their folders hold.

use std::path::{Path, PathBuf};

use coppice_core::{Error, Result};

use super::Lender;
use crate::environment::tool_folders::{folder, npm_setting};
use crate::sandbox::Mount;

/// The variable that names a tool's folder, its usual place, and the caches in it. With none, it is one cache.
const FOLDERS: [(&str, &str, &str); 15] = [
    (
        "XDG_CACHE_HOME",
        ".cache",
        "uv pip pypoetry/artifacts pypoetry/cache pnpm yarn node/corepack node-gyp deno go-build composer ms-playwright Cypress",
    ),
    ("npm_config_cache", ".npm", "_cacache"),
    ("YARN_GLOBAL_FOLDER", ".yarn/berry", "cache metadata"),
    ("BUN_INSTALL_CACHE_DIR", ".bun/install/cache", ""),
    ("CARGO_HOME", ".cargo", "registry git .package-cache .package-cache-mutate"),
    ("GOPATH", "go", "pkg"),
    ("GRADLE_USER_HOME", ".gradle", "caches wrapper"),
    ("MAVEN_USER_HOME", ".m2", "repository wrapper"),
    ("UV_CACHE_DIR", "", ""),
    // The usual places of these four are those on macOS. On Linux they are among the first.
    ("PIP_CACHE_DIR", "Library/Caches/pip", ""),
    ("YARN_CACHE_FOLDER", "Library/Caches/Yarn", ""),
    ("GOCACHE", "Library/Caches/go-build", ""),
    ("PLAYWRIGHT_BROWSERS_PATH", "Library/Caches/ms-playwright", ""),
    ("COREPACK_HOME", "", ""),
    ("GOMODCACHE", "", ""),
];
const PNPM_STORE: [&str; 2] = ["npm_config_store_dir", "pnpm_config_store_dir"];

impl Lender<'_> {
    pub(super) fn lend_caches(&mut self) -> Result<()> {
        for (name, usual, caches) in FOLDERS {
            let chosen = (name == "npm_config_cache").then(|| self.npm_setting("cache")).flatten();
            let top = chosen.or_else(|| folder(&self.user.variables, name, usual));
            let Some(top) = top.filter(|top| self.may_lend(top)) else { continue };
            self.set(name, &top);
            if caches.is_empty() {
                self.lend_to_write(&top);
                continue;
            }
            let stand_in = self.stand_in(name);
            std::fs::create_dir_all(&stand_in)
                .map_err(|cause| Error::storage("make a sandbox's folder", cause))?;
            self.tools.mounts.push(Mount::write(stand_in, &top));
            caches.split(' ').for_each(|cache| self.lend_to_write(&top.join(cache)));
        }
        // Setup and the agent must agree on pnpm's store, which by default is in a home.
        if self.worktree.join("pnpm-lock.yaml").exists() {
            let usual =
                folder(&self.user.variables, "PNPM_HOME", ".local/share/pnpm").map(|home| home.join("store"));
            if let Some(store) = self.npm_setting("store-dir").or(usual) {
                std::fs::create_dir_all(&store)
                    .map_err(|cause| Error::storage("make pnpm's store", cause))?;
                self.lend_to_write(&store);
                PNPM_STORE.iter().for_each(|name| self.set(name, &store));
            }
        }
        // Poetry's usual place would be gone by the next command.
        self.tools.variables.push(("POETRY_VIRTUALENVS_IN_PROJECT".into(), "true".into()));
        Ok(())
    }

    /// The empty folder that the sandbox has in place of the one that `variable` names.
    pub(super) fn stand_in(&self, variable: &str) -> PathBuf {
        self.own.join("tools").join(variable)
    }

    fn lend_to_write(&mut self, cache: &Path) {
        self.tools.mounts.extend(self.may_lend(cache).then(|| Mount::write(cache, cache)));
    }

    fn npm_setting(&self, key: &str) -> Option<PathBuf> {
        let name = format!("npm_config_{}", key.replace('-', "_"));
        let variable = self.user.get(&name).or(self.user.get(&name.to_uppercase())).map(PathBuf::from);
        variable
            .or_else(|| npm_setting(&folder(&self.user.variables, "npm_config_userconfig", ".npmrc")?, key))
    }
}
