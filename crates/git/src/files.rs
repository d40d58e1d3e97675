//! Small file operations that never follow a link.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use git2::{ObjectType, Oid};

/// Removes a file, a link or a folder, if there is one.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(()),
        Err(cause) => Err(cause),
    }
}

/// Git trusts a file's recorded times only if they are older than the index, so a copy must keep its age.
pub(crate) fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    fs::File::open(to)?.set_modified(from.metadata()?.modified()?)
}

/// Names the content of a file, or where a link leads. `None` for anything else.
pub fn fingerprint(path: &Path) -> Option<String> {
    match fs::read_link(path) {
        Ok(target) => Some(target.to_string_lossy().into_owned()),
        Err(_) if path.is_file() => Oid::hash_file(ObjectType::Blob, path).ok().map(|id| id.to_string()),
        Err(_) => None,
    }
}

/// Where a link at `link` with this `target` leads, by its spelling alone.
pub fn destination(link: &Path, target: &Path) -> PathBuf {
    let mut path = PathBuf::new();
    for part in link.parent().unwrap_or(link).join(target).components() {
        if part == Component::ParentDir {
            path.pop();
        } else {
            path.push(part);
        }
    }
    path
}

/// As one word of a shell script.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub(crate) fn write_script(file: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    fs::write(file, text)?;
    fs::set_permissions(file, fs::Permissions::from_mode(0o755))
}

pub(crate) fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

/// A folder as an entry of `GIT_ALTERNATE_OBJECT_DIRECTORIES`, in which a bare colon would end it.
pub(crate) fn as_alternate(folder: &Path) -> String {
    format!("\"{}\"", folder.to_string_lossy().replace('\\', r"\\").replace('"', "\\\""))
}
