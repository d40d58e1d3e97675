//! Stores messages for agents. `runner::deliver` hands them over.

use std::time::Duration;

use coppice_api::Message;
use coppice_api::calls::Conversation;
use coppice_core::task::{Cause, Event};
use coppice_core::{
    Error, ErrorCode, EventKind, InboxKind, Mode, Receipt, Result, Sender, State, limits, text,
};

use super::caller::Context;
use super::view;
use crate::compose::allowance;
use crate::scheduler::queue::{self, Queue};
use crate::store::{InboxRow, MessageRow, Retry, TaskRow, Tx, now};

/// A little longer than it takes a message to become unconfirmed.
const PATIENCE: Duration = Duration::from_secs(12);

pub fn check_text(text: &str) -> Result<()> {
    limits::check_prompt("The message", text.len())?;
    if text.trim().is_empty() {
        Err(Error::invalid("The message is empty", "Say what the agent should know."))
    } else {
        Ok(())
    }
}

/// If the task has asked the caller something and the message `may_answer`, it answers the first such question.
pub async fn send(cx: &Context, reference: &str, text: &str, may_answer: bool) -> Result<Message> {
    check_text(text)?;
    let (id, _lease) = cx.find_to_revive(reference).await?;
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&id).await?;
    let is_for_caller = |item: &InboxRow| {
        may_answer && item.kind == InboxKind::Question && (item.for_parent || cx.is_human())
    };
    let message = match tx.open_items(&id).await?.into_iter().find(is_for_caller) {
        Some(question) => answer_question(cx, &mut tx, question, text).await?,
        None => queue_message(cx, &mut tx, &mut task, cx.sender(), text).await?,
    };
    tx.commit().await?;
    receipt(cx, &message).await
}

/// Stores a message, and queues the task if it needs a slot or a process to take it.
pub async fn queue_message(
    cx: &Context,
    tx: &mut Tx,
    task: &mut TaskRow,
    sender: Sender,
    text: &str,
) -> Result<MessageRow> {
    let event = Event::Send { text: text.into(), is_answer: false, needs_slot: needs_slot(cx, task)? };
    queue_with(cx, tx, task, event, sender, text).await
}

/// The same, for an `event` that says what kind of message it is.
pub async fn queue_with(
    cx: &Context,
    tx: &mut Tx,
    task: &mut TaskRow,
    event: Event,
    sender: Sender,
    text: &str,
) -> Result<MessageRow> {
    task.composition.is_exempt |= sender == Sender::Human && task.state() == State::Review;
    if task.state() == State::Failed {
        task.composition.retry = Some(Retry::AfterFailure);
    }
    tx.apply(task, event, cx.actor).await?;
    if task.state() == State::Queued {
        allowance::check(tx, task).await?;
        // The human expects a new submission only if it was they who asked for one.
        if sender == Sender::Human {
            task.leave_review();
            tx.save(task).await?;
        }
    }
    tx.post(task, sender, text).await
}

fn needs_slot(cx: &Context, task: &TaskRow) -> Result<bool> {
    Ok(queue::waits_on_human(task) && cx.config()?.max_waiting > 0)
}

/// The task goes on once it has no other question open.
pub async fn answer_question(cx: &Context, tx: &mut Tx, item: InboxRow, answer: &str) -> Result<MessageRow> {
    let mut task = tx.task(&item.task).await?;
    let needs_slot = needs_slot(cx, &task)?;
    let mut text = format!("You asked: “{}”\nThe answer: {answer}", item.text.trim());
    let id = item.id;
    InboxRow { answer: Some(answer.into()), closed_at: Some(now()), ..item }.put(tx).await?;
    let questions = tx.questions(&task.id).await?;
    task.asking = questions.iter().find(|other| other.closed_at.is_none()).map(|other| other.text.clone());

    let mut message = if task.asking.is_some() {
        tx.save(&mut task).await?;
        tx.record(&task, cx.actor, EventKind::Answered, Some(Cause::told(text::one_line(answer, 300))))
            .await?;
        tx.post(&task, cx.sender(), &text).await?
    } else {
        // An agent gets one message a turn, so the answers that have waited for this one become part of it.
        let is_own_answer =
            |message: &MessageRow| questions.iter().any(|item| message.answers == Some(item.id));
        for mut earlier in tx.queued_messages(&task.id).await?.into_iter().rev() {
            if earlier.is_unsent() && is_own_answer(&earlier) && earlier.sender == cx.sender() {
                text = format!("{}\n\n{text}", earlier.text);
                tx.receipt(&task, &mut earlier, Receipt::Withdrawn, Some("it went with the last answer"))
                    .await?;
            }
        }
        let event = Event::Send { text: answer.into(), is_answer: true, needs_slot };
        queue_with(cx, tx, &mut task, event, cx.sender(), &text).await?
    };
    message.answers = Some(id);
    message.put(tx).await.map(|()| message)
}

