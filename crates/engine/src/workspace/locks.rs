//! Clears the lock files that a killed git has left in a task's worktree. They would fail every later commit, and
//! that is no fault of the agent's.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use coppice_git::{Error, Worktree};
use coppice_terminal::tree;

/// An editor's own git library holds a lock for less than this.
const SETTLED: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(100);

/// Waits while a git may own one of the locks, then removes those that are left. It blocks.
pub fn clear_stale(
    worktree: &Worktree,
    branch: &str,
    is_stopped: impl Fn() -> bool,
) -> coppice_git::Result<()> {
    let began = Instant::now();
    let is_new = |lock: &PathBuf| {
        let age =
            lock.metadata().and_then(|found| found.modified()).map(|at| at.elapsed().unwrap_or_default());
        age.is_ok_and(|age| age < SETTLED) && began.elapsed() < PATIENCE
    };
    loop {
        let locks = worktree.lock_files(branch)?;
        let Some(first) = locks.first() else { return Ok(()) };
        match tree::git_working_in(&worktree.path)? {
            _ if is_stopped() => return Err(Error::Stopped),
            Some(pid) if began.elapsed() > PATIENCE => {
                return Err(Error::Locked { lock: first.clone(), pid });
            }
            None if !locks.iter().any(is_new) => {
                tracing::warn!("Removing {}, which no git owns", first.display());
                return Ok(locks.iter().try_for_each(|lock| coppice_git::files::remove(lock))?);
            }
            _ => std::thread::sleep(PAUSE),
        }
    }
}
