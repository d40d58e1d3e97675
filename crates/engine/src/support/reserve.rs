//! Space that is set aside, so that an engine can start on a full disk and clear the trash.

use std::fs;
use std::path::Path;

use coppice_api::Home;

use super::{OrWarn, files};

const SIZE: u64 = 2 * 1024 * 1024;

/// The bytes that an ordinary user may still write beside `path`.
pub fn free_space(path: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(path).ok()?;
    // Some file systems give no size at all.
    (disk.f_blocks > 0).then(|| disk.f_bavail.saturating_mul(disk.f_frsize))
}

pub fn is_full(path: &Path) -> bool {
    free_space(path).is_some_and(|free| free < SIZE / 4)
}

/// Gives the space up if the disk is full, and takes it again once there is plenty.
pub fn adjust(home: &Home) {
    let file = home.data().join("reserve");
    if is_full(home.data()) {
        files::discard(&file);
    } else if !file.exists() && free_space(home.data()).is_some_and(|free| free > SIZE * 2) {
        let allocate = |file| Ok(rustix::fs::fallocate(file, rustix::fs::FallocateFlags::empty(), 0, SIZE)?);
        fs::File::create(file).and_then(allocate).or_warn("set space aside");
    }
}
