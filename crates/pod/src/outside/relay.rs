//! Follows one program in one pod, over as many links as that takes, until its work is on this machine.
//!
//! A link that breaks proves nothing. The program counts as lost only when the cluster says that its pod has gone.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use coppice_terminal::mirror::Mirror;
use coppice_terminal::{Record, Signal};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{Mutex, Notify, watch};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::copies::Copies;
use super::ledger::Entry;
use super::{Loss, Outcome, Pods, Program, Role, lock, stand_in};
use crate::cluster::status::{self, Health};
use crate::cluster::{Calls, Trouble};
use crate::frames;
use crate::link::{Link, blocking};
use crate::wire::{Ending, Event, Request};

/// How soon a pod gets a file that was edited on this machine, if nothing else calls for a checkpoint.
const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(30);
const LONGEST_REST: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub enum Reach {
    Linked(Link),
    Down,
    /// Its node has stopped answering the cluster.
    Unreachable,
}

pub struct Relay {
    pods: Arc<Pods>,
    pub entry: Entry,
    pub program: Program,
    pub reach: watch::Sender<Reach>,
    /// Changes when the record has grown, and is true once it is complete.
    pub is_over: watch::Sender<bool>,
    /// Whoever cancels this accepts that whatever is only in the pod is lost.
    pub given_up: CancellationToken,
    gone: CancellationToken,
    copies: Arc<Mutex<Copies>>,
    due: Notify,
    /// Once the pod has said how its program ended, and its work has been fetched.
    fetched: OnceLock<(Ending, Vec<u8>)>,
}

/// A relay that holds its record and its socket, and has yet to follow its pod.
pub struct Unstarted {
    relay: Arc<Relay>,
    mirror: Mirror,
    listener: UnixListener,
}

impl Unstarted {
    pub fn start(self, link: Option<(Link, Calls)>) {
        let Self { relay, mirror, listener } = self;
        lock(&relay.pods.relays).insert(relay.entry.key.clone(), relay.clone());
        relay.pods.spawn(stand_in::serve(relay.clone(), listener));
        relay.pods.clone().spawn(relay.run(mirror, link));
    }
}

impl Relay {
    pub fn claim(pods: &Arc<Pods>, entry: Entry, program: Program) -> io::Result<Unstarted> {
        let mirror = Mirror::open(Record::at(program.record.clone()))?;
        coppice_git::files::remove(&program.socket)?;
        let listener = UnixListener::bind(&program.socket)?;
        let relay = Arc::new(Self {
            pods: pods.clone(),
            entry,
            copies: Arc::new(Mutex::new(Copies::of(&program.record))),
            program,
            reach: watch::Sender::new(Reach::Down),
            is_over: watch::Sender::new(false),
            given_up: CancellationToken::new(),
            gone: CancellationToken::new(),
            due: Notify::new(),
            fetched: OnceLock::new(),
        });
        Ok(Unstarted { relay, mirror, listener })
    }

    /// Returns once its pod has been deleted.
    pub async fn abandon(&self) {
        self.given_up.cancel();
        self.gone.cancelled().await;
    }

    pub fn link(&self) -> Option<Link> {
        match &*self.reach.borrow() {
            Reach::Linked(link) if !link.is_closed() => Some(link.clone()),
            _ => None,
        }
    }

    fn note(&self, trouble: Option<Trouble>) {
        self.pods.note(&self.entry.key, trouble, true);
    }

    async fn run(self: Arc<Self>, mirror: Mirror, link: Option<(Link, Calls)>) {
        let followed = self.given_up.run_until_cancelled(self.follow_to_end(&mirror, link)).await;
        self.link().inspect(Link::close);
        let copies = self.copies.lock().await;
        let (end, outcome) = followed.unwrap_or_else(|| lost("was given up".into()));
        let age_s = copies.age().as_secs();
        let outcome = Outcome { loss: outcome.loss.map(|loss| Loss { age_s, ..loss }), ..outcome };
        let screen = self.fetched.get().map_or(&[][..], |(_, screen)| screen);
        let record = || {
            outcome.save(&self.program.record)?;
            end.iter().try_for_each(|end| mirror.finish(screen, end))?;
            coppice_git::files::remove(&self.program.socket)?;
            copies.forget()
        };
        // The end is the program's result, so the pod stays until the disk has room for it.
        while let Err(cause) = record() {
            self.note(Some(Trouble::Wait(format!("its end cannot be recorded ({cause})"))));
            tokio::time::sleep(LONGEST_REST).await;
        }
        drop((mirror, copies));
        self.note(None);
        self.is_over.send_replace(true);
        self.pods.discard(&self.entry).await;
        lock(&self.pods.relays).retain(|_, relay| !Arc::ptr_eq(relay, &self));
        self.gone.cancel();
    }

