//! Makes a Cargo build folder safe to use in another checkout. Cargo goes by the times of files, and never
//! deletes old output, so only what it built from outside the repository is kept.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use coppice_git::files::remove;

/// A file that Cargo, and no other tool, leaves at the top of its build folder.
pub const SIGN: &str = ".rustc_info.json";

pub fn manifests(tracked: &[String]) -> impl Iterator<Item = &Path> {
    tracked.iter().map(Path::new).filter(|path| path.ends_with("Cargo.toml"))
}

pub fn is_build_folder(worktree: &Path, folder: &Path) -> bool {
    crate::support::files::is_plain_folder(worktree, folder) && worktree.join(folder).join(SIGN).exists()
}

pub fn package_names(worktree: &Path, tracked: &[String]) -> HashSet<String> {
    let name = |manifest: &Path| {
        let bytes = crate::support::files::take(
            crate::support::files::open_within(worktree, manifest)?,
            "a manifest",
        )
        .ok()?;
        let manifest: toml::Table = coppice_core::text::decode(&bytes).ok()?.parse().ok()?;
        Some(manifest.get("package")?.get("name")?.as_str()?.to_owned())
    };
    manifests(tracked).filter_map(name).collect()
}

/// `own` are the repository's packages, which Cargo will then build again.
pub fn keep_only_dependencies(folder: &Path, own: &HashSet<String>) -> io::Result<()> {
    let is_profile = folder.join(".cargo-lock").exists();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let is_folder = entry.file_type()?.is_dir();
        match entry.file_name().to_str().unwrap_or_default() {
            SIGN | "CACHEDIR.TAG" | ".cargo-lock" => {}
            "deps" | "incremental" if is_profile && is_folder => {}
            ".fingerprint" | "build" if is_profile && is_folder => forget(&entry.path(), own)?,
            // A profile, or a platform with profiles in it.
            _ if !is_profile && is_folder && holds_a_profile(&entry.path()) => {
                keep_only_dependencies(&entry.path(), own)?
            }
            _ => remove(&entry.path())?,
        }
    }
    Ok(())
}

fn holds_a_profile(folder: &Path) -> bool {
    let inner = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    inner.chain([folder.to_owned()]).any(|place| place.join(".cargo-lock").exists())
}

/// Each entry is a package's name, with or without a hash after it.
fn forget(folder: &Path, own: &HashSet<String>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if own.contains(&name) || name.rsplit_once('-').is_some_and(|(package, _)| own.contains(package)) {
            remove(&entry.path())?;
        }
    }
    Ok(())
}
