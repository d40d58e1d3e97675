//! Where package managers keep what they download. None of these holds settings, or programs on a `PATH`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::environment::Variables;
use crate::environment::tool_folders::{folder, npm_setting};
use crate::support::OrWarn;

/// A tool, the variable that moves its folder, that folder's usual place in the home, and the caches in it.
const CACHES: &[(&str, &str, &str, &[&str])] = &[
    ("sh", "XDG_CACHE_HOME", ".cache", &[""]),
    ("sw_vers", "", "Library/Caches", &[""]),
    ("npm", "npm_config_cache", ".npm", &[""]),
    ("pnpm", "PNPM_HOME", ".local/share/pnpm", &["store", ".tools"]),
    ("pnpm", "XDG_STATE_HOME", ".local/state", &["pnpm"]),
    ("yarn", "YARN_GLOBAL_FOLDER", ".yarn/berry", &[""]),
    ("bun", "BUN_INSTALL", ".bun", &["install/cache"]),
    ("cargo", "CARGO_HOME", ".cargo", &["registry", "git"]),
    ("go", "GOPATH", "go", &["pkg"]),
    ("mvn", "", ".m2", &["repository", "wrapper"]),
    (
        "java",
        "GRADLE_USER_HOME",
        ".gradle",
        &["caches", "wrapper", "daemon", "native", "notifications", "workers", ".tmp"],
    ),
    ("sbt", "", ".ivy2", &["cache"]),
    ("dotnet", "NUGET_PACKAGES", ".nuget/packages", &[""]),
    ("bundle", "BUNDLE_USER_HOME", ".bundle", &["cache"]),
    ("composer", "COMPOSER_HOME", ".composer", &["cache"]),
    ("mix", "HEX_HOME", ".hex", &["packages"]),
    ("dart", "PUB_CACHE", ".pub-cache", &["hosted", "hosted-hashes", "git", "_temp"]),
    ("conda", "CONDA_PKGS_DIRS", ".conda/pkgs", &[""]),
];

/// Variables that name a cache and nothing else.
const NAMED: &str = "NPM_CONFIG_CACHE npm_config_store_dir pnpm_config_store_dir YARN_CACHE_FOLDER COREPACK_HOME DENO_DIR \
    UV_CACHE_DIR PIP_CACHE_DIR POETRY_CACHE_DIR PRE_COMMIT_HOME GOCACHE GOMODCACHE CCACHE_DIR SCCACHE_DIR \
    PLAYWRIGHT_BROWSERS_PATH CYPRESS_CACHE_FOLDER COMPOSER_CACHE_DIR";

/// The caches. Those of installed tools are made if they are missing, since the tool could not make them.
pub(super) fn prepare(variables: &Variables) -> Vec<PathBuf> {
    let mut named: Vec<_> =
        NAMED.split(' ').filter_map(|name| variables.get(name)).map(PathBuf::from).collect();
    if let Some(npmrc) = folder(variables, "npm_config_userconfig", ".npmrc") {
        named.extend(["cache", "store-dir"].iter().filter_map(|key| npm_setting(&npmrc, key)));
    }
    named.retain(|path| path.is_absolute());
    let mut wanted = named;
    let mut others = Vec::new();
    for (tool, name, usual, parts) in CACHES {
        let Some(top) = folder(variables, name, usual) else { continue };
        let is_used = top.exists() || which::which_in(tool, variables.get("PATH"), "/").is_ok();
        let list = if is_used { &mut wanted } else { &mut others };
        list.extend(parts.iter().map(|part| top.join(part)));
    }
    for cache in &wanted {
        fs::create_dir_all(cache).or_warn(&format!("make the cache folder {}", cache.display()));
    }
    // Without its locks, two runs of Cargo would unpack the same crate at once.
    for name in [".package-cache", ".package-cache-mutate"] {
        let lock = folder(variables, "CARGO_HOME", ".cargo").map(|cargo| cargo.join(name));
        wanted.extend(lock.filter(|lock| fs::File::options().create(true).append(true).open(lock).is_ok()));
    }
    [wanted, others].concat()
}

/// pnpm chooses its store by writing beside it, and would otherwise start an empty one in each worktree.
pub(super) fn variables(variables: &Variables, worktree: &Path) -> Vec<String> {
    let names = ["npm_config_store_dir", "pnpm_config_store_dir"];
    let mut files =
        folder(variables, "npm_config_userconfig", ".npmrc").into_iter().chain([worktree.join(".npmrc")]);
    let is_chosen = names.iter().any(|name| variables.contains_key(*name))
        || files.any(|file| npm_setting(&file, "store-dir").is_some());
    match folder(variables, "PNPM_HOME", ".local/share/pnpm") {
        Some(home) if !is_chosen && worktree.join("pnpm-lock.yaml").exists() => {
            names.map(|name| format!("{name}={}", home.join("store").display())).into()
        }
        _ => Vec::new(),
    }
}
