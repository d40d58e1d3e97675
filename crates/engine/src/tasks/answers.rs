//! Acts on the human's answer to an inbox item.

use std::time::Duration;

use coppice_api::calls::Answer;
use coppice_core::questions::chosen;
use coppice_core::task::Cause;
use coppice_core::{Error, ErrorCode, EventKind, InboxKind, Result, text};
use coppice_terminal::protocol::{Reply, Request};

use super::caller::Context;
use super::{batches, messages, plan_edits, questions, steering};
use crate::compose::pausing;
use crate::runner;
use crate::store::{InboxRow, MessageRow, TaskRow, now};

/// Claude Code drops keys for about 150 ms after it draws a dialog, and Codex for an instant.
/// Pressing again is not safe: a key that was only slow would leave the second for the next dialog.
const DEAF_MS: i64 = 500;

pub fn gone(item: i64) -> Error {
    Error::new(
        ErrorCode::NotFound,
        format!("Inbox item {item} is not open"),
        "It may have been dealt with; `coppice inbox` shows what is.",
    )
}

pub async fn open_item(cx: &Context, id: i64) -> Result<(InboxRow, TaskRow)> {
    let mut db = cx.store.read().await?;
    let item = db.item(id).await?.filter(|item| item.closed_at.is_none()).ok_or_else(|| gone(id))?;
    let task = db.task(&item.task).await?;
    Ok((item, task))
}

pub async fn answer(cx: &Context, request: Answer) -> Result<()> {
    messages::check_text(&request.answer)?;
    let (item, task) = open_item(cx, request.item).await?;
    let index = chosen(&item.options, &request.answer);
    let name = task.id.0.clone();
    let answer = index.map_or(request.answer.as_str(), |index| &item.options[index]).to_owned();
    match (item.kind, index) {
        (InboxKind::Question, _) => questions::answer(cx, request).await,
        _ if request.general => Err(Error::invalid(
            "Only the answer to an agent's question can become a decision",
            "Answer without that.",
        )),
        (InboxKind::PlanChanged, Some(index)) => plan_edits::answer(cx, item, index == 0).await,
        (InboxKind::Dialog | InboxKind::Permission, _) => {
            let (item, task) = when_listening(cx, &item).await?;
            let alike = match request.whole_batch && task.batch.is_some() {
                true => cx.store.read().await?.inbox(&task.project).await?,
                false => Vec::new(),
            };
            answer_dialog(cx, &item, &task, &answer).await?;
            for other in alike
                .iter()
                .filter(|other| other.id != item.id && (other.kind, &other.text) == (item.kind, &item.text))
            {
                if let Ok((other, its_task)) = when_listening(cx, other).await
                    && its_task.batch == task.batch
                {
                    answer_dialog(cx, &other, &its_task, &answer).await?;
                }
            }
            Ok(())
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

fn not_an_option(item: &InboxRow) -> Error {
    let hint = match item.kind {
        _ if !item.options.is_empty() => format!("Choose one of: {}.", item.options.join("; ")),
        InboxKind::Notice | InboxKind::Unapproved | InboxKind::Stuck | InboxKind::Stalled => {
            "It needs no answer; dismiss it.".into()
        }
        InboxKind::Held => "It needs no answer, and clears by itself.".into(),
        _ => "Answer it in the task's terminal.".into(),
    };
    Error::invalid(format!("That is not an answer that item {} takes", item.id), hint)
}

/// The item and its task, once its dialog takes keys, if it is still open then.
async fn when_listening(cx: &Context, item: &InboxRow) -> Result<(InboxRow, TaskRow)> {
    // An item is raised anew when its menu appears, so the menu is at least as old as the item.
    let deaf_for = (item.created_at + DEAF_MS - now()).clamp(0, DEAF_MS);
    tokio::time::sleep(Duration::from_millis(deaf_for.unsigned_abs())).await;
    open_item(cx, item.id).await
}

/// Presses the keys for `answer`, if the screen still offers it and the holder still has that dialog.
async fn answer_dialog(cx: &Context, item: &InboxRow, task: &TaskRow, answer: &str) -> Result<()> {
    let screen = cx.screen(task).await?;
    let agent = runner::agent_of(cx, task)?;
    let choices = agent.menu(&screen).unwrap_or_default().choices;
    let keys = match choices.into_iter().find(|choice| choice.label == answer) {
        Some(choice) => choice.keys,
        None if item.options.is_empty() && agent.cli.is_none() => {
            vec![text::one_line(answer, 2000), "\r".into()]
        }
        None => return Err(not_an_option(item)),
    };
    match cx.holder(task).ask(Request::Press { serial: task.run.observed.status.serial, keys }).await {
        // The item closes when the agent says that the dialog has gone, and not before.
        Ok(Reply::Done) => {
            let mut tx = cx.store.write().await?;
            let cause =
                Cause::told(format!("{} → {}", text::one_line(&item.text, 200), text::one_line(answer, 100)));
            tx.record(task, cx.actor, EventKind::Answered, Some(cause)).await?;
            tx.commit().await?;
            let moved_on = cx.store.until(&task.id, |now| {
                now.run.observed.status.serial != task.run.observed.status.serial || !now.has_process()
            });
            let hint = "Look at its terminal.";
            let stuck = |_| {
                Error::new(ErrorCode::Timeout, "The answer was typed, but the dialog is still open", hint)
            };
            tokio::time::timeout(Duration::from_secs(10), moved_on).await.map_err(stuck)?.map(drop)
        }
        _ => Err(gone(item.id)),
    }
}
