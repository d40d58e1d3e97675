//! Copies the user's ignored files into a worktree: the `.env` files, or those that `.worktreeinclude` names.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use coppice_core::text;
use coppice_git::files::destination;
use coppice_git::{Repo, Result, Worktree};

use super::cargo;
use crate::environment::{Environment, overlay_virtual_environment};

const FILE: &str = ".worktreeinclude";

/// What tools build from a project's sources. A check that found the user's copy could pass on it.
const OUTPUT: &str = "dist build _build out output target obj coverage .build .next .nuxt .output .svelte-kit .turbo .nx \
    .parcel-cache .angular .gradle .dart_tool __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .cache .eslintcache";
const OUTPUT_ENDINGS: [&str; 5] = [".o", ".class", ".pyc", ".tsbuildinfo", ".egg-info"];
/// Inside these, a `dist` is part of someone else's package.
const DEPENDENCIES: &str = "node_modules bower_components vendor third_party deps Pods .yarn .terraform";

#[derive(Clone, Copy, PartialEq)]
pub enum For {
    Agent,
    Check,
}

/// Returns the paths that it has made.
pub fn copy(source: &Repo, worktree: &Worktree, user: &Environment, purpose: For) -> Result<Vec<String>> {
    // A bare repository whose checkouts have all been removed.
    if source.root == source.common {
        return Ok(Vec::new());
    }
    let mut paths = match patterns(&source.root)? {
        Some(patterns) => source.ignored(&source.untracked_matching(&patterns)?)?,
        None if worktree.guarded => Vec::new(),
        None => source.env_files()?,
    };
    let folders_with = |paths: &[String], sign: &str| -> Vec<PathBuf> {
        let signs = paths.iter().map(Path::new).filter(|path| path.ends_with(sign));
        signs.filter_map(Path::parent).map(Path::to_owned).collect()
    };
    let environments = folders_with(&paths, "pyvenv.cfg");
    let mut builds = folders_with(&paths, cargo::SIGN);
    let skipped: Vec<_> = builds
        .extract_if(.., |folder| worktree.path.join(folder).exists())
        .chain(environments.clone())
        .collect();
    paths.retain(|path| {
        let is_in = |folders: &[PathBuf]| folders.iter().any(|folder| Path::new(path).starts_with(folder));
        !is_in(&skipped) && (purpose == For::Agent || is_in(&builds) || !is_output(path))
    });
    copy_paths(source, worktree, user, &paths)?;
    for folder in &environments {
        if !worktree.guarded
            && make_folders(&worktree.path, folder.parent().unwrap_or(folder))?
            && !worktree.path.join(folder).exists()
        {
            overlay_virtual_environment(
                user,
                &source.root.join(folder),
                &worktree.path.join(folder),
                &worktree.path,
            )?;
            paths.push(folder.to_string_lossy().into_owned());
        }
    }
    let is_env_file = |path: &String| path.rsplit('/').next().is_some_and(|name| name.starts_with(".env"));
    if !paths.iter().all(is_env_file) {
        outdate_copies(worktree, &builds)?;
    }
    Ok(paths)
}

/// The user's hooks may be ignored files of their checkout, as husky's are. Git would skip them in silence.
pub fn copy_hooks(
    source: &Repo,
    worktree: &Worktree,
    user: &Environment,
    folder: &Path,
) -> Result<Vec<String>> {
    if source.root == source.common {
        return Ok(Vec::new());
    }
    let mut paths = source.untracked_matching(&[format!("/{}/**", folder.display())])?;
    paths.retain(|path| worktree.path.join(path).symlink_metadata().is_err());
    copy_paths(source, worktree, user, &paths)?;
    Ok(paths)
}

fn patterns(checkout: &Path) -> io::Result<Option<Vec<String>>> {
    let bytes = match fs::read(checkout.join(FILE)) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        bytes => bytes?,
    };
    let text = text::decode(&bytes).map_err(|why| io::Error::other(format!("{FILE} is {why}")))?;
    Ok(Some(text::items(&text).into_iter().filter(|line| !line.starts_with('#')).collect()))
}

fn is_output(path: &str) -> bool {
    let is_in = |list: &str, name: &str| list.split_whitespace().any(|known| known == name);
    let mut names = path.split('/');
    while let Some(name) = names.next() {
        if is_in(DEPENDENCIES, name) {
            return matches!(names.next(), Some(".cache" | ".vite" | ".vitest" | ".tmp"));
        } else if is_in(OUTPUT, name) || OUTPUT_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            return true;
        }
    }
    false
}

