//! From "finished" to "landed": freezing a submission, checking it, and merging an approved one.

mod audit;
mod candidate;
mod freeze;
mod land;
mod message;
mod pull_request;
mod since;
mod submit;
pub mod undone;

pub use audit::watch_target;
use coppice_api::DiffStat;
use coppice_core::{Purpose, Result, Sender};
use coppice_git::{Change, Repo};
pub use land::land_next;
pub use since::check_unchanged;
pub use submit::submit;

use crate::engine::Engine;
use crate::store::{TaskRow, Tx};

/// Returns work to its agent with what it needs to mend it, a bounded number of times in a row.
async fn reject(engine: &Engine, tx: &mut Tx, task: &mut TaskRow, why: &str) -> Result<()> {
    if task.part.attempts.is_some() || task.part.purpose == Purpose::Entrant || task.run == 0 {
        return tx.fail_attempt(task, why).await;
    }
    task.rejections += 1;
    if task.rejections > engine.config()?.check_retries {
        return tx.fail(task, why).await;
    }
    tx.send_back(task, Sender::Coppice, &format!("{why}\n\nMend this, then finish again as before."))
        .await
        .map(drop)
}

/// Where `head` left the target, so that a diff shows the task's own changes however the target has moved.
pub fn own_base(repo: &Repo, task: &TaskRow, head: &str) -> coppice_git::Result<String> {
    let shared = repo.tip(&task.target)?.map(|tip| repo.merge_base(&tip, head)).transpose()?.flatten();
    Ok(shared.or(task.base.clone()).unwrap_or_else(|| head.into()))
}

pub fn stat(changes: &[Change]) -> DiffStat {
    let lines = || changes.iter().filter_map(|change| change.lines);
    DiffStat {
        files: changes.len() as u32,
        additions: lines().map(|(added, _)| added).sum(),
        deletions: lines().map(|(_, deleted)| deleted).sum(),
    }
}
