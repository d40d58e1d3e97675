//! What a run leaves on disk. It is written by the holder alone, and can be read at any time.

use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::protocol::{Frame, Size};
use crate::scan::{Piece, Scanner};
use crate::screen::Screen;
use crate::{Status, log};

const MOST_UNWRITTEN: usize = 1024 * 1024;

/// One line of the spool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    NotStarted {
        cause: String,
    },
    Status(Status),
    /// The text with this id is about to be submitted.
    Pasted {
        id: i64,
    },
    /// The human submitted or cleared a draft.
    DraftEnded {
        submitted: bool,
    },
    Note(serde_json::Value),
    /// `code` is absent after death by a signal.
    Exited {
        code: Option<i32>,
        signal: Option<i32>,
    },
}

impl Signal {
    pub fn is_end(&self) -> bool {
        matches!(self, Self::Exited { .. } | Self::NotStarted { .. })
    }
}

#[derive(Debug, Clone)]
pub struct Record {
    pub(crate) folder: PathBuf,
}

/// The holder's end of the spool. Holding it keeps the run's lock.
pub(crate) struct Spool {
    file: File,
    /// What a full disk has not yet taken.
    unwritten: Vec<u8>,
    _lock: File,
}

impl Record {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Takes the run for this process; `None` if some holder has had it. A run starts at most once.
    pub(crate) fn claim(&self) -> io::Result<Option<Spool>> {
        let lock = self.lock()?;
        match File::options().create_new(true).append(true).open(self.spool()) {
            Ok(file) => Ok(Some(Spool { file, unwritten: Vec::new(), _lock: lock })),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(crate) fn lock(&self) -> io::Result<File> {
        std::fs::create_dir_all(&self.folder)?;
        let lock = File::options().create(true).append(true).open(self.folder.join("lock"))?;
        // Shared, so that this waits only for a probe by `is_held`, never for another holder.
        lock.lock_shared()?;
        Ok(lock)
    }

    pub fn was_claimed(&self) -> bool {
        self.spool().exists()
    }

    /// A lock, not a process id, proves that the holder is alive.
    pub fn is_held(&self) -> bool {
        let Ok(lock) = File::open(self.folder.join("lock")) else { return false };
        let held = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        // Closing is not enough: a child forked at this moment would keep the lock until its exec.
        let _ = lock.unlock();
        held
    }

    /// The signals from byte `offset` on, and the offset after them.
    pub fn signals(&self, mut offset: u64) -> io::Result<(Vec<Signal>, u64)> {
        let mut file = BufReader::new(File::open(self.spool())?);
        file.seek(SeekFrom::Start(offset))?;
        let mut signals = Vec::new();
        let mut line = Vec::new();
        while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            offset += line.len() as u64;
            signals.extend(serde_json::from_slice(&line).ok());
            line.clear();
        }
        Ok((signals, offset))
    }

    /// The program has ended, or never started, and the record is complete.
    pub fn has_ended(&self) -> bool {
        self.end().is_some()
    }

    pub fn end(&self) -> Option<Signal> {
        self.signals(0).ok()?.0.into_iter().find(Signal::is_end)
    }

    pub fn last_output(&self) -> Option<SystemTime> {
        self.folder.join(log::CURRENT).metadata().and_then(|found| found.modified()).ok()
    }

    /// The screen that the run ended on, for a viewer.
    pub fn last_snapshot(&self) -> Frame {
        let saved = File::open(self.last_screen()).and_then(|mut file| Frame::read(&mut file));
        // A holder that was killed saved nothing, but its log is there.
        saved.unwrap_or_else(|_| replay(Size::INITIAL, &log::tail(&self.folder)).snapshot())
    }

    pub fn last_text(&self) -> String {
        match self.last_snapshot() {
            Frame::Snapshot(size, bytes) => replay(size, &bytes).text(),
            _ => String::new(),
        }
    }

    /// The last MiB that the program printed, as plain text. Unlike a screen's, it is not cut to the scrollback.
    pub fn printed(&self) -> String {
        let plain = anstream::adapter::strip_bytes(&log::tail(&self.folder)).into_vec();
        let plain = String::from_utf8_lossy(&plain);
        // A progress bar redraws its line.
        let lines = plain.lines().map(|line| line.trim_end().rsplit('\r').next().unwrap_or_default());
        lines.collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
    }

    pub(crate) fn last_screen(&self) -> PathBuf {
        self.folder.join("screen")
    }

    pub(crate) fn spool(&self) -> PathBuf {
        self.folder.join("signals.jsonl")
    }
}

impl Spool {
    pub(crate) fn append(&mut self, signal: &Signal) -> io::Result<()> {
        if self.unwritten.len() < MOST_UNWRITTEN || matches!(signal, Signal::Exited { .. }) {
            serde_json::to_writer(&mut self.unwritten, signal)?;
            self.unwritten.push(b'\n');
        }
        self.flush()
    }

    /// A reader takes only whole lines, so one may be written in parts.
    pub(crate) fn flush(&mut self) -> io::Result<()> {
        while !self.unwritten.is_empty() {
            let written = self.file.write(&self.unwritten)?;
            self.unwritten.drain(..written);
        }
        Ok(())
    }

    pub(crate) fn is_behind(&self) -> bool {
        !self.unwritten.is_empty()
    }
}

pub(crate) fn replay(size: Size, bytes: &[u8]) -> Screen {
    let mut screen = Screen::new(size);
    let mut scanner = Scanner::default();
    for (index, chunk) in bytes.chunks(16 * 1024).enumerate() {
        if index > 0 {
            screen.compact();
        }
        scanner.feed(chunk, |piece: Piece| screen.take(&piece));
    }
    screen
}

/// Takes output as a holder does, with a compaction, a snapshot and a resize between its parts.
pub fn digest<'a>(parts: impl Iterator<Item = &'a [u8]>) -> String {
    let mut screen = Screen::new(Size { cols: 20, rows: 4 });
    let mut scanner = Scanner::default();
    let mut tracker = crate::status::Tracker::default();
    for part in parts {
        scanner.feed(part, |piece| {
            screen.take(&piece);
            if let Piece::Report(body) = piece {
                tracker.report(body);
            }
        });
        screen.snapshot();
        screen.compact();
        screen.resize(Size { cols: part.len() as u16 % 32, rows: part.len() as u16 % 7 });
    }
    screen.text()
}
