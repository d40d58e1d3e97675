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

/// Some CLIs take an Enter that comes with the paste as part of it.
const BEFORE_ENTER: Duration = Duration::from_millis(300);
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

/// Never returns: dropping portable-pty's writer types a newline, which could accept a dialog.
pub fn write(shared: &Shared, mut pty: impl Write, jobs: Receiver<Job>) {
    let answer = |to: Sender<Reply>, refusal: Option<Refusal>| {
        drop(to.send(refusal.map_or(Reply::Done, Reply::Refused)))
    };
    for job in jobs {
        let _ = match job {
            Job::Answer(text) => pty.write_all(text.as_bytes()),
            Job::Keys(keys) => {
                track(shared, &keys);
                pty.write_all(&keys)
            }
            Job::Paste { id, text, vouched, reply } => {
                paste(shared, &mut pty, id, &text, vouched).map(|refusal| answer(reply, refusal))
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
    session.last_key = Some(Instant::now());
    drop(session);
    pty.write_all(typed.as_bytes())?;
    sleep(BEFORE_ENTER);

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
