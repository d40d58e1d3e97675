//! Lists a worktree's files, for copying them to another machine and back. Names are kept byte for byte.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use crate::{Result, Worktree};

impl Worktree {
    fn listed(&self, arguments: &[&str]) -> Result<Vec<Vec<u8>>> {
        let output = self.git(&["ls-files", "-z"]).args(arguments).bytes()?;
        Ok(output.split(|byte| *byte == 0).filter(|entry| !entry.is_empty()).map(Vec::from).collect())
    }

    fn paths(&self, arguments: &[&str]) -> Result<Vec<PathBuf>> {
        Ok(self.listed(arguments)?.iter().map(|path| OsStr::from_bytes(path).into()).collect())
    }

    /// Each entry's object id and path.
    fn entries(&self, arguments: &[&str]) -> Result<Vec<(String, PathBuf)>> {
        let parse = |entry: &Vec<u8>| {
            let tab = entry.iter().position(|byte| *byte == b'\t')?;
            let id = str::from_utf8(&entry[..tab]).ok()?.split(' ').nth(1)?;
            Some((id.to_owned(), OsStr::from_bytes(&entry[tab + 1..]).into()))
        };
        Ok(self.listed(arguments)?.iter().filter_map(parse).collect())
    }

    /// The files that are tracked or not ignored. A nested repository is listed as its folder, with a slash.
    pub fn work_files(&self) -> Result<Vec<PathBuf>> {
        self.paths(&["--cached", "--others", "--exclude-standard"])
    }

    /// The paths that a checkout of the index would not make as they are here, ignored files included.
    pub fn unlike_index(&self) -> Result<Vec<PathBuf>> {
        let mut paths = self.paths(&["--modified", "--others"])?;
        paths.extend(self.entries(&["--unmerged"])?.into_iter().map(|(_, path)| path));
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    /// The blob and the path of each tracked file that goes through a filter, such as Git LFS.
    pub fn filtered(&self) -> Result<Vec<(String, PathBuf)>> {
        self.entries(&["--stage", "--", ".", ":(exclude,attr:!filter)"])
    }
}
