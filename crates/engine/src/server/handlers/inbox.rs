//! Questions and their answers.

use std::time::Duration;

use coppice_api::Asked;
use coppice_api::calls::*;
use coppice_core::task::{Cause, Event};
use coppice_core::{Actor, Error, ErrorCode, EventKind, InboxKind, Receipt, Result, State, limits, text};

use crate::store::now;
use crate::tasks::answers::{self, gone, open_item};
use crate::tasks::caller::Context;
use crate::tasks::messages;

const MOST_OPTIONS: usize = 9;

pub async fn ask(cx: &Context, request: Ask) -> Result<Asked> {
    messages::check_text(&request.question)?;
    limits::check_prompt("The options", request.options.iter().map(String::len).sum())?;
    if request.options.len() > MOST_OPTIONS {
        return Err(Error::new(
            ErrorCode::LimitExceeded,
            "A question may have 9 options at most",
            "Offer fewer.",
        ));
    }
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&cx.own_task()?.id).await?;
    // A different question replaces the open one under a new number, so no answer meets the wrong one.
    if task.asking.as_ref() != Some(&request.question) {
        tx.clear(&task, |kind| kind == InboxKind::Question).await?;
    }
    task.asking = Some(request.question.clone());
    tx.apply(&mut task, Event::Ask { question: request.question.clone() }, Actor::Agent).await?;
    let mut item = tx.raise_with(&task, InboxKind::Question, &request.question, request.options).await?;
    if request.parent && task.parent.is_some() {
        item.for_parent = true;
        item.put(&mut tx).await?;
        tx.call_attention(&task, "Its question is for its coordinator.").await?;
    }
    tx.commit().await?;
    Ok(Asked { item: item.id, answer: None })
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
            return Ok(Asked { item: item.id, answer: item.answer });
        }
        drop(tx);
        if tokio::time::timeout_at(deadline, commits.touching(id)).await.is_err() {
            return Ok(Asked { item: item.id, answer: None });
        }
    }
}

pub async fn answer(cx: &Context, request: Answer) -> Result<()> {
    answers::answer(cx, request).await
}

pub async fn dismiss(cx: &Context, request: Dismiss) -> Result<()> {
    let (item, task) = open_item(cx, request.item).await?;
    if matches!(item.kind, InboxKind::Question | InboxKind::Dialog | InboxKind::Permission) {
        return Err(Error::invalid("An agent is waiting for this answer", "Answer it, or stop the task."));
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
