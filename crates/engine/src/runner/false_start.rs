//! When tasks that are next to each other in a batch all fail before they have done anything, the cause is
//! not theirs. They go back in the queue, and the batch is paused with one inbox item.

use coppice_core::task::{Cause, Event};
use coppice_core::{Purpose, Result, State};

use crate::compose::pausing;
use crate::store::{TaskRow, Tx};

const FALSE_STARTS_TO_PAUSE: usize = 3;

/// For a wrong setting, one task is enough.
pub async fn fail(tx: &mut Tx, task: &mut TaskRow, cause: Cause, is_setting: bool) -> Result<()> {
    task.false_start = true;
    let batch = match &task.batch {
        Some(id) => tx.batch(id).await?,
        None => None,
    };
    let has_own_way = task.composition.purpose.is_backstage() || task.composition.purpose == Purpose::Entrant;
    let Some(batch) = batch.filter(|_| !has_own_way) else {
        return tx.advance(task, Event::Fail(cause)).await.map(drop);
    };
    let mut tasks = tx.tasks_of_batch(&batch.id).await?;
    tasks.iter_mut().filter(|other| other.id == task.id).for_each(|own| own.false_start = true);
    let in_a_row = tasks.windows(FALSE_STARTS_TO_PAUSE).any(|row| row.iter().all(|other| other.false_start));
    // In pods, a whole batch may start at once, with none left in the queue.
    let is_starting = |other: &TaskRow| other.state() == State::Running && other.composition.runs_in_pods();
    let has_more = tasks
        .iter()
        .any(|other| other.id != task.id && (other.state() == State::Queued || is_starting(other)));
    let should_pause = is_setting || tx.batch_is_stalled(&batch.id).await? || (in_a_row && has_more);
    if !should_pause {
        return tx.advance(task, Event::Fail(cause)).await.map(drop);
    }
    for mut other in tasks.into_iter().filter(|other| other.false_start && other.state() == State::Failed) {
        tx.advance(&mut other, Event::Requeue(cause.clone())).await?;
    }
    tx.advance(task, Event::Requeue(cause.clone())).await?;
    let why = match cause {
        _ if is_setting => "a setting is wrong".into(),
        Cause::Refused { .. } => format!("{FALSE_STARTS_TO_PAUSE} tasks in a row were refused their tools"),
        _ => format!("{FALSE_STARTS_TO_PAUSE} tasks in a row failed to start"),
    };
    pausing::pause(tx, batch, task, &format!("{why}. {cause}")).await
}
