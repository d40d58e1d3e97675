//! Acts on the human's answer to an inbox item.

use coppice_api::Answered;
use coppice_api::calls::{Answer, EditTask};
use coppice_core::questions::chosen;
use coppice_core::{Error, InboxKind, Result, State};

use super::caller::Context;
use super::items::{gone, not_an_option, open_item};
use super::{batches, dialogs, editing, messages, plan_edits, questions, steering};
use crate::compose::pausing;
use crate::runner::limit;
use crate::store::{InboxRow, MessageRow, TaskRow, now};

pub async fn answer(cx: &Context, request: Answer) -> Result<Answered> {
    messages::check_text(&request.answer)?;
    let (item, task) = open_item(cx, request.item).await?;
    let items = match item.kind {
        InboxKind::Question => questions::answer(cx, request).await?,
        _ if request.general => {
            return Err(Error::invalid(
                "Only the answer to an agent's question can become a decision",
                "Answer without that.",
            ));
        }
        InboxKind::Dialog | InboxKind::Permission => return dialogs::answer(cx, item, task, &request).await,
        _ => {
            act_on(cx, item, task, &request).await?;
            vec![request.item]
        }
    };
    Ok(Answered { items, ..Answered::default() })
}

async fn act_on(cx: &Context, item: InboxRow, task: TaskRow, request: &Answer) -> Result<()> {
    let index = chosen(&item.options, &request.answer);
    let name = task.id.0.clone();
    let answer = index.map_or(request.answer.as_str(), |index| &item.options[index]).to_owned();
    match (item.kind, index) {
        (InboxKind::PlanChanged, Some(index)) => plan_edits::answer(cx, item, index == 0).await,
        (InboxKind::Limit, Some(_)) => match limit::fallback_in(&answer) {
            Some(agent) => fall_back(cx, &task, agent).await,
            None => lift_limit(cx, &task).await,
        },
        (InboxKind::Comment, _) => {
            let instruction = if index.is_some() { "Act on what applies of this." } else { &answer };
            messages::send(cx, &name, &format!("{instruction}\n\n{}", item.text), false).await?;
            let mut tx = cx.store.write().await?;
            InboxRow { closed_at: Some(now()), ..item }.put(&mut tx).await?;
            tx.touch(&task);
            tx.commit().await
        }
        (InboxKind::Idle, Some(1)) => steering::finish(cx, &name).await.map(drop),
        (InboxKind::Failed, Some(_)) => steering::resume(cx, &name).await.map(drop),
        (InboxKind::Idle | InboxKind::Failed, _) => {
            let text =
                if index.is_some() { "Carry on, and report when you have finished.".into() } else { answer };
            messages::send(cx, &name, &text, true).await.map(drop)
        }
        (InboxKind::Undelivered, Some(index)) => {
            let waiting = cx
                .store
                .read()
                .await?
                .queued_messages(&task.id)
                .await?
                .into_iter()
                .find(MessageRow::is_unsent);
            let message = waiting.ok_or_else(|| gone(item.id))?.id;
            if index == 0 {
                messages::deliver(cx, message).await
            } else {
                messages::withdraw(cx, message).await
            }
            .map(drop)
        }
        (InboxKind::Held, Some(_)) if task.phase().is_blocked() => {
            let mut tx = cx.store.write().await?;
            let mut task = tx.task(&task.id).await?;
            pausing::lift_for(&mut tx, &mut task).await?;
            tx.commit().await
        }
        (InboxKind::Held, Some(_)) => {
            cx.trains.look_again(&task.project, true);
            Ok(())
        }
        (InboxKind::Paused, Some(_)) => {
            let mut tx = cx.store.write().await?;
            batches::set_batch(cx, &mut tx, &task.batch.unwrap_or_default(), None, Some(false)).await?;
            tx.commit().await
        }
        _ => Err(not_an_option(&item)),
    }
}

async fn lift_limit(cx: &Context, limited: &TaskRow) -> Result<()> {
    let mut tx = cx.store.write().await?;
    for mut task in tx.unsubmitted().await? {
        if task.agent == limited.agent && task.state() == State::Queued {
            task.retry_at = None;
            tx.clear(&task, |kind| kind == InboxKind::Limit).await?;
            tx.save(&mut task).await?;
        }
    }
    tx.commit().await
}

/// A task that has begun keeps its agent, and so its conversation.
async fn fall_back(cx: &Context, limited: &TaskRow, agent: &str) -> Result<()> {
    let tasks = cx.store.read().await?.unsubmitted().await?;
    let is_waiting = |task: &&TaskRow| {
        (&task.project, &task.agent, task.builds()) == (&limited.project, &limited.agent, 0)
            && matches!(task.state(), State::Queued | State::Interviewing)
    };
    for task in tasks.iter().filter(is_waiting) {
        editing::edit(
            cx,
            EditTask { task: task.id.0.clone(), agent: Some(agent.into()), ..EditTask::default() },
        )
        .await?;
    }
    let mut tx = cx.store.write().await?;
    tx.clear(limited, |kind| kind == InboxKind::Limit).await?;
    tx.commit().await
}
