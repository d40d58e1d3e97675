//! Bounds each `git`, and the hooks, filters and signing programs that it starts.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::process::{Child, Output};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::{Error, Result};

/// How often a silent git is looked at.
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
/// Any longer between two looks is time in which this process was suspended, and does not count.
const LONGEST_TICK: Duration = Duration::from_millis(500);
/// A git that is nearly done is left to finish when it is stopped.
const GRACE: Duration = Duration::from_millis(500);
/// How much of a hook's output is kept.
const LONGEST_COMPLAINT: usize = 1024 * 1024;

/// Confines a worktree's hooks, which may run files that nobody has reviewed.
pub trait Fence: Send + Sync {
    /// The words to put before a command, so that it may write to `git_folders` too, or else why there are none.
    fn prefix(&self, git_folders: &[PathBuf]) -> std::result::Result<Vec<String>, String>;

    /// What to add to the output of a command that failed.
    fn explain(&self, output: &str) -> String;
}

/// What the git commands of one piece of work run with.
#[derive(Clone)]
pub struct Supervisor {
    pub program: PathBuf,
    /// Their whole environment. With `None`, they get this process's.
    pub variables: Option<BTreeMap<String, String>>,
    /// For each command.
    pub time_limit: Duration,
    pub is_stopped: Arc<dyn Fn() -> bool + Send + Sync>,
    /// Ends a process and all below it.
    pub end_tree: Arc<dyn Fn(u32) + Send + Sync>,
    pub fence: Option<Arc<dyn Fence>>,
}

impl Default for Supervisor {
    fn default() -> Self {
        Self {
            program: "git".into(),
            variables: None,
            time_limit: Duration::from_secs(30 * 60),
            is_stopped: Arc::new(|| false),
            end_tree: Arc::new(|_| ()),
            fence: None,
        }
    }
}

thread_local! {
    static CURRENT: RefCell<Arc<Supervisor>> = RefCell::default();
}

impl Supervisor {
    /// Applies to every git that `work` starts. Every call of this crate blocks, so those are all on this thread.
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(Arc::new(self));
        let result = work();
        CURRENT.set(outer);
        result
    }

    pub(crate) fn current() -> Arc<Self> {
        CURRENT.with_borrow(Arc::clone)
    }

    /// For steps that would do harm if they were left half done.
    pub(crate) fn without_stopping<T>(work: impl FnOnce() -> T) -> T {
        Self { is_stopped: Arc::new(|| false), ..(*Self::current()).clone() }.run(work)
    }

    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        match &self.variables {
            Some(variables) => variables.get(name).cloned(),
            None => std::env::var(name).ok(),
        }
    }

    /// Returns when the child has ended, even if something that it left behind still holds its pipes.
    pub(crate) fn wait(&self, child: &mut Child, verb: &str) -> Result<Output> {
        let mut stdout = Pipe::new(child.stdout.take().map(OwnedFd::from), usize::MAX)?;
        let mut stderr = Pipe::new(child.stderr.take().map(OwnedFd::from), LONGEST_COMPLAINT)?;
        let mut ran_for = Duration::ZERO;
        let mut looked_at = Instant::now();
        let mut stopped_at = None;
        loop {
            let open = [&stdout, &stderr].into_iter().filter_map(|pipe| pipe.file.as_ref());
            let mut open: Vec<_> = open.map(|file| PollFd::new(file, PollFlags::IN)).collect();
            let status = if open.is_empty() {
                // Git closes its output only by exiting.
                Some(child.wait()?)
            } else {
                rustix::io::retry_on_intr(|| poll(&mut open, Some(&TICK))).map_err(std::io::Error::from)?;
                child.try_wait()?
            };
            stdout.read_waiting()?;
            stderr.read_waiting()?;
            if let Some(status) = status {
                return Ok(Output { status, stdout: stdout.bytes, stderr: stderr.bytes });
            }
            ran_for += std::mem::replace(&mut looked_at, Instant::now()).elapsed().min(LONGEST_TICK);
            let error = if ran_for > self.time_limit {
                let output = String::from_utf8_lossy(&stderr.bytes).trim().to_owned();
                Error::TimedOut { verb: verb.into(), seconds: self.time_limit.as_secs(), output }
            } else if (self.is_stopped)() && stopped_at.get_or_insert_with(Instant::now).elapsed() > GRACE {
                Error::Stopped
            } else {
                continue;
            };
            (self.end_tree)(child.id());
            end_group(child);
            child.wait()?;
            return Err(error);
        }
    }
}

/// Ends what is left in the child's process group. Git's and GnuPG's daemons have groups of their own.
pub(crate) fn end_group(child: &Child) {
    // It fails when nothing is left, which is the usual case.
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
}

struct Pipe {
    /// `None` once it has closed.
    file: Option<File>,
    bytes: Vec<u8>,
    /// Earlier bytes than these may be dropped.
    keep: usize,
}

impl Pipe {
    fn new(pipe: Option<OwnedFd>, keep: usize) -> std::io::Result<Self> {
        if let Some(pipe) = &pipe {
            rustix::io::ioctl_fionbio(pipe, true)?;
        }
        Ok(Self { file: pipe.map(File::from), bytes: Vec::new(), keep })
    }

    /// Reads more than a pipe holds, and yet returns if the writer never pauses.
    fn read_waiting(&mut self) -> std::io::Result<()> {
        const MOST: u64 = 2 * 1024 * 1024;
        let Some(file) = &self.file else { return Ok(()) };
        match file.take(MOST).read_to_end(&mut self.bytes) {
            Ok(length) if (length as u64) < MOST => self.file = None,
            Err(cause) if cause.kind() != ErrorKind::WouldBlock => return Err(cause),
            _ => {}
        }
        self.bytes.drain(..self.bytes.len().saturating_sub(self.keep));
        Ok(())
    }
}