fn copy_paths(source: &Repo, worktree: &Worktree, user: &Environment, paths: &[String]) -> io::Result<()> {
    let mut ready = HashSet::new();
    for path in paths {
        // All but a nested repository are single files.
        let walk = ignore::WalkBuilder::new(source.root.join(path)).standard_filters(false).build();
        let inner = path.ends_with('/').then_some(walk).into_iter().flatten().flatten();
        let inner =
            inner.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink()));
        let single = Some(source.root.join(path)).filter(|_| !path.ends_with('/'));
        for from in inner.map(ignore::DirEntry::into_path).chain(single) {
            let relative = from.strip_prefix(&source.root).unwrap_or(&from);
            let folder = relative.parent().unwrap_or(relative);
            let to = worktree.path.join(relative);
            // The task's own file, or its link to some other place, is never written over or through.
            if (ready.contains(folder) || make_folders(&worktree.path, folder)?)
                && to.symlink_metadata().is_err()
            {
                ready.insert(folder.to_owned());
                match copy_file(&from, &to, &source.root, worktree, user) {
                    // The user's own tools are at work in the checkout.
                    Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                    copied => copied.map_err(|cause| {
                        io::Error::other(format!("{} could not be copied: {cause}", relative.display()))
                    })?,
                }
            }
        }
    }
    Ok(())
}

/// False if something that is no folder is in the way.
pub(super) fn make_folders(worktree: &Path, folder: &Path) -> io::Result<bool> {
    let mut place = worktree.to_owned();
    for name in folder {
        place.push(name);
        match place.symlink_metadata() {
            Ok(found) if found.is_dir() => {}
            Ok(_) => return Ok(false),
            Err(_) => fs::create_dir(&place)?,
        }
    }
    Ok(true)
}

fn copy_file(
    from: &Path,
    to: &Path,
    checkout: &Path,
    worktree: &Worktree,
    user: &Environment,
) -> io::Result<()> {
    if let Ok(target) = fs::read_link(from) {
        let leads_to = destination(from, &target);
        let is_inside = leads_to.starts_with(checkout);
        // A linked `.env` may lead to a file that is not copied, and must not be edited where it is.
        let is_settings = from.file_name().is_some_and(|name| name.to_string_lossy().starts_with(".env"));
        if from.is_file()
            && (is_settings
                || !is_inside && !worktree.guarded && !from.iter().any(|name| name == "node_modules"))
        {
            return fs::copy(from, to).map(drop);
        }
        let moved = leads_to.strip_prefix(checkout).map(|inner| worktree.path.join(inner));
        let target =
            if is_inside && target.is_relative() { target } else { moved.unwrap_or(leads_to.clone()) };
        return std::os::unix::fs::symlink(target, to);
    }
    coppice_git::copy_entry(from, to)?;
    // One from a clock that ran ahead would look newer than its sources.
    if to.metadata()?.modified()? > SystemTime::now() {
        fs::File::open(to)?.set_modified(SystemTime::UNIX_EPOCH)?;
    }
    // pnpm writes the checkout's path into these.
    if from.parent().is_some_and(|folder| folder.ends_with(".bin"))
        && let Ok(script) = fs::read_to_string(from)
    {
        fs::write(to, user.redirect(&script, &worktree.path, None))?;
    }
    Ok(())
}

/// Build tools go by times, so every source must be newer than anything that was built from the user's.
fn outdate_copies(worktree: &Worktree, builds: &[PathBuf]) -> Result<()> {
    let tracked = worktree.tracked()?;
    let own = cargo::package_names(&worktree.path, &tracked);
    for folder in
        builds.iter().filter(|folder| crate::support::files::is_plain_folder(&worktree.path, folder))
    {
        cargo::keep_only_dependencies(&worktree.path.join(folder), &own)?;
    }
    let now = SystemTime::now();
    for file in tracked.iter().map(|path| worktree.path.join(path)) {
        if file.symlink_metadata().is_ok_and(|found| found.is_file()) {
            fs::File::open(file)?.set_modified(now)?;
        }
    }
    worktree.refresh()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_projects_own_output_is_told_from_its_dependencies() {
        for path in [
            "dist/a.js",
            "apps/web/.next/x",
            "src/a.o",
            "node_modules/.cache/babel/x",
            "tsconfig.tsbuildinfo",
        ] {
            assert!(is_output(path), "{path}");
        }
        for path in [".env", "node_modules/react/dist/a.js", "vendor/x/build/a.php", "keys/build.pem"] {
            assert!(!is_output(path), "{path}");
        }
    }
}
