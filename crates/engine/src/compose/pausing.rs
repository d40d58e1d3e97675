//! Pauses a batch for something that is no task's fault, and lets it go on once that has been put right.

use coppice_core::task::Event;
use coppice_core::{BatchId, InboxKind, Result};

use crate::store::{BatchRow, TaskRow, Tx};

/// The batch gets one inbox item, however many of its tasks meet the same trouble. `why` follows "because".
pub async fn pause(tx: &mut Tx, batch: BatchRow, task: &TaskRow, why: &str) -> Result<()> {
    if tx.batch_is_stalled(&batch.id).await? {
        return Ok(());
    }
    let text = format!("The batch “{}” is paused, because {why}", batch.title);
    BatchRow { paused: true, ..batch }.put(tx).await?;
    tx.raise(task, InboxKind::Paused, &text).await?;
    tx.call_attention(task, &text).await
}

/// Tries again whatever the batch was paused for. One that the human has paused too stays paused.
pub async fn lift(tx: &mut Tx, id: &BatchId) -> Result<()> {
    if let Some(batch) = tx.batch(id).await?.filter(|batch| !batch.held)
        && tx.batch_is_stalled(id).await?
    {
        BatchRow { paused: false, ..batch }.put(tx).await?;
    }
    for mut task in tx.tasks_of_batch(id).await? {
        tx.clear(&task, |kind| kind == InboxKind::Paused).await?;
        if task.phase().is_blocked() {
            tx.advance(&mut task, Event::Unblocked).await?;
        }
    }
    Ok(())
}

/// The same for a task, which may have no batch.
pub async fn lift_for(tx: &mut Tx, task: &mut TaskRow) -> Result<()> {
    tx.advance(task, Event::Unblocked).await?;
    match &task.batch {
        Some(batch) if tx.batch_is_stalled(batch).await? => lift(tx, batch).await,
        _ => Ok(()),
    }
}
