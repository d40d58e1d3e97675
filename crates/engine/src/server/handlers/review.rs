//! Finishing work, and the human's verdict on it.

use coppice_api::calls::*;
use coppice_api::{Message, Task, Usage};
use coppice_core::task::{Cause, Event};
use coppice_core::{Actor, Error, ErrorCode, Result, Sender, State, limits};

use crate::store::AgentReport;
use crate::tasks::caller::Context;
use crate::tasks::{approvals, attachments, comments, messages, steering, view};

pub async fn report(cx: &Context, request: Report) -> Result<Task> {
    limits::check_prompt("The summary", request.summary.as_ref().map_or(0, String::len))?;
    if request.cost_usd.is_some_and(|cost| !(cost >= 0.0 && cost.is_finite())) {
        return Err(Error::invalid("That cost is not an amount", "Give dollars, such as 0.12."));
    }
    let attached = attachments::decode(request.attachments)?;
    let summary = request.summary.filter(|summary| !summary.trim().is_empty());
    let report = AgentReport { summary: summary.clone(), failed: request.failed };
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&cx.own_task()?.id).await?;
    // A report that is repeated because its reply was lost costs nothing more.
    if task.composition.report.replace(report.clone()) != Some(report) {
        let cost = Usage { cost_usd: request.cost_usd, ..Usage::default() };
        task.usage.turns = [task.usage.turns, cost].into_iter().sum();
    }
    if task.is_interview() && request.failed == Some(true) {
        tx.advance(&mut task, Event::Fail(Cause::GaveUp { summary: summary.unwrap_or_default() })).await?;
        return steering::await_submission(cx, tx, &task).await;
    }
    tx.apply(&mut task, Event::Report { failed: request.failed == Some(true) }, Actor::Agent).await?;
    attachments::replace(cx, &task, &attached)?;
    if task.state() == State::Checking {
        task.summary = summary;
        tx.save(&mut task).await?;
    }
    steering::await_submission(cx, tx, &task).await
}

pub async fn finish(cx: &Context, request: Finish) -> Result<Task> {
    steering::finish(cx, &request.task).await
}

pub async fn approve(cx: &Context, request: Approve) -> Result<Task> {
    let Approved { mut tasks, mut refusals } = approvals::approve(cx, vec![request]).await?;
    tasks.pop().ok_or_else(|| refusals.remove(0))
}

pub async fn approve_all(cx: &Context, request: ApproveAll) -> Result<Approved> {
    approvals::approve(cx, request.approvals).await
}

pub async fn look_again(cx: &Context, _: LookAgain) -> Result<()> {
    cx.trains.look_again(&cx.project().await?.id, false);
    Ok(())
}

pub async fn revert(cx: &Context, request: Revert) -> Result<Task> {
    let (id, _lease) = cx.find_to_revive(&request.task).await?;
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&id).await?;
    tx.apply(&mut task, Event::Revert, cx.actor).await?;
    if tx.onto_for(&id, task.phase().landed().unwrap_or_default()).await?.is_none() {
        return Err(Error::new(
            ErrorCode::Unsupported,
            format!("Coppice did not itself put {} on {}", task.name, task.workspace.target),
            "Revert its commits with git.",
        ));
    }
    approvals::queue_landing(&mut tx, &task, true, None).await?;
    tx.commit().await?;
    view::one(cx, &id).await
}

pub async fn request_changes(cx: &Context, request: RequestChanges) -> Result<Message> {
    let (id, _lease) = cx.find_to_revive(&request.task).await?;
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&id).await?;
    let mut notes = tx.review_notes(&id).await?.unwrap_or_default();
    let had_comments = !notes.comments.is_empty();
    let comments = comments::send(&mut notes, tx.submission(&id, task.submission).await?.as_ref());
    let changes = format!("{}{comments}", request.text);
    messages::check_text(&changes)?;
    if had_comments {
        notes.put(&mut tx).await?;
    }
    task.reviewed = task.submission;
    let text = format!(
        "I reviewed your work and ask for these changes. Make them, then finish again as before.\n\n{}",
        changes.trim()
    );
    let message = messages::queue_with(
        cx,
        &mut tx,
        &mut task,
        Event::RequestChanges { text: changes },
        Sender::Human,
        &text,
    )
    .await?;
    tx.commit().await?;
    messages::receipt(cx, &message).await
}
