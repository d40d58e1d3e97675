//! Keeps a copy of a record whose holder is on another machine.
//!
//! The copy's files say how far it has got, so copying can be cut off at any byte and taken up again. The program's
//! end is never copied along with the rest: whoever keeps the copy records it once all else has been fetched.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::protocol::{Frame, malformed};
use crate::{Record, Signal, log};

const LONGEST_PIECE: u64 = 256 * 1024;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    signals: u64,
    segment: u64,
    output: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Signals,
    Output,
    /// The output goes on in a new segment. It has no bytes.
    NextSegment,
}

fn open_at(path: &Path, offset: u64) -> io::Result<File> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    Ok(file)
}

/// The number of the segment that is being written.
fn current_segment(folder: &Path) -> u64 {
    let names = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let number = |name: &str| name.strip_prefix("output.")?.strip_suffix(".log")?.parse::<u64>().ok();
    names.filter_map(|name| number(name.to_str()?)).max().map_or(0, |last| last + 1)
}

impl Record {
    /// The next piece that a copy at `position` lacks, which this then moves past.
    pub fn next_piece(&self, position: &mut Position) -> io::Result<Option<(Part, Vec<u8>)>> {
        let signals = self.signals_before_end(position.signals)?;
        if !signals.is_empty() {
            position.signals += signals.len() as u64;
            return Ok(Some((Part::Signals, signals)));
        }
        // Opened first: if it is renamed after this, it is still the segment that is wanted.
        let current = open_at(&self.folder.join(log::CURRENT), position.output);
        let is_full = position.segment < current_segment(&self.folder);
        let file = if is_full {
            open_at(&log::segment(&self.folder, position.segment), position.output)
        } else {
            current
        };
        let mut output = Vec::new();
        match file {
            Ok(file) => drop(file.take(LONGEST_PIECE).read_to_end(&mut output)?),
            // The holder has dropped that segment, or has yet to begin it.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(cause) => return Err(cause),
        }
        if !output.is_empty() {
            position.output += output.len() as u64;
            Ok(Some((Part::Output, output)))
        } else if is_full {
            position.segment += 1;
            position.output = 0;
            Ok(Some((Part::NextSegment, Vec::new())))
        } else {
            Ok(None)
        }
    }

    fn signals_before_end(&self, offset: u64) -> io::Result<Vec<u8>> {
        let mut file = BufReader::new(open_at(&self.spool(), offset)?);
        let mut lines = Vec::new();
        let mut line = Vec::new();
        while (lines.len() as u64) < LONGEST_PIECE && file.read_until(b'\n', &mut line)? > 0 {
            if !line.ends_with(b"\n") || is_end(&line) {
                break;
            }
            lines.append(&mut line);
        }
        Ok(lines)
    }
}

fn is_end(line: &[u8]) -> bool {
    serde_json::from_slice::<Signal>(line).is_ok_and(|signal| signal.is_end())
}

/// While this lasts, the copy counts as held.
pub struct Mirror {
    record: Record,
    lock: File,
}

fn append(path: &Path, bytes: &[u8]) -> io::Result<()> {
    File::options().create(true).append(true).open(path)?.write_all(bytes)
}

impl Mirror {
    pub fn open(record: Record) -> io::Result<Self> {
        let lock = record.lock()?;
        append(&record.spool(), &[])?;
        Ok(Self { record, lock })
    }

    pub fn position(&self) -> Position {
        let length = |path: &Path| path.metadata().map_or(0, |found| found.len());
        Position {
            signals: length(&self.record.spool()),
            segment: current_segment(&self.record.folder),
            output: length(&self.record.folder.join(log::CURRENT)),
        }
    }

    /// The bytes come from where an agent runs, so they are held to what a holder would write.
    pub fn add(&self, part: Part, bytes: &[u8]) -> io::Result<()> {
        let folder = &self.record.folder;
        let current = folder.join(log::CURRENT);
        match part {
            Part::Signals if bytes.split(|byte| *byte == b'\n').any(is_end) => Err(malformed()),
            Part::Signals => append(&self.record.spool(), bytes),
            Part::Output if current.metadata().is_ok_and(|found| found.len() > 2 * log::SEGMENT) => Ok(()),
            Part::Output => append(&current, bytes),
            Part::NextSegment => {
                let number = current_segment(folder);
                append(&current, &[])?;
                fs::rename(&current, log::segment(folder, number))?;
                let oldest = number.checked_sub(log::SEGMENTS);
                oldest.map_or(Ok(()), |oldest| fs::remove_file(log::segment(folder, oldest)))
            }
        }
    }

    /// Completes the copy. Without a `screen` that can be drawn, the last one is made from the output.
    pub fn finish(&self, screen: &[u8], end: &Signal) -> io::Result<()> {
        if matches!(Frame::read(&mut { screen }), Ok(Frame::Snapshot(size, _)) if size == size.bounded()) {
            fs::write(self.record.last_screen(), screen)?;
        }
        append(&self.record.spool(), &[&b"\n"[..], &serde_json::to_vec(end)?, b"\n"].concat())
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        // Closing is not enough: a child forked at this moment would keep the lock until its exec.
        let _ = self.lock.unlock();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Copies `most` pieces with a mirror that knows only what is on the disk.
    fn copy(from: &Record, to: &Record, most: usize) {
        let mirror = Mirror::open(to.clone()).unwrap();
        let mut position = mirror.position();
        for (part, bytes) in std::iter::from_fn(|| from.next_piece(&mut position).unwrap()).take(most) {
            mirror.add(part, &bytes).unwrap();
        }
    }

    #[test]
    fn a_copy_that_is_cut_off_again_and_again_has_everything_once_but_the_end() {
        let folder = tempfile::tempdir().unwrap();
        let [from, to] = ["from", "to"].map(|name| Record::at(folder.path().join(name)));
        let mut spool = from.claim().unwrap().unwrap();
        let mut log = log::Log::create(&from.folder).unwrap();
        for id in 0..10 {
            spool.append(&Signal::Pasted { id }).unwrap();
            log.write(&vec![id as u8; 1024 * 1024]).unwrap();
            copy(&from, &to, 3);
        }
        let end = Signal::Exited { code: Some(0), signal: None };
        spool.append(&end).unwrap();
        copy(&from, &to, usize::MAX);

        let pasted: Vec<_> = (0..10).map(|id| Signal::Pasted { id }).collect();
        assert_eq!(to.signals(0).unwrap().0, pasted);
        for name in [log::CURRENT, "output.000000.log"] {
            assert!(fs::read(to.folder.join(name)).unwrap() == fs::read(from.folder.join(name)).unwrap());
        }
        assert!(!to.is_held());
        Mirror::open(to.clone()).unwrap().finish(&[], &end).unwrap();
        assert_eq!(to.end(), Some(end));
    }
}
