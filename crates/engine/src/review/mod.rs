//! From "finished" to "landed": freezing a submission, checking it, and merging an approved one.

mod audit;
mod land;
mod pull_request;
mod submit;

pub use audit::watch_target;
use coppice_core::{Purpose, Result, Sender};
pub use land::land_next;
pub use submit::{own_base, stat, submit};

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
