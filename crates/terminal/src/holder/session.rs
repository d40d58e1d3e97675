//! The state that a holder's threads share, and the changes to it.

use std::collections::HashMap;
use std::io;
use std::sync::mpsc::SyncSender;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use portable_pty::{MasterPty, PtySize};

use super::input::Job;
use crate::draft::Draft;
use crate::log::Log;
use crate::protocol::{Size, Spec};
use crate::record::Spool;
use crate::scan::{Piece, Scanner};
use crate::screen::{Effect, Screen};
use crate::status::{Source, Tracker};
use crate::{Phase, Record, Signal, Status, tree};

/// A viewer that falls this far behind gets a snapshot instead. It never slows the program.
const VIEWER_BACKLOG: usize = 1024 * 1024;
/// Output this soon after a key or a resize is an echo, not a sign of work.
const ECHO: Duration = Duration::from_millis(250);
const TIDY_EVERY: Duration = Duration::from_millis(500);
/// Of the changes of status between two tidyings, only so many and the last are recorded.
const MOST_CHANGES: u32 = 50;
const SILENCE: Duration = Duration::from_secs(3);

pub struct Shared {
    pub spec: Spec,
    pub jobs: SyncSender<Job>,
    /// Held while processes are ended or a helper is started, so that neither catches the other.
    pub family: Mutex<tree::Ended>,
    /// There is something for viewers.
    pub drawn: Condvar,
    /// A signal was recorded, or a connection ended.
    pub changed: Condvar,
    untidy: Condvar,
    session: Mutex<Session>,
}

pub struct Session {
    pub screen: Screen,
    pub tracker: Tracker,
    pub draft: Draft,
    /// Each viewer's unsent output; `None` when it is due a snapshot.
    pub viewers: HashMap<u64, Option<Vec<u8>>>,
    pub connections: u32,
    /// Someone was watching when the program ended.
    pub end_was_seen: bool,
    pub signals: u64,
    pub ended: bool,
    pub latch_open: bool,
    /// Text was submitted, and the program has not been seen to start on it.
    pub unconfirmed: bool,
    pub last_key: Option<Instant>,
    changes: u32,
    unrecorded: Option<Status>,
    is_untidy: bool,
    last_output: Instant,
    spool: Spool,
    log: Log,
    pty: Box<dyn MasterPty + Send>,
}

pub fn pty_size(size: Size) -> PtySize {
    PtySize { cols: size.cols, rows: size.rows, pixel_width: 0, pixel_height: 0 }
}

impl Session {
    pub fn new(spec: &Spec, spool: Spool, pty: Box<dyn MasterPty + Send>) -> io::Result<Self> {
        Ok(Self {
            screen: Screen::new(Size::INITIAL),
            tracker: Tracker::default(),
            draft: Draft::default(),
            viewers: HashMap::new(),
            connections: 0,
            end_was_seen: false,
            signals: 0,
            ended: false,
            latch_open: false,
            unconfirmed: false,
            last_key: None,
            changes: 0,
            unrecorded: None,
            is_untidy: false,
            last_output: Instant::now(),
            spool,
            log: Log::create(&spec.folder)?,
            pty,
        })
    }
}

impl Shared {
    pub fn new(session: Session, spec: Spec, jobs: SyncSender<Job>) -> Self {
        let (drawn, changed, untidy) = Default::default();
        Self { spec, jobs, family: Mutex::default(), drawn, changed, untidy, session: Mutex::new(session) }
    }

    /// A panic in one thread must not take the program's terminal away.
    pub fn lock(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wait(&self, on: &Condvar, until: impl Fn(&Session) -> bool) -> MutexGuard<'_, Session> {
        on.wait_while(self.lock(), |session| !until(session)).unwrap_or_else(PoisonError::into_inner)
    }

    /// A full disk delays the record, and never the program.
    pub fn record(&self, session: &mut Session, signal: &Signal) {
        if session.spool.append(signal).is_err() {
            self.note_untidy(session);
        }
        session.signals += 1;
        self.changed.notify_all();
    }

    pub fn announce(&self, session: &mut Session, status: Option<Status>) {
        let Some(status) = status else { return };
        if !status.guessed && (status.phase == Phase::Working || status.phase.is_dialog()) {
            session.unconfirmed = false;
        }
        session.changes += 1;
        self.note_untidy(session);
        match session.changes > MOST_CHANGES {
            true => session.unrecorded = Some(status),
            false => self.record(session, &Signal::Status(status)),
        }
    }

    fn note_untidy(&self, session: &mut Session) {
        if !std::mem::replace(&mut session.is_untidy, true) {
            self.untidy.notify_one();
        }
    }

