//! How each system is asked to report changes to files.
//!
//! Linux charges for each folder, so a whole tree would spend the user's watches on a `node_modules`. macOS charges
//! for each root, however much is below it, and allows one root for every twelve files that a process may open.

use std::path::Path;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::System;

/// The most that every version of macOS grants.
const OPEN_FILES: u64 = 10_240;

#[derive(Debug, PartialEq, Eq)]
pub struct Root<'a> {
    pub folder: &'a Path,
    pub is_recursive: bool,
}

/// What to watch in order to hear of the files directly in each of `folders`.
pub fn roots<'a>(system: System, folders: impl IntoIterator<Item = &'a Path>) -> Vec<Root<'a>> {
    let is_recursive = system == System::MacOs;
    let mut folders: Vec<_> = folders.into_iter().collect();
    folders.sort();
    folders.dedup_by(|later, earlier| later == earlier || (is_recursive && later.starts_with(earlier)));
    folders.into_iter().map(|folder| Root { folder, is_recursive }).collect()
}

/// What the user can do when the system refuses a watch.
pub fn advice(system: System) -> &'static str {
    match system {
        System::Linux => {
            "Close programs that watch many files, or raise fs.inotify.max_user_watches and \
            fs.inotify.max_user_instances with `sysctl`."
        }
        System::MacOs => "Close some tasks, or raise the limit on open files and restart the engine.",
    }
}

/// macOS starts a program with 256, which is 21 roots. Linux's usual 1,024 is too few for a hundred pods.
pub fn raise_open_file_limit() -> std::io::Result<()> {
    let limit = getrlimit(Resource::Nofile);
    match raised(limit.current, limit.maximum) {
        Some(wanted) => Ok(setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit })?),
        None => Ok(()),
    }
}

fn raised(current: Option<u64>, maximum: Option<u64>) -> Option<u64> {
    current.filter(|current| *current < OPEN_FILES).map(|_| maximum.unwrap_or(OPEN_FILES).min(OPEN_FILES))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mac_watches_each_tree_once_and_linux_each_folder() {
        let folders = ["/a/src/deep", "/a-b", "/a", "/a/src", "/a"].map(Path::new);
        let plan = |system| -> Vec<_> {
            roots(system, folders)
                .iter()
                .map(|root| (root.folder.to_str().unwrap(), root.is_recursive))
                .collect()
        };
        assert_eq!(plan(System::MacOs), [("/a", true), ("/a-b", true)]);
        assert_eq!(
            plan(System::Linux),
            ["/a", "/a/src", "/a/src/deep", "/a-b"].map(|folder| (folder, false))
        );
    }

    #[test]
    fn only_a_low_limit_on_open_files_is_raised() {
        assert_eq!(raised(Some(256), None), Some(10_240));
        assert_eq!(raised(Some(256), Some(4096)), Some(4096));
        assert_eq!(raised(Some(1024), Some(524_288)), Some(10_240));
        assert_eq!(raised(Some(65_536), Some(524_288)), None);
        assert_eq!(raised(None, None), None);
    }
}
