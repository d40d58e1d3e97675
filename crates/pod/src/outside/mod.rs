//! The engine's side: which pods it has, and what stands in the way of those that it wants.

mod cache;
mod contents;
mod copies;
mod examine;
mod ledger;
mod relay;
mod reserve;
mod stand_in;
mod start;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use contents::Contents;
pub use ledger::{Key, Loss, Outcome, Program, Role};
pub use start::Reserved;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use self::ledger::{Entry, Ledger};
use self::relay::Relay;
use crate::Trouble;

const BETWEEN_SWEEPS: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, PartialEq)]
pub struct Notice {
    pub trouble: Trouble,
    /// The pod's program has been started.
    pub has_begun: bool,
    /// Tells each time that the trouble was met from the last.
    pub serial: u64,
}

impl Notice {
    pub fn text(&self) -> String {
        match &self.trouble {
            Trouble::Wait(why) if self.has_begun => format!("its pod is out of reach for now: {why}"),
            Trouble::Wait(why) => format!("waiting for a pod: {why}"),
            trouble => trouble.error().sentence(),
        }
    }
}

pub struct Pods {
    ledger: Ledger,
    stopping: CancellationToken,
    relays: Mutex<HashMap<Key, Arc<Relay>>>,
    notices: watch::Sender<BTreeMap<Key, Notice>>,
    /// Files of the user's that a pod's version has replaced, by the task's id, in words.
    set_aside: Mutex<Vec<(String, String)>>,
    serial: AtomicU64,
    /// Those who wait for a pod take turns, so that 500 of them ask the cluster no more often than one.
    turn: tokio::sync::Mutex<()>,
    again: Notify,
    caches: tokio::sync::Mutex<HashMap<Key, cache::Cache>>,
    /// Those that have been asked for. It can be read while one is being filled.
    reserved_caches: Mutex<HashSet<Key>>,
    unswept: Notify,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pods {
    /// `folder` is where it remembers its pods. Once `stopping` is cancelled it lets go of them, and they carry on.
    pub fn new(folder: PathBuf, stopping: CancellationToken) -> Arc<Self> {
        Arc::new(Self {
            ledger: Ledger::at(folder),
            stopping,
            relays: Mutex::default(),
            notices: watch::Sender::default(),
            set_aside: Mutex::default(),
            serial: AtomicU64::new(0),
            turn: tokio::sync::Mutex::default(),
            again: Notify::new(),
            caches: tokio::sync::Mutex::default(),
            reserved_caches: Mutex::default(),
            unswept: Notify::new(),
        })
    }

    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(work));
    }

    /// Takes up the agents and shells that an earlier engine left running, and removes its other pods.
    /// Call it before anything asks whether a holder is alive.
    pub fn recover(self: &Arc<Self>) -> std::io::Result<()> {
        for entry in self.ledger.current() {
            match entry.program.clone().filter(|program| program.role != Role::Command && !program.is_over())
            {
                Some(program) => Relay::claim(self, entry, program)?.start(None),
                None => self.ledger.retire(&entry)?,
            }
        }
        let pods = self.clone();
        self.spawn(async move { pods.sweep().await });
        Ok(())
    }

    /// Deletes the pods that could not be deleted when they were done with.
    async fn sweep(&self) {
        loop {
            let retired = self.ledger.retired();
            for entry in &retired {
                self.delete(entry).await;
            }
            if retired.is_empty() {
                self.unswept.notified().await;
            }
            tokio::time::sleep(BETWEEN_SWEEPS).await;
        }
    }

    async fn delete(&self, entry: &Entry) {
        match entry.cluster.delete(&entry.name).await {
            Ok(was_there) => self.ledger.forget(entry, was_there),
            Err(trouble) => tracing::warn!("Could not delete the pod {}: {}", entry.name, trouble.error()),
        }
    }

    /// If the cluster cannot be reached, the pod is deleted once it can be.
    async fn discard(&self, entry: &Entry) {
        if let Err(cause) = self.ledger.retire(entry) {
            tracing::warn!("Could not note that the pod {} is done with: {cause}", entry.name);
        }
        self.unswept.notify_one();
        if tokio::time::timeout(Duration::from_secs(10), self.delete(entry)).await.is_err() {
            tracing::warn!("The pod {} will be deleted once its cluster answers", entry.name);
        }
    }

    /// Removes the pod, if there is one. An agent's must have ended, since nothing more is fetched.
    pub async fn release(&self, key: &Key) {
        if let Some(relay) = self.relay(key) {
            relay.abandon().await;
        } else if let Some(entry) = self.ledger.entry(key) {
            self.discard(&entry).await;
        }
        self.note(key, None, false);
    }

    fn relay(&self, key: &Key) -> Option<Arc<Relay>> {
        lock(&self.relays).get(key).cloned()
    }

    /// Makes the files of a task's pods and this machine's alike, as far as the pods can be reached now.
    pub async fn checkpoint(&self, task: &str) {
        for relay in self.relays_of(task) {
            if let Err(cause) = relay.exchange().await {
                tracing::info!("No checkpoint of {task} could be taken: {cause}");
            }
        }
    }

    /// Its agent's and its shell's, which share its worktree.
    fn relays_of(&self, task: &str) -> Vec<Arc<Relay>> {
        let is_own =
            |relay: &&Arc<Relay>| relay.entry.key.task == task && relay.program.role != Role::Command;
        lock(&self.relays).values().filter(is_own).cloned().collect()
    }

    fn note(&self, key: &Key, trouble: Option<Trouble>, has_begun: bool) {
        let serial = self.serial.fetch_add(1, Ordering::Relaxed);
        self.notices.send_if_modified(|notices| match trouble {
            Some(trouble) => {
                notices.insert(key.clone(), Notice { trouble, has_begun, serial });
                true
            }
            None => notices.remove(key).is_some_and(|gone| {
                if gone.trouble.needs_human() {
                    self.try_again();
                }
                true
            }),
        });
    }

    pub fn notices(&self) -> watch::Receiver<BTreeMap<Key, Notice>> {
        self.notices.subscribe()
    }

    /// What is in the way of any of the task's pods.
    pub fn notice(&self, task: &str) -> Option<Notice> {
        let first = Key { task: task.into(), line: String::new() };
        let notices = self.notices.borrow();
        notices.range(first..).next().filter(|(key, _)| key.task == task).map(|(_, notice)| notice.clone())
    }

    /// What there is to tell the human of each task since the last call. [`Self::notices`] changes when there is any.
    pub fn take_set_aside(&self) -> Vec<(String, String)> {
        std::mem::take(&mut lock(&self.set_aside))
    }

    /// Waits until it is worth trying again.
    pub async fn rest(&self, trouble: &Trouble) {
        let in_turn = async {
            let _turn = self.turn.lock().await;
            tokio::time::sleep(Duration::from_secs(if trouble.needs_human() { 15 } else { 1 })).await;
        };
        tokio::select! {
            () = in_turn => {}
            () = self.again.notified() => {}
        }
    }

    /// For when the human may have put something right.
    pub fn try_again(&self) {
        self.again.notify_waiters();
    }
}