    /// Does, a moment later, what would cost too much to do at once. Sleeps while there is nothing to do.
    pub fn tidy(&self) {
        loop {
            drop(self.wait(&self.untidy, |session| session.is_untidy));
            std::thread::sleep(TIDY_EVERY);
            let session = &mut *self.lock();
            if session.screen.can_compact() {
                session.screen.compact();
            }
            self.catch_up(session);
            session.is_untidy = session.spool.is_behind();
        }
    }

    fn catch_up(&self, session: &mut Session) {
        session.changes = 0;
        if let Some(status) = session.unrecorded.take() {
            self.record(session, &Signal::Status(status));
        } else if session.spool.is_behind() && session.spool.flush().is_ok() {
            session.signals += 1;
            self.changed.notify_all();
        }
    }

    pub fn set(&self, session: &mut Session, source: Source, phase: Phase, message: Option<String>) {
        let status = session.tracker.set(source, phase, message);
        self.announce(session, status);
    }

    pub fn output(&self, scanner: &mut Scanner, bytes: &[u8]) {
        let session = &mut *self.lock();
        let _ = session.log.write(bytes);
        scanner.feed(bytes, |piece| {
            session.screen.take(&piece);
            match piece {
                Piece::Output(bytes) => session.viewers.values_mut().for_each(|backlog| match backlog {
                    Some(unsent) if unsent.len() < VIEWER_BACKLOG => unsent.extend_from_slice(bytes),
                    _ => *backlog = None,
                }),
                Piece::Report(body) => {
                    let status = session.tracker.report(body);
                    self.announce(session, status);
                }
                _ => {}
            }
        });
        for effect in session.screen.effects() {
            match effect {
                // A program that asks without reading gets no answers, rather than a growing queue.
                Effect::Answer(text) => drop(self.jobs.try_send(Job::Answer(text))),
                Effect::Title(title) => {
                    if let Some((_, phase)) = self.spec.titles.iter().find(|(text, _)| title.contains(text)) {
                        self.set(session, Source::Hook, *phase, None);
                    }
                }
            }
        }
        if session.tracker.guesses() && session.last_key.is_none_or(|key| key.elapsed() > ECHO) {
            session.last_output = Instant::now();
            self.set(session, Source::Output, Phase::Working, None);
        }
        if session.screen.can_compact() {
            self.note_untidy(session);
        }
        if !session.viewers.is_empty() {
            self.drawn.notify_all();
        }
    }

    /// Withdraws the guess that a program works once it stops printing. Sleeps while there is no guess.
    pub fn notice_silence(&self) {
        loop {
            let mut session = self.wait(&self.changed, |session| {
                let status = &session.tracker.status;
                status.serial == 0 || !status.guessed || status.phase == Phase::Working
            });
            if !session.tracker.guesses() {
                return;
            }
            let Some(left) = SILENCE.checked_sub(session.last_output.elapsed()) else {
                self.set(&mut session, Source::Output, Phase::Unknown, None);
                continue;
            };
            drop(session);
            std::thread::sleep(left);
        }
    }

    pub fn resize(&self, size: Size) {
        let mut session = self.lock();
        let size = size.bounded();
        if size != session.screen.size() {
            session.screen.resize(size);
            session.last_key = Some(Instant::now());
            let _ = session.pty.resize(pty_size(size));
            session.viewers.values_mut().for_each(|backlog| *backlog = None);
            self.drawn.notify_all();
        }
    }

    /// Returns all that this holder has ended so far.
    pub fn end_tree(&self) -> io::Result<tree::Ended> {
        let mut total = self.family.lock().unwrap_or_else(PoisonError::into_inner);
        let now = match tree::is_surely_empty() {
            true => tree::Ended::default(),
            false => tree::end(&self.spec.socket, Some(std::process::id()))?,
        };
        *total = tree::Ended { ended: total.ended + now.ended, survivors: now.survivors };
        Ok(total.clone())
    }

    /// Saves the last screen and the exit.
    pub fn finish(&self, record: &Record, exited: &Signal) {
        let mut session = self.lock();
        self.catch_up(&mut session);
        let screen = session.screen.snapshot().encode();
        let mut is_saved = std::fs::write(record.last_screen(), &screen).is_ok();
        // The exit is the program's result, so the holder stays until the disk has room for it.
        let mut outcome = session.spool.append(exited);
        while outcome.is_err_and(|error| {
            matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
        }) {
            drop(session);
            std::thread::sleep(TIDY_EVERY);
            session = self.lock();
            is_saved = is_saved || std::fs::write(record.last_screen(), &screen).is_ok();
            outcome = session.spool.flush();
        }
        session.ended = true;
        session.signals += 1;
        self.changed.notify_all();
        // Before any watcher hears of the end, since the next holder may use the same path.
        self.spec.remove_sockets();
        self.drawn.notify_all();
    }

    pub fn await_connections(&self, longest: Duration) {
        drop(self.changed.wait_timeout_while(self.lock(), longest, |session| session.connections > 0));
    }
}
