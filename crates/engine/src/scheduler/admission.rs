//! Gives slots to queued tasks. Deciding and taking the slots are one transaction.

use std::sync::Arc;

use coppice_core::task::Event;
use coppice_core::{Checkout, Result, State};

use super::queue::Queue;
use crate::compose;
use crate::engine::Engine;
use crate::store::{ActiveTasks, TaskRow, Tx};

pub async fn admit(engine: &Engine, active: &mut ActiveTasks) -> Result<Queue> {
    let config = engine.config();
    let mut tx = engine.store.write().await?;
    active.refresh(&mut tx).await?;
    let writes = tx.writes();
    let deadline = compose::settle(engine, &mut tx, active.rows()).await?;
    if tx.writes() != writes {
        active.refresh(&mut tx).await?;
    }
    let mut queue = Queue::survey_front(&mut tx, &config, active.rows()).await?;
    for task in queue.active.iter_mut().filter(|task| queue.decision.start.contains(&task.id)) {
        let task = Arc::make_mut(task);
        take_over(&mut tx, task).await?;
        tx.advance(task, Event::Start).await?;
    }
    tx.commit().await?;
    queue.next_change = queue.next_change.into_iter().chain(deadline).min();
    Ok(queue)
}

/// A worktree changes hands in the rows alone, so at no moment is it nobody's or two tasks'.
async fn take_over(tx: &mut Tx, task: &mut TaskRow) -> Result<()> {
    let Some(from) = task
        .composition
        .from
        .as_ref()
        .filter(|_| task.composition.takes_over && task.workspace.base.is_none())
    else {
        return Ok(());
    };
    let mut from = tx.task(from).await?;
    // If the human has taken an interest in it, it keeps its worktree and this task starts from its commit.
    if from.workspace.checkout == Checkout::Ready
        && matches!(from.state(), State::Done | State::Failed | State::Stopped)
    {
        task.workspace.path = from.workspace.path.clone();
        task.workspace.branch = from.workspace.branch.clone();
        task.workspace.base = from.workspace.base.clone();
        task.workspace.port = from.workspace.port.take();
        task.workspace.holds_port = std::mem::take(&mut from.workspace.holds_port);
        task.workspace.checkout = Checkout::Ready;
        from.workspace.checkout = Checkout::HandedOn;
        tx.save(&mut from).await?;
    }
    Ok(())
}
