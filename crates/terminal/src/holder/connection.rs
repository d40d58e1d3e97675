//! Serves one connection to the holder's socket.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::PoisonError;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use super::input::{self, Job};
use super::session::Shared;
use crate::Signal;
use crate::protocol::{Frame, Hello, Refusal, Reply, Request};
use crate::status::Source;

pub fn serve(shared: &Shared, mut stream: UnixStream, is_guest: bool) -> io::Result<()> {
    let hello = Frame::read(&mut stream)?.parse::<Hello>();
    shared.lock().connections += 1;
    let served = match hello {
        Ok(hello) if !is_guest || hello.request.is_open_to_guests() => handle(shared, stream, hello.request),
        // Or a newer engine asked for something that this holder does not know.
        _ => send(&stream, &Reply::Refused(Refusal::Unsupported)),
    };
    shared.lock().connections -= 1;
    shared.changed.notify_all();
    served
}

fn send(mut stream: &UnixStream, reply: &Reply) -> io::Result<()> {
    stream.write_all(&Frame::json(reply)?.encode())
}

fn handle(shared: &Shared, stream: UnixStream, request: Request) -> io::Result<()> {
    let reply = match request {
        Request::Watch => return watch(shared, &stream),
        Request::Attach => return attach(shared, &stream),
        Request::Screen => Reply::Screen(shared.lock().screen.text()),
        Request::Paste { id, text, vouched } => {
            typed(shared, |reply| Job::Paste { id, text, vouched, reply })?
        }
        Request::Press { serial, keys } => typed(shared, |reply| Job::Press { serial, keys, reply })?,
        Request::Tell { phase, note } => {
            let mut session = shared.lock();
            note.into_iter().for_each(|note| shared.record(&mut session, &Signal::Note(note)));
            phase
                .into_iter()
                .for_each(|(phase, message)| shared.set(&mut session, Source::Hook, phase, message));
            Reply::Done
        }
        Request::Stop => Reply::Stopped(shared.end_tree()?),
        Request::Park => {
            // Asked again, it must not refuse on account of what the program printed as it ended.
            let is_ending = shared.family.lock().unwrap_or_else(PoisonError::into_inner).ended > 0;
            let obstacle = input::obstacle(&shared.lock(), false);
            match obstacle.filter(|_| !is_ending) {
                Some(refusal) => Reply::Refused(refusal),
                None => Reply::Stopped(shared.end_tree()?),
            }
        }
        Request::Latch { open } => {
            let mut session = shared.lock();
            session.latch_open |= open;
            shared.changed.notify_all();
            drop(shared.changed.wait_timeout_while(session, Duration::from_secs(10), |now| !now.latch_open));
            Reply::Done
        }
        Request::Revive => {
            let _family = shared.family.lock().unwrap_or_else(PoisonError::into_inner);
            super::run_helper(&shared.spec.revive);
            Reply::Done
        }
    };
    send(&stream, &reply)
}

fn typed(shared: &Shared, job: impl FnOnce(Sender<Reply>) -> Job) -> io::Result<Reply> {
    let (reply, replied) = mpsc::channel();
    if shared.jobs.try_send(job(reply)).is_err() {
        return Ok(Reply::Refused(Refusal::Busy));
    }
    replied.recv().map_err(io::Error::other)
}

/// A watcher that has gone is noticed at the next signal.
fn watch(shared: &Shared, mut stream: &UnixStream) -> io::Result<()> {
    let mut told = None;
    loop {
        let session = shared.wait(&shared.changed, |now| told != Some(now.signals));
        let ended = session.ended;
        told = Some(session.signals);
        drop(session);
        stream.write_all(&if ended { Frame::End } else { Frame::Bytes(Vec::new()) }.encode())?;
        if ended {
            stream.read_exact(&mut [0])?;
            shared.lock().end_was_seen = true;
            return Ok(());
        }
    }
}

fn attach(shared: &Shared, stream: &UnixStream) -> io::Result<()> {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    let viewer = NEXT.fetch_add(1, Ordering::Relaxed);
    shared.lock().viewers.insert(viewer, None);
    thread::scope(|scope| {
        scope.spawn(|| {
            while let Ok(frame) = Frame::read(&mut { stream }) {
                match frame {
                    Frame::Bytes(keys) => drop(shared.jobs.send(Job::Keys(keys))),
                    Frame::Resize(size) => shared.resize(size),
                    _ => {}
                }
            }
            shared.lock().viewers.remove(&viewer);
            shared.drawn.notify_all();
        });
        let shown = show(shared, stream, viewer);
        let _ = stream.shutdown(Shutdown::Both);
        shown
    })
}

fn show(shared: &Shared, mut stream: &UnixStream, viewer: u64) -> io::Result<()> {
    loop {
        let mut session = shared.wait(&shared.drawn, |now| {
            now.ended || !matches!(now.viewers.get(&viewer), Some(Some(unsent)) if unsent.is_empty())
        });
        let Some(backlog) = session.viewers.get_mut(&viewer) else { return Ok(()) };
        let frame = backlog.replace(Vec::new()).map_or_else(|| session.screen.snapshot(), Frame::Bytes);
        let ended = session.ended;
        drop(session);
        stream.write_all(&frame.encode())?;
        if ended {
            return stream.write_all(&Frame::End.encode());
        }
    }
}