/// Waits until the message is delivered, or it is known why not.
pub async fn receipt(cx: &Context, message: &MessageRow) -> Result<Message> {
    let mut commits = cx.store.commits();
    let deadline = tokio::time::Instant::now() + PATIENCE;
    loop {
        let mut db = cx.store.read().await?;
        let task = db.task(&message.task).await?;
        let mut now = db.message(message.id).await?.unwrap_or_default();
        if now.is_unsent() && task.state() == State::Queued {
            now.reason = Queue::survey(&mut db, &cx.config())
                .await?
                .decision
                .waiting
                .remove(&task.id)
                .filter(|_| task.run.ending.is_none());
        }
        drop(db);
        let is_known = now.receipt != Receipt::Queued
            || now.is_held_for(&task)
            || now.reason.is_some()
            || !matches!(task.state(), State::Queued | State::Running);
        if is_known || tokio::time::timeout_at(deadline, commits.touching(&task.id)).await.is_err() {
            return Ok(view::message(now));
        }
    }
}

async fn unsent(tx: &mut Tx, id: i64) -> Result<(MessageRow, TaskRow)> {
    let hint = "`coppice show` lists a task's messages.";
    let message = tx
        .message(id)
        .await?
        .ok_or_else(|| Error::new(ErrorCode::NotFound, format!("There is no message {id}"), hint))?;
    if !message.is_unsent() {
        return Err(Error::new(ErrorCode::WrongState, format!("Message {id} is no longer waiting"), hint));
    }
    let task = tx.task(&message.task).await?;
    Ok((message, task))
}

/// The human vouches that the message can be typed now.
pub async fn deliver(cx: &Context, id: i64) -> Result<Message> {
    let mut tx = cx.store.write().await?;
    let (mut message, mut task) = unsent(&mut tx, id).await?;
    if task.run.observed.status.phase.is_dialog() && task.has_process() {
        return Err(Error::new(
            ErrorCode::WrongState,
            "A dialog is open in the agent's terminal, and typing would answer it",
            "Answer the dialog first.",
        ));
    }
    if task.mode == Mode::Print && task.has_process() {
        return Err(Error::new(
            ErrorCode::Unsupported,
            "A print-mode agent reads no input",
            "It gets the message in its next run.",
        ));
    }
    let event =
        Event::Send { text: message.text.clone(), is_answer: false, needs_slot: needs_slot(cx, &task)? };
    tx.apply(&mut task, event, cx.actor).await?;
    message.vouched = true;
    tx.receipt(&task, &mut message, Receipt::Queued, None).await?;
    tx.commit().await?;
    receipt(cx, &message).await
}

pub async fn withdraw(cx: &Context, id: i64) -> Result<Message> {
    let mut tx = cx.store.write().await?;
    let (mut message, task) = unsent(&mut tx, id).await?;
    tx.receipt(&task, &mut message, Receipt::Withdrawn, None).await?;
    tx.commit().await?;
    Ok(view::message(message))
}

/// Returns early, with no reply, if the task can no longer give one.
pub async fn await_reply(cx: &Context, id: i64, timeout_s: u32) -> Result<Conversation> {
    let mut commits = cx.store.commits();
    let deadline = tokio::time::Instant::now() + Duration::from_secs(timeout_s.into());
    loop {
        let missing = || {
            Error::new(
                ErrorCode::NotFound,
                format!("There is no message {id}"),
                "Use the id that sending returned.",
            )
        };
        let message = cx.store.read().await?.message(id).await?.ok_or_else(missing)?;
        let task = cx.find(&message.task.0).await?;
        let is_stuck =
            task.run.observed.raised && task.run.observed.error.is_some() && message.sent_at.is_some();
        let is_over = is_stuck || !task.state().is_busy() || message.receipt == Receipt::Withdrawn;
        // Its files are committed a moment after it replies, and the caller may look at them next.
        let is_answered = message.reply.is_some() && task.state() != State::Checking;
        if is_over
            || is_answered
            || tokio::time::timeout_at(deadline, commits.touching(&task.id)).await.is_err()
        {
            let message = cx.store.read().await?.message(message.id).await?.ok_or_else(missing)?;
            return Ok(Conversation {
                task: view::one(cx, &task.id).await?,
                reply: message.reply.clone(),
                is_over: is_over || is_answered,
                message: view::message(message),
            });
        }
    }
}
