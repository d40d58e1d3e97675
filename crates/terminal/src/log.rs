//! The raw output of a run. It is kept in 8 MiB segments, so that dropping all but the last
//! 64 MiB never means copying.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub const CURRENT: &str = "output.log";
pub const SEGMENT: u64 = 8 * 1024 * 1024;
pub const SEGMENTS: u64 = 8;

/// Where the log's segment of this number is, once it is full.
pub fn segment(folder: &Path, number: u64) -> PathBuf {
    folder.join(format!("output.{number:06}.log"))
}

pub struct Log {
    folder: PathBuf,
    file: File,
    written: u64,
    finished: u64,
}

impl Log {
    pub fn create(folder: &Path) -> io::Result<Self> {
        Ok(Self { folder: folder.into(), file: File::create(folder.join(CURRENT))?, written: 0, finished: 0 })
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.written >= SEGMENT {
            self.rotate()?;
        }
        self.written += bytes.len() as u64;
        self.file.write_all(bytes)
    }

    fn rotate(&mut self) -> io::Result<()> {
        let segment = |number: u64| segment(&self.folder, number);
        fs::rename(self.folder.join(CURRENT), segment(self.finished))?;
        self.file = File::create(self.folder.join(CURRENT))?;
        self.written = 0;
        self.finished += 1;
        self.finished.checked_sub(SEGMENTS + 1).map_or(Ok(()), |oldest| fs::remove_file(segment(oldest)))
    }
}

/// Enough of the end of the log to redraw a screen from.
pub fn tail(folder: &Path) -> Vec<u8> {
    let mut bytes = fs::read(folder.join(CURRENT)).unwrap_or_default();
    bytes.split_off(bytes.len().saturating_sub(1024 * 1024))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_64_mib_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let mut log = Log::create(folder.path()).unwrap();
        for number in 0..81 {
            log.write(&vec![number; 1024 * 1024]).unwrap();
        }
        let kept: u64 =
            fs::read_dir(&folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
        assert_eq!(kept, 65 * 1024 * 1024);
        assert_eq!(tail(folder.path()), vec![80; 1024 * 1024]);
    }
}
