//! Named conversations: tasks that finish with each reply, and carry on with the next message.

use std::time::Duration;

use coppice_api::calls::{AwaitReply, Conversation, Converse, TaskSpec};
use coppice_core::{Error, ErrorCode, Receipt, Result, State, names};

use super::messages;
use crate::context::Context;
use crate::drafting::Drafter;
use crate::view;

pub async fn converse(cx: &Context, request: Converse) -> Result<Conversation> {
    cx.refuse_workers("start a conversation")?;
    messages::check_text(&request.spec.prompt)?;
    let (project, text) = (cx.project().await?, request.spec.prompt.clone());
    let is_named =
        |task: &&crate::store::TaskRow| task.title == request.name || task.name == names::slug(&request.name);
    let find = |tasks: &[crate::store::TaskRow]| {
        tasks.iter().rev().filter(|task| task.conversation).find(is_named).cloned()
    };

    let known = find(&cx.store.read().await?.tasks(&project.id).await?);
    let _lease = match &known {
        Some(task) => cx.renew_environment(task).await?,
        None => None,
    };
    let mut new = None;
    match &known {
        Some(task) if request.spec.fork.is_some() => {
            return Err(Error::invalid(
                format!("The conversation {} already exists", task.name),
                "Give the fork a new name.",
            ));
        }
        Some(task) if request.spec.agent.as_ref().is_some_and(|agent| *agent != task.agent) => {
            return Err(Error::invalid(
                format!("The conversation {} is with {}", task.name, task.agent),
                "Leave the agent out, or use a new name.",
            ));
        }
        Some(task) => cx.check_reach(task).await?,
        None => {
            let mut drafter = Drafter::new(cx, None, None).await?;
            let mut draft =
                drafter.draft(TaskSpec { title: Some(request.name.clone()), ..request.spec.clone() }).await?;
            // The first message is stored as a message, so that it has a receipt and a reply like the rest.
            (draft.row.conversation, draft.row.settings.check, draft.prompt) = (true, None, String::new());
            // A program with no conversation of its own to copy is told what was said.
            if let Some(original) = request
                .spec
                .fork
                .as_ref()
                .filter(|_| draft.row.fork.iter().all(|fork| fork.session.is_none()))
            {
                let original = cx.find(original).await?.id;
                let mut db = cx.store.read().await?;
                draft.prompt =
                    crate::run::history(&db.prompt(&original).await?, &db.messages(&original).await?);
            }
            new = Some((drafter, [draft]));
        }
    }

    let mut tx = cx.store.write().await?;
    let existing = tx.tasks(&project.id).await?;
    let mut task = match (find(&existing), &mut new) {
        (None, Some((drafter, draft))) => {
            project.put(&mut tx).await?;
            drafter.store(&mut tx, draft).await?;
            draft[0].row.clone()
        }
        (task, _) => task.unwrap_or_default(),
    };
    let message = messages::queue_message(cx, &mut tx, &mut task, cx.sender(), &text).await?;
    tx.commit().await?;
    await_reply(cx, AwaitReply { message: message.id, timeout_s: 0 }).await
}

/// Returns early, with no reply, if the task can no longer give one.
pub async fn await_reply(cx: &Context, request: AwaitReply) -> Result<Conversation> {
    let (mut commits, deadline) =
        (cx.store.commits(), tokio::time::Instant::now() + Duration::from_secs(request.timeout_s.into()));
    loop {
        let missing = || {
            Error::new(
                ErrorCode::NotFound,
                format!("There is no message {}", request.message),
                "Use the id that sending returned.",
            )
        };
        let message = cx.store.read().await?.message(request.message).await?.ok_or_else(missing)?;
        let task = cx.find(&message.task.0).await?;
        let is_stuck = task.seen.raised && task.seen.error.is_some() && message.sent_at.is_some();
        let is_over = is_stuck || !task.state.is_busy() || message.receipt == Receipt::Withdrawn;
        // Its files are committed a moment after it replies, and the caller may look at them next.
        let is_answered = message.reply.is_some() && task.state != State::Checking;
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
