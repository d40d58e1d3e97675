//! The files of submodules, for a sandbox to read. Git on the host fetches nothing for a sandbox, which could name
//! any address, so they come from the copies that the user's checkout has.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::run::{Git, git};
use crate::{Repo, Result, Worktree};

fn is_plain(path: &str) -> bool {
    !path.is_empty() && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

impl Repo {
    /// Returns the path of each submodule of the worktree's HEAD, with a folder in `store` that has its files.
    pub fn export_submodules(&self, worktree: &Worktree, store: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut exported = Vec::new();
        if !worktree.path.join(".gitmodules").exists() {
            return Ok(exported);
        }
        for link in links(&|arguments| worktree.git(arguments), &self.common, "HEAD")? {
            let folder = store.join(&link.commit);
            if !folder.exists() {
                fs::create_dir_all(store)?;
                let unfinished = tempfile::tempdir_in(store)?;
                export(&link, unfinished.path())?;
                // Another task may have got there first.
                fs::rename(unfinished.path(), &folder)
                    .or_else(|cause| if folder.exists() { Ok(()) } else { Err(cause) })?;
            }
            exported.push((link.path.into(), folder));
        }
        Ok(exported)
    }
}

struct Link {
    path: String,
    commit: String,
    git_folder: PathBuf,
}

fn in_module(git_folder: &Path, files: &Path, arguments: &[&str]) -> Git {
    let off =
        [("core.hooksPath", "/dev/null"), ("core.sparseCheckout", "false"), ("submodule.recurse", "false")];
    let off = off.map(|(key, value)| (key.to_owned(), value.to_owned()));
    git(files, arguments).config(&off).env("GIT_DIR", git_folder).env("GIT_WORK_TREE", files)
}

/// The submodules of `commit` whose own commit the user has.
fn links(git: &dyn Fn(&[&str]) -> Git, git_folder: &Path, commit: &str) -> Result<Vec<Link>> {
    let blob = format!("{commit}:.gitmodules");
    let listed = git(&["config", "--blob", &blob, "--get-regexp", "-z", r"^submodule\..*\.path$"]).fields();
    let mut links = Vec::new();
    for entry in listed.unwrap_or_default() {
        let named = entry.strip_prefix("submodule.").and_then(|entry| entry.split_once(".path\n"));
        let Some((name, path)) = named.filter(|(name, path)| is_plain(name) && is_plain(path)) else {
            continue;
        };
        let git_folder = git_folder.join("modules").join(name);
        let linked = git(&["rev-parse", "--quiet", "--verify", &format!("{commit}:{path}")]).optional()?;
        let Some(commit) = linked.filter(|_| git_folder.is_dir()) else { continue };
        if in_module(&git_folder, &git_folder, &["cat-file", "-e", &format!("{commit}^{{commit}}")])
            .succeeds()?
        {
            links.push(Link { path: path.into(), commit, git_folder });
        }
    }
    Ok(links)
}

fn export(Link { commit, git_folder, .. }: &Link, folder: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let index = scratch.path().join("index");
    in_module(git_folder, folder, &["read-tree", "--reset", "-u", commit]).index(Some(&index)).run()?;
    for inner in links(&|arguments| in_module(git_folder, folder, arguments), git_folder, commit)? {
        export(&inner, &folder.join(&inner.path))?;
    }
    Ok(())
}