    async fn follow_to_end(
        &self,
        mirror: &Mirror,
        mut link: Option<(Link, Calls)>,
    ) -> (Option<Signal>, Outcome) {
        let mut rest = Duration::ZERO;
        let mut is_cluster_away = false;
        loop {
            let is_first = link.is_some();
            let connected = match link.take() {
                Some(link) => Ok(link),
                None => self.entry.cluster.link(&self.entry.name).await,
            };
            let trouble = match connected {
                Ok((link, calls)) => {
                    let since = Instant::now();
                    self.reach.send_replace(Reach::Linked(link.clone()));
                    if !is_first {
                        self.due.notify_one();
                    }
                    if is_cluster_away {
                        self.pods.try_again();
                    }
                    let Err(cause) = self.follow(&link, calls, mirror).await else {
                        return self.explain_end().await;
                    };
                    link.close();
                    self.reach.send_replace(Reach::Down);
                    if since.elapsed() > LONGEST_REST {
                        rest = Duration::ZERO;
                    }
                    Trouble::Wait(match cause.kind() {
                        io::ErrorKind::UnexpectedEof
                        | io::ErrorKind::BrokenPipe
                        | io::ErrorKind::ConnectionReset => "the link dropped".into(),
                        _ => cause.to_string(),
                    })
                }
                Err(trouble) => trouble,
            };
            let found = self.entry.cluster.get(&self.entry.name).await;
            is_cluster_away = found.is_err();
            let trouble = match found.map(|pod| status::health(pod.as_ref())) {
                Ok(Health::Gone(how)) => return lost(how),
                Ok(Health::Unreachable(node)) if self.program.role == Role::Command => {
                    return lost(format!("could not be reached on the node {node}"));
                }
                Ok(Health::Unreachable(node)) => Trouble::Unreachable(node),
                Ok(Health::Running) => trouble,
                Err(trouble) => trouble,
            };
            let is_unreachable = matches!(trouble, Trouble::Unreachable(_));
            self.reach.send_replace(if is_unreachable { Reach::Unreachable } else { Reach::Down });
            self.note(Some(trouble.clone()));
            if is_cluster_away {
                // All its pods have lost it, so they take turns to ask, and the first to get through tells the rest.
                self.pods.rest(&trouble).await;
            } else {
                tokio::time::timeout(rest, self.pods.again.notified()).await.ok();
            }
            rest = (rest * 2).clamp(Duration::from_millis(500), LONGEST_REST);
        }
    }

    /// Returns once the program has ended and its work has been fetched.
    async fn follow(&self, link: &Link, calls: Calls, mirror: &Mirror) -> io::Result<()> {
        let ended = tokio::select! {
            ended = self.copy_record(link, mirror) => ended?,
            failure = self.take_checkpoints() => return failure,
            () = self.take_calls(calls) => return Err(io::ErrorKind::UnexpectedEof.into()),
        };
        if !matches!(ended.0, Ending::NeverBegun) {
            self.exchange().await?;
        }
        self.fetched.get_or_init(|| ended);
        Ok(())
    }

    async fn copy_record(&self, link: &Link, mirror: &Mirror) -> io::Result<(Ending, Vec<u8>)> {
        let mut stream = link.open().await?;
        frames::send(&mut stream, &Request::Follow(mirror.position())).await?;
        loop {
            match frames::receive(&mut stream).await? {
                Event::Record(part) => {
                    mirror.add(part, &frames::receive_bytes(&mut stream).await?)?;
                    self.is_over.send_if_modified(|_| part == coppice_terminal::mirror::Part::Signals);
                }
                Event::Changed if self.program.role == Role::Command => {}
                Event::Changed => self.due.notify_one(),
                Event::Ended(ending) => return Ok((ending, frames::receive_bytes(&mut stream).await?)),
            }
        }
    }

