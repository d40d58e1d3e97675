//! The only writer to the PTY. Checking that typing is safe and typing happen on this one
//! thread, so the human's keys can never come between them.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, Sender};
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::session::{Session, Shared};
use crate::draft::{self, Draft};
use crate::protocol::{Refusal, Reply};
use crate::{Phase, Signal};

/// Some CLIs take an Enter that they read soon after a paste as part of it.
const BEFORE_ENTER: Duration = Duration::from_millis(300);
/// A program may never draw a paste, or never stop drawing.
const LONGEST_BEFORE_ENTER: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(25);
const BETWEEN_KEYS: Duration = Duration::from_millis(100);

pub enum Job {
    /// The reply to a terminal query.
    Answer(String),
    /// From the human.
    Keys(Vec<u8>),
    Paste {
        id: i64,
        text: String,
        vouched: bool,
        reply: Sender<Reply>,
    },
    Press {
        serial: u64,
        keys: Vec<String>,
        reply: Sender<Reply>,
    },
}

struct Jobs {
    queue: Receiver<Job>,
    /// One that came during a paste.
    held: Option<Job>,
}

impl Jobs {
    fn next(&mut self) -> Option<Job> {
        self.held.take().or_else(|| self.queue.recv().ok())
    }

    /// A program may not go on until its query is answered.
    fn answer_queries(&mut self, pty: &mut impl Write) -> io::Result<()> {
        while self.held.is_none()
            && let Ok(job) = self.queue.try_recv()
        {
            match job {
                Job::Answer(text) => pty.write_all(text.as_bytes())?,
                other => self.held = Some(other),
            }
        }
        Ok(())
    }
}

/// Never returns: dropping portable-pty's writer types a newline, which could accept a dialog.
pub fn write(shared: &Shared, mut pty: impl Write, queue: Receiver<Job>) {
    let answer = |to: Sender<Reply>, refusal: Option<Refusal>| {
        drop(to.send(refusal.map_or(Reply::Done, Reply::Refused)))
    };
    let mut jobs = Jobs { queue, held: None };
    while let Some(job) = jobs.next() {
        let _ = match job {
            Job::Answer(text) => pty.write_all(text.as_bytes()),
            Job::Keys(keys) => {
                track(shared, &keys);
                pty.write_all(&keys)
            }
            Job::Paste { id, text, vouched, reply } => {
                paste(shared, &mut pty, &mut jobs, id, &text, vouched).map(|refusal| answer(reply, refusal))
            }
            Job::Press { serial, keys, reply } => {
                press(shared, &mut pty, serial, &keys).map(|refusal| answer(reply, refusal))
            }
        };
    }
}

fn track(shared: &Shared, keys: &[u8]) {
    let mut session = shared.lock();
    session.last_key = Some(Instant::now());
    let status = session.tracker.status.clone();
    // Keys in a dialog do not reach the input box.
    if status.phase.is_dialog() || draft::is_report(keys) {
        return;
    }
    if std::mem::take(&mut session.unconfirmed) {
        session.draft.suspect();
    }
    let had_draft = session.draft.exists();
    let submitted = session.draft.keys(keys);
    // An interrupted agent may put the prompt back in its input box.
    if keys == b"\x1b" && status.phase == Phase::Working && !status.guessed {
        session.draft.suspect();
    }
    if submitted || (had_draft && !session.draft.exists()) {
        shared.record(&mut session, &Signal::DraftEnded { submitted });
    }
}

pub fn obstacle(session: &Session, vouched: bool) -> Option<Refusal> {
    let status = &session.tracker.status;
    match status.phase {
        phase if phase.is_dialog() => Some(Refusal::Dialog),
        _ if vouched => None,
        _ if status.guessed || status.phase == Phase::Unknown => Some(Refusal::Unknown),
        Phase::Working => Some(Refusal::Busy),
        _ if session.draft.exists() || session.unconfirmed => Some(Refusal::Draft),
        _ => None,
    }
}

fn paste(
    shared: &Shared,
    pty: &mut impl Write,
    jobs: &mut Jobs,
    id: i64,
    text: &str,
    vouched: bool,
) -> io::Result<Option<Refusal>> {
    let mut session = shared.lock();
    if let Some(refusal) = obstacle(&session, vouched) {
        return Ok(Some(refusal));
    }
    let text: String = text.chars().filter(|c| !c.is_control() || matches!(c, '\n' | '\t')).collect();
    // The trailing space keeps a last `@word` from opening a completion that would eat the Enter.
    let typed = match session.screen.takes_pastes() {
        true => format!("\x1b[200~{text} \x1b[201~"),
        false => text.replace(['\n', '\t'], " "),
    };
    // The screen of a program at work changes anyway, and a line is echoed whether or not it is read.
    let is_telling = session.screen.takes_pastes() && session.tracker.status.phase != Phase::Working;
    let screen = is_telling.then(|| session.screen.visible());
    session.last_key = Some(Instant::now());
    drop(session);
    pty.write_all(typed.as_bytes())?;
    match screen {
        Some(screen) => await_drawn(shared, pty, jobs, screen)?,
        None => sleep(BEFORE_ENTER),
    }

    let mut session = shared.lock();
    if session.tracker.status.phase.is_dialog() {
        // Enter would answer the dialog. The text stays in the box for the human to send.
        session.draft.suspect();
        return Ok(None);
    }
    session.draft = Draft::default();
    session.unconfirmed = true;
    session.last_key = Some(Instant::now());
    shared.record(&mut session, &Signal::Pasted { id });
    drop(session);
    pty.write_all(b"\r").map(|()| None)
}

/// On a busy machine a program reads late, so the pause counts from its last change to `screen`.
fn await_drawn(shared: &Shared, pty: &mut impl Write, jobs: &mut Jobs, mut screen: String) -> io::Result<()> {
    let latest = Instant::now() + LONGEST_BEFORE_ENTER;
    let mut until = latest;
    while Instant::now() < until {
        sleep(LOOK_EVERY);
        jobs.answer_queries(pty)?;
        let shown = shared.lock().screen.visible();
        if shown != screen {
            screen = shown;
            until = latest.min(Instant::now() + BEFORE_ENTER);
        }
    }
    Ok(())
}

fn press(shared: &Shared, pty: &mut impl Write, serial: u64, keys: &[String]) -> io::Result<Option<Refusal>> {
    for (index, key) in keys.iter().enumerate() {
        let status = shared.lock().tracker.status.clone();
        if status.serial != serial || !status.phase.is_dialog() {
            return Ok((index == 0).then_some(Refusal::Gone));
        }
        pty.write_all(key.as_bytes())?;
        sleep(BETWEEN_KEYS);
    }
    Ok(None)
}
