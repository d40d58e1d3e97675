//! Keeps Python from importing the user's checkout, and `pip install` from changing the user's environment.
//!
//! An editable install is a path to the checkout, written inside a virtual environment. So a worktree gets an
//! overlay: a small environment of its own, in which those paths lead to the worktree, and which borrows
//! every other package from the user's.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::{Environment, Variables};

/// A larger program is linked to, since it is no script.
const LARGEST_SCRIPT: u64 = 1024 * 1024;

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

fn package_folders(prefix: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(&prefix.join("lib")).map(|version| version.join("site-packages")).filter(|folder| folder.is_dir())
}

/// The files by which Python finds an editable install.
fn is_pointer(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".pth")
        || name.ends_with(".egg-link")
        || (name.contains("editable") && name.starts_with('_') && name.ends_with(".py"))
}

/// `variables` have been redirected to the worktree already.
pub(super) fn adapt(
    user: &Environment,
    variables: &mut Variables,
    worktree: &Path,
    side: &Path,
) -> io::Result<()> {
    let folders = || user.get("PATH").unwrap_or_default().split(':');
    let has_python = |folder: &&str| {
        folder.starts_with('/')
            && ["python3", "python"].iter().any(|name| Path::new(folder).join(name).exists())
    };
    let Some(prefix) = folders().find(has_python).and_then(|bin| Path::new(bin).parent()) else {
        return Ok(());
    };
    if !prefix.join("pyvenv.cfg").exists() {
        put_worktree_first(user, variables, prefix, worktree);
        return Ok(());
    }
    let own = side.join("venv");
    if !own.exists() {
        overlay(user, prefix, &own, worktree)?;
    }
    // Setup may make the worktree's own, where the checkout has the user's. That one then comes first.
    let in_worktree = PathBuf::from(user.redirect_value(&prefix.to_string_lossy(), worktree));
    let is_inside = in_worktree != prefix;
    let mut path = Vec::new();
    for folder in folders() {
        let is_its_bin = Path::new(folder) == prefix.join("bin");
        if is_inside || !is_its_bin {
            path.push(user.redirect_value(folder, worktree));
        }
        if is_its_bin {
            path.push(own.join("bin").display().to_string());
        }
    }
    variables.insert("PATH".into(), path.join(":"));
    if !is_inside {
        variables.insert("VIRTUAL_ENV".into(), own.display().to_string());
    } else if !in_worktree.exists() {
        variables.remove("VIRTUAL_ENV");
    }
    Ok(())
}

/// For an editable install in conda, pyenv or the user's own packages.
fn put_worktree_first(user: &Environment, variables: &mut Variables, prefix: &Path, worktree: &Path) {
    let own_packages = user.get("HOME").map(|home| Path::new(home).join(".local"));
    let pointers =
        package_folders(prefix).chain(own_packages.iter().flat_map(|prefix| package_folders(prefix)));
    let mut roots = Vec::new();
    for file in pointers.flat_map(|folder| entries(&folder)).filter(|file| is_pointer(file)) {
        // A finder's script names each package's own folder, and the other kinds the folder above.
        let names_packages = file.extension().is_some_and(|ending| ending == "py");
        let text = fs::read_to_string(file).unwrap_or_default();
        for path in text.split(['\n', '\'', '"']).filter(|piece| piece.starts_with('/')) {
            let moved = PathBuf::from(user.redirect(path, worktree, None));
            let root = moved.parent().filter(|_| names_packages).unwrap_or(&moved);
            if root.starts_with(worktree) {
                roots.push(root.display().to_string());
            }
        }
    }
    if !roots.is_empty() {
        roots.splice(..0, variables.remove("PYTHONPATH"));
        variables.insert("PYTHONPATH".into(), roots.join(":"));
    }
}

/// Makes `to` an overlay of the virtual environment `from`.
pub fn overlay(user: &Environment, from: &Path, to: &Path, worktree: &Path) -> io::Result<()> {
    let parent = to.parent().unwrap_or(to);
    fs::create_dir_all(parent)?;
    let fresh = tempfile::tempdir_in(parent)?;
    let copy = |file: &Path| {
        let place = fresh.path().join(file.strip_prefix(from).unwrap_or(file));
        fs::create_dir_all(place.parent().unwrap_or(&place))?;
        let found = file.symlink_metadata()?;
        if found.is_symlink() {
            return coppice_git::copy_entry(file, &place);
        }
        match (found.is_file() && found.len() < LARGEST_SCRIPT).then(|| fs::read_to_string(file)) {
            Some(Ok(text)) => {
                fs::write(&place, user.redirect(&text, worktree, Some((from, to))))?;
                fs::set_permissions(&place, found.permissions())
            }
            _ => std::os::unix::fs::symlink(file, place),
        }
    };
    copy(&from.join("pyvenv.cfg"))?;
    entries(&from.join("bin")).try_for_each(|file| copy(&file))?;
    if from.join("lib64").is_symlink() {
        copy(&from.join("lib64"))?;
    }
    for packages in package_folders(from) {
        entries(&packages).filter(|file| is_pointer(file)).try_for_each(|file| copy(&file))?;
        let own = fresh.path().join(packages.strip_prefix(from).unwrap_or(&packages));
        fs::create_dir_all(&own)?;
        // Python reads these in order of name, and none in a folder that one of them adds.
        fs::write(own.join("00-borrowed-packages.pth"), format!("{}\n", packages.display()))?;
    }
    match fs::rename(fresh.path(), to) {
        // Another of the task's programs has just made it.
        Err(_) if to.exists() => Ok(()),
        renamed => renamed,
    }
}
