//! Questions and their answers.

use std::time::Duration;

use coppice_api::calls::*;
use coppice_api::{Answered, Asked, Decision, Grant};
use coppice_core::task::Cause;
use coppice_core::{Error, ErrorCode, EventKind, InboxKind, Receipt, Result, State, text};

use crate::store::now;
use crate::tasks::caller::Context;
use crate::tasks::items::{gone, open_item};
use crate::tasks::{answers, decisions, dialogs, questions};

pub async fn ask(cx: &Context, request: Ask) -> Result<Asked> {
    questions::ask(cx, request).await
}

/// Hands the answer over as this call's result, if it comes in time and the task has a slot.
pub async fn await_answer(cx: &Context, request: AwaitAnswer) -> Result<Asked> {
    let id = &cx.own_task()?.id;
    let mut commits = cx.store.commits();
    let deadline = tokio::time::Instant::now() + Duration::from_secs(request.timeout_s.into());
    loop {
        let mut tx = cx.store.write().await?;
        let task = tx.task(id).await?;
        let item = tx.item(request.item).await?.filter(|item| item.task == *id);
        let item = item
            .filter(|item| item.closed_at.is_none() || item.answer.is_some())
            .ok_or_else(|| gone(request.item))?;
        if item.answer.is_some() && task.state() == State::Running {
            for mut message in
                tx.queued_messages(id).await?.into_iter().filter(|message| message.answers == Some(item.id))
            {
                message.sent_at = Some(now());
                tx.receipt(&task, &mut message, Receipt::Delivered, None).await?;
            }
            tx.commit().await?;
            return Ok(Asked {
                item: item.id,
                answer: item.answer,
                questions: Vec::new(),
                is_interview: false,
            });
        }
        drop(tx);
        if tokio::time::timeout_at(deadline, commits.touching(id)).await.is_err() {
            return Ok(Asked { item: item.id, answer: None, questions: Vec::new(), is_interview: false });
        }
    }
}

pub async fn answer(cx: &Context, request: Answer) -> Result<Answered> {
    answers::answer(cx, request).await
}

pub async fn grants(cx: &Context, _: ListGrants) -> Result<Vec<Grant>> {
    let project = cx.project().await?;
    dialogs::list_grants(&mut cx.store.read().await?, &project.id).await
}

pub async fn withdraw_grant(cx: &Context, request: WithdrawGrant) -> Result<Vec<Grant>> {
    let project = cx.project().await?;
    let mut tx = cx.store.write().await?;
    if tx.drop_grant(&project.id, request.id).await?.is_none() {
        let message = format!("Nothing is allowed under the number {}", request.id);
        return Err(Error::new(ErrorCode::NotFound, message, "`coppice allowed` lists what is."));
    }
    tx.touch_project(&project.id);
    let left = dialogs::list_grants(&mut tx, &project.id).await?;
    tx.commit().await.map(|()| left)
}

pub async fn accept_recommended(cx: &Context, request: AcceptRecommended) -> Result<Vec<i64>> {
    questions::accept_recommended(cx, request.items).await
}

pub async fn decisions(cx: &Context, _: ListDecisions) -> Result<Vec<Decision>> {
    let project = cx.project().await?;
    decisions::list(&mut cx.store.read().await?, &project.id).await
}

pub async fn save_decision(cx: &Context, request: SaveDecision) -> Result<Vec<Decision>> {
    let project = cx.project().await?;
    let mut tx = cx.store.write().await?;
    project.put(&mut tx).await?;
    match request.id {
        Some(id) => decisions::change(&mut tx, &project.id, id, request.text).await?,
        None => decisions::add(&mut tx, &project.id, None, &request.text.unwrap_or_default()).await?,
    }
    let all = decisions::list(&mut tx, &project.id).await?;
    tx.commit().await.map(|()| all)
}

pub async fn dismiss(cx: &Context, request: Dismiss) -> Result<()> {
    let (item, task) = open_item(cx, request.item).await?;
    let is_guess = item.kind == InboxKind::Dialog && task.run.observed.status.guessed;
    if matches!(item.kind, InboxKind::Question | InboxKind::Dialog | InboxKind::Permission) && !is_guess {
        return Err(Error::invalid("An agent is waiting for this answer", "Answer it, or stop the task."));
    }
    if task.phase().is_blocked() && matches!(item.kind, InboxKind::Held | InboxKind::Paused) {
        return Err(Error::invalid(
            "Work is waiting for this",
            "It clears by itself once the command is corrected.",
        ));
    }
    if item.kind == InboxKind::Held {
        return Err(Error::invalid(
            "Approvals are waiting for this",
            "It clears by itself once they can land, or when you withdraw them with `coppice stop`.",
        ));
    }
    let mut tx = cx.store.write().await?;
    tx.clear(&task, |kind| kind == item.kind).await?;
    tx.record(&task, cx.actor, EventKind::Dismissed, Some(Cause::told(text::one_line(&item.text, 300))))
        .await?;
    tx.commit().await
}
