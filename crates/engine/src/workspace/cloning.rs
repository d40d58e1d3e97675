//! Copies what setup made in one worktree, and then from that copy into others. A copy is a reflink where the file
//! system has them. Files and links that name the first worktree are made to name the new one.

use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use coppice_core::paths;
use memchr::memmem;
use serde::{Deserialize, Serialize};

const MOST_THREADS: usize = 8;

/// All that a kept copy holds, by path from the top of a worktree.
#[derive(Default, Serialize, Deserialize)]
pub struct Listing {
    /// The worktree that it was made in.
    origin: String,
    tops: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    links: Vec<(PathBuf, PathBuf)>,
    /// With whether each names the origin.
    files: Vec<(PathBuf, bool)>,
}

fn walk(top: &Path) -> impl Iterator<Item = io::Result<(PathBuf, fs::Metadata)>> + use<> {
    // The walk would follow a link that it was started on.
    let is_link = top.is_symlink();
    let below = (!is_link)
        .then(|| ignore::WalkBuilder::new(top).standard_filters(false).build())
        .into_iter()
        .flatten();
    let paths = below.map(|entry| entry.map(ignore::DirEntry::into_path).map_err(io::Error::other));
    paths
        .chain(is_link.then(|| Ok(top.to_owned())))
        .map(|path| path.and_then(|path| Ok((path.clone(), path.symlink_metadata()?))))
}

/// The time of the latest change at or below `top`, and how many entries there are.
pub fn stamp(top: &Path) -> (Option<(i64, i64)>, usize) {
    let times: Vec<_> = walk(top).flatten().map(|(_, found)| (found.ctime(), found.ctime_nsec())).collect();
    (times.iter().max().copied(), times.len())
}

fn in_parallel<T: Sync>(items: &[T], work: impl Fn(usize, &T) -> io::Result<()> + Sync) -> io::Result<()> {
    let next = AtomicUsize::new(0);
    let work_through = || loop {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let Some(item) = items.get(index) else { return Ok(()) };
        work(index, item)?;
    };
    let count = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|_| scope.spawn(work_through)).collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap_or_else(|_| Err(io::Error::other("a copy panicked"))))
    })
}

/// Copies `tops` of `worktree` into `store`. `None` if they would not work anywhere else.
pub fn keep(worktree: &Path, tops: Vec<PathBuf>, store: &Path) -> io::Result<Option<Listing>> {
    let mut listing = Listing { origin: worktree.display().to_string(), ..Listing::default() };
    let real = worktree.canonicalize()?.display().to_string();
    let finders = [&listing.origin, &real].map(|path| memmem::Finder::new(path).into_owned());
    for entry in tops.iter().flat_map(|top| walk(&worktree.join(top))) {
        let (file, found) = entry?;
        let path = file.strip_prefix(worktree).map_err(io::Error::other)?.to_owned();
        if found.is_dir() {
            listing.folders.push(path);
        } else if found.is_symlink() {
            listing.links.push((path, fs::read_link(&file)?));
        } else if !found.is_file() {
            return Ok(None);
        } else if path.extension().is_none_or(|ending| ending != "pyc") {
            let content = fs::read(&file)?;
            let names_origin = finders.iter().any(|finder| finder.find(&content).is_some());
            if names_origin && (content.contains(&0) || str::from_utf8(&content).is_err()) {
                return Ok(None);
            }
            listing.files.push((path, names_origin));
        }
    }
    listing.tops = tops;
    // The worktree may be gone by the time of a clone, and its real path with it.
    listing.origin = if real == listing.origin { real } else { format!("{}\n{real}", listing.origin) };
    fs::create_dir_all(store)?;
    in_parallel(&listing.files, |index, (path, _)| {
        fs::copy(worktree.join(path), store.join(index.to_string())).map(drop)
    })?;
    Ok(Some(listing))
}

pub fn clone_into(listing: &Listing, store: &Path, worktree: &Path) -> io::Result<()> {
    let own = worktree.canonicalize()?.display().to_string();
    let moved = |text: &str| {
        listing
            .origin
            .lines()
            .fold(text.to_owned(), |text, origin| paths::redirect(&text, origin, "\0"))
            .replace('\0', &own)
    };
    for top in &listing.tops {
        let folder = top.parent().unwrap_or(top);
        if !super::include::make_folders(worktree, folder)? {
            return Err(io::Error::other(format!("{} is not a folder", folder.display())));
        }
        coppice_git::files::remove(&worktree.join(top))?;
    }
    listing.folders.iter().try_for_each(|folder| fs::create_dir(worktree.join(folder)))?;
    in_parallel(&listing.files, |index, (path, names_origin)| {
        let from = store.join(index.to_string());
        if !names_origin {
            return fs::copy(from, worktree.join(path)).map(drop);
        }
        fs::write(worktree.join(path), moved(&fs::read_to_string(&from)?))?;
        fs::set_permissions(worktree.join(path), from.metadata()?.permissions())
    })?;
    listing
        .links
        .iter()
        .try_for_each(|(path, target)| symlink(moved(&target.to_string_lossy()), worktree.join(path)))
}
