//! Reads and writes the files that are not the database's.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use coppice_core::{Error, ErrorCode, Result, limits};
use rustix::fs::{Mode, OFlags, openat};

use super::OrWarn;

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let written = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, content));
    written.map_err(|cause| Error::storage(format_args!("write {}", path.display()), cause))
}

/// Removes a file or a folder that is no longer needed, if it is there.
pub fn discard(path: &Path) {
    coppice_git::files::remove(path).or_warn(&format!("remove {}", path.display()));
}

/// A path in which `~/` stands for the user's home.
pub fn expand(path: &str) -> PathBuf {
    path.strip_prefix("~/")
        .zip(std::env::home_dir())
        .map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

/// Reads a file that a person wrote. `name` is what they would call it.
pub fn read_bounded(path: &Path, name: &str) -> Result<Vec<u8>> {
    let unreadable = |cause: io::Error| {
        Error::new(ErrorCode::NotFound, format!("Could not read {name}: {cause}"), "Check the path.")
    };
    // Opening a pipe would wait for ever.
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(unreadable(io::Error::other("it is not a regular file")));
    }
    take(File::open(path).map_err(unreadable)?, name)
}

pub fn take(file: File, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = file.take(limits::MESSAGE_BYTES as u64 + 1).read_to_end(&mut bytes);
    match read.map_err(|cause| Error::storage(format_args!("read {name}"), cause))? > limits::MESSAGE_BYTES {
        true => Err(Error::new(
            ErrorCode::LimitExceeded,
            format!("{name} is over the limit of 16 MiB"),
            "Use a smaller file.",
        )),
        false => Ok(bytes),
    }
}

/// Opens a regular file below `root`, where an agent may be swapping folders for links that lead out.
pub fn open_within(root: &Path, path: &Path) -> Option<File> {
    let root = root.canonicalize().ok()?;
    let real = root.join(path).canonicalize().ok()?;
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let step = |folder: File, name| openat(folder, name, flags, Mode::empty()).ok().map(File::from);
    let file = real.strip_prefix(&root).ok()?.iter().try_fold(File::open(&root).ok()?, step)?;
    file.metadata().ok()?.is_file().then_some(file)
}

/// Whether `folder` is a folder below `root`, with no link on the way.
pub fn is_plain_folder(root: &Path, folder: &Path) -> bool {
    let mut places = folder.ancestors().filter(|place| !place.as_os_str().is_empty());
    places.all(|place| root.join(place).symlink_metadata().is_ok_and(|found| found.is_dir()))
}

/// The space that a folder takes on its disk.
pub fn size(folder: &Path) -> u64 {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries
        .filter_map(|entry| entry.metadata().ok())
        .map(|found| std::os::unix::fs::MetadataExt::blocks(&found) * 512)
        .sum()
}

/// Gives a file new content and keeps its mode, without writing through a link.
pub fn replace(file: &Path, content: &[u8]) -> std::io::Result<()> {
    let mut fresh = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    std::io::Write::write_all(&mut fresh, content)?;
    fresh.as_file().set_permissions(file.symlink_metadata()?.permissions())?;
    fresh.persist(file).map(drop).map_err(|failure| failure.error)
}
