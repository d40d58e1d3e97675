//! Sets a task going again, or submits its work. Both a verb and an answer in the inbox can ask for these.

use coppice_api::Task;
use coppice_core::task::Event;
use coppice_core::{Grade, Purpose, Receipt, Result, Sender, State};

use super::caller::Context;
use super::view;
use crate::compose::allowance;
use crate::store::{AgentReport, Retry, TaskRow, Tx};

pub async fn resume(cx: &Context, reference: &str) -> Result<Task> {
    let id = cx.find(reference).await?.id;
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&id).await?;
    // If it was the judge that failed, the work need not be done again.
    let only_judge = task.composition.verdict.as_ref().is_some_and(|verdict| verdict.grade == Grade::Unknown)
        && task.result().is_some_and(|result| result.run == task.run.number);
    task.interruptions = 0;
    task.composition.retry = match task.state() {
        State::Failed => Some(Retry::AfterFailure),
        State::Stopped => Some(Retry::AfterStop),
        _ => None,
    };
    tx.apply(&mut task, Event::Resume { only_judge }, cx.actor).await?;
    if !only_judge {
        allowance::check(&mut tx, &task).await?;
    }
    tx.commit().await?;
    view::one(cx, &id).await
}

pub async fn finish(cx: &Context, reference: &str) -> Result<Task> {
    let (id, _lease) = cx.find_to_revive(reference).await?;
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&id).await?;
    let state = task.state();
    let composition = &mut task.composition;
    // The human overrules its gate, or wants to see work that was not meant for review.
    match state {
        State::Failed => {
            composition.gate = None;
            if task.submission.is_some() && composition.purpose == Purpose::Work {
                composition.writes = None;
            }
        }
        State::Done if composition.purpose != Purpose::Step => {
            composition.purpose = Purpose::Work;
            composition.writes = None;
            composition.gate = None;
        }
        _ => {}
    }
    composition.is_accepted = true;
    task.summary = task.reply.clone().or(task.summary.take());
    // Finishing it is the human's verdict that it has succeeded.
    composition.report = Some(AgentReport { summary: task.summary.clone(), failed: Some(false) });
    tx.apply(&mut task, Event::Finish, cx.actor).await?;
    await_submission(cx, tx, &task).await
}

/// Commits `tx`, and returns once the work is frozen, so that nothing the agent does next can slip in.
pub async fn await_submission(cx: &Context, mut tx: Tx, task: &TaskRow) -> Result<Task> {
    for mut message in tx.queued_messages(&task.id).await? {
        if message.is_unsent() && task.builds() > 0 && (message.sender == Sender::Coppice || cx.is_human()) {
            tx.receipt(task, &mut message, Receipt::Withdrawn, Some("the task finished first")).await?;
        }
    }
    tx.commit().await?;
    let is_being_checked = |task: &TaskRow| {
        (task.settings.check.is_some() || task.settings.test.is_some())
            && task.submission.is_some()
            && task.result().is_some()
    };
    let is_frozen =
        |task: &TaskRow| task.state() != State::Checking || task.phase().is_held() || is_being_checked(task);
    cx.store.until(&task.id, is_frozen).await?;
    view::one(cx, &task.id).await
}
