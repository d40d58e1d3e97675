//! Stores messages for agents. `run::deliver` hands them over.

use std::time::Duration;

use coppice_api::Message;
use coppice_api::calls::{Deliver, SendMessage, Withdraw};
use coppice_core::{Error, ErrorCode, InboxKind, Mode, Receipt, Result, Sender, State, limits};

use crate::context::{Context, check_has_worktree, wrong_state};
use crate::queue::{self, Queue};
use crate::store::{MessageRow, TaskRow, Tx};
use crate::view;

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

pub async fn send(cx: &Context, request: SendMessage) -> Result<Message> {
    cx.refuse_workers("send messages")?;
    check_text(&request.text)?;
    let (id, _lease) = cx.find_to_revive(&request.task).await?;
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&id).await?;
    let may_answer = |for_parent: bool| for_parent || cx.is_human();
    let question = tx
        .open_items(&id)
        .await?
        .into_iter()
        .find(|item| item.kind == InboxKind::Question && may_answer(item.for_parent));
    let message = match question {
        Some(question) => super::inbox::answer_question(cx, &mut tx, question, &request.text).await?,
        None => queue_message(cx, &mut tx, &mut task, cx.sender(), &request.text).await?,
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
    task.part.is_exempt |= sender == Sender::Human && task.state == State::Review;
    make_room(cx, task)?;
    if task.state == State::Queued {
        crate::compose::allowance::check(tx, task).await?;
        // The human expects a new submission only if it was they who asked for one.
        if sender == Sender::Human {
            task.leave_review();
        }
        task.rejections = 0;
    }
    tx.save(task).await?;
    tx.post(task, sender, text).await
}

pub fn make_room(cx: &Context, task: &mut TaskRow) -> Result<()> {
    let may_have_no_slot = queue::waits_on_human(task) && cx.config()?.max_waiting > 0;
    check_has_worktree(task, "send to")?;
    // It now has something to say to an agent.
    task.part.agentless &= task.state == State::Queued;
    match task.state {
        State::Landing | State::Landed => {
            return Err(wrong_state(task, "send to", "Start a new task for more work."));
        }
        State::Closed => return Err(wrong_state(task, "send to", "Restore it first.")),
        State::Queued | State::Checking if !task.held => {}
        State::Running if task.has_process() && !may_have_no_slot => {}
        _ => task.requeue(),
    }
    Ok(())
}

/// Waits until the message is delivered, or it is known why not.
pub async fn receipt(cx: &Context, message: &MessageRow) -> Result<Message> {
    let (mut commits, deadline) = (cx.store.commits(), tokio::time::Instant::now() + PATIENCE);
    loop {
        let mut db = cx.store.read().await?;
        let (task, mut now) =
            (db.task(&message.task).await?, db.message(message.id).await?.unwrap_or_default());
        if now.is_unsent() && task.state == State::Queued {
            now.reason = Queue::survey(&mut db, &cx.config())
                .await?
                .decision
                .waiting
                .remove(&task.id)
                .filter(|_| task.ending.is_none());
        }
        drop(db);
        let is_known = now.receipt != Receipt::Queued
            || now.reason.is_some()
            || !matches!(task.state, State::Queued | State::Running);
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

pub async fn deliver(cx: &Context, request: Deliver) -> Result<Message> {
    cx.require_human("vouch for a delivery")?;
    let mut tx = cx.store.write().await?;
    let (mut message, mut task) = unsent(&mut tx, request.message).await?;
    if task.seen.status.phase.is_dialog() && task.has_process() {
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
    make_room(cx, &mut task)?;
    tx.save(&mut task).await?;
    message.vouched = true;
    tx.receipt(&task, &mut message, Receipt::Queued, None).await?;
    tx.commit().await?;
    receipt(cx, &message).await
}

pub async fn withdraw(cx: &Context, request: Withdraw) -> Result<Message> {
    cx.require_human("withdraw a message")?;
    let mut tx = cx.store.write().await?;
    let (mut message, task) = unsent(&mut tx, request.message).await?;
    tx.receipt(&task, &mut message, Receipt::Withdrawn, None).await?;
    tx.commit().await?;
    Ok(view::message(message))
}