    async fn take_checkpoints(&self) -> io::Result<()> {
        loop {
            let is_due = tokio::time::timeout(BETWEEN_CHECKPOINTS, self.due.notified()).await.is_ok();
            let started = Instant::now();
            if self.program.role != Role::Command {
                self.exchange().await?;
            }
            if is_due {
                self.note(None);
            }
            // A large file that changes all the time must not take the whole link.
            tokio::time::sleep(started.elapsed() * 3).await;
        }
    }

    /// Makes the pod's files and this machine's alike.
    pub async fn exchange(&self) -> io::Result<()> {
        let mut copies = self.copies.clone().lock_owned().await;
        let mut stream = self.link().ok_or(io::ErrorKind::NotConnected)?.open().await?;
        frames::send(&mut stream, &Request::Exchange).await?;
        let store = self.program.set_aside.clone();
        let exchanged = blocking(stream, move |stream| copies.exchange(stream, &store)).await?;
        let task = &self.entry.key.task;
        if exchanged.has_changed_worktree && self.program.role != Role::Command {
            let others =
                self.pods.relays_of(task).into_iter().filter(|other| other.entry.key != self.entry.key);
            others.for_each(|other| other.due.notify_one());
        }
        if !exchanged.set_aside.is_empty() {
            let names: Vec<_> =
                exchanged.set_aside.iter().map(|name| name.path().display().to_string()).collect();
            let words = format!(
                "Its pod changed files that had also been changed outside it: {}. The pod's versions were taken, and the others are in {}.",
                coppice_core::text::one_line(&names.join(", "), 600),
                self.program.set_aside.display()
            );
            lock(&self.pods.set_aside).push((task.clone(), words));
            self.pods.notices.send_modify(|_| {});
        }
        Ok(())
    }

    /// Passes on the connections that the pod's programs make to the sockets which they were given.
    async fn take_calls(&self, mut calls: Calls) {
        let mut open = JoinSet::new();
        while let Some(mut caller) = calls.recv().await {
            while open.try_join_next().is_some() {}
            let Some(relay) = self.pods.relay(&self.entry.key) else { return };
            open.spawn(async move {
                let inside: PathBuf = frames::receive(&mut caller).await?;
                let forward = relay.program.forwards.iter().find(|(path, _)| *path == inside);
                let (_, socket) = forward.ok_or(io::ErrorKind::PermissionDenied)?;
                // An agent that reports, or names a plan, means its files as they are now.
                if relay.program.role == Role::Agent {
                    relay.exchange().await?;
                }
                tokio::io::copy_bidirectional(&mut caller, &mut UnixStream::connect(socket).await?).await
            });
        }
    }

    /// For a program whose work has been fetched.
    async fn explain_end(&self) -> (Option<Signal>, Outcome) {
        let Entry { cluster, name, .. } = &self.entry;
        let killed = || {
            (
                Some(Signal::Exited { code: None, signal: Some(9) }),
                Outcome { is_out_of_memory: true, loss: None },
            )
        };
        match self.fetched.get().map(|(ending, _)| ending.clone()) {
            Some(Ending::Finished { end: Some(end), is_out_of_memory }) if end.is_end() => {
                (Some(end), Outcome { is_out_of_memory, loss: None })
            }
            Some(Ending::Finished { is_out_of_memory: true, .. }) => killed(),
            Some(Ending::Finished { .. }) => lost("had its holder killed".into()),
            Some(Ending::Evicted) => {
                let pod = cluster.get(name).await.ok().flatten();
                lost(pod.map_or("was deleted".into(), |pod| status::loss(&pod)))
            }
            // Under cgroups v2, the kernel kills a whole container for memory, and only its status says so.
            Some(Ending::Vanished) => match cluster.watch(name, 30, status::was_out_of_memory).await {
                Ok(Some(true)) => killed(),
                _ => lost("lost the container that its program ran in".into()),
            },
            Some(Ending::NeverBegun) | None => lost("never started its program".into()),
        }
    }
}

fn lost(how: String) -> (Option<Signal>, Outcome) {
    (None, Outcome { is_out_of_memory: false, loss: Some(Loss { how, age_s: 0 }) })
}
