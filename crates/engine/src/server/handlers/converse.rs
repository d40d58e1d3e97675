//! Named conversations: tasks that finish with each reply, and carry on with the next message.

use coppice_api::calls::{Conversation, Converse, TaskSpec};
use coppice_core::{Error, Result, names};

use crate::tasks::caller::Context;
use crate::tasks::drafting::Drafter;
use crate::tasks::messages;

pub async fn converse(cx: &Context, request: Converse) -> Result<Conversation> {
    messages::check_text(&request.spec.prompt)?;
    let project = cx.project().await?;
    let text = request.spec.prompt.clone();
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
            draft.row.conversation = true;
            draft.row.settings.check = None;
            draft.prompt = String::new();
            // A program with no conversation of its own to copy is told what was said.
            if let Some(original) = request
                .spec
                .fork
                .as_ref()
                .filter(|_| draft.row.workspace.fork.iter().all(|fork| fork.session.is_none()))
            {
                let original = cx.find(original).await?.id;
                let mut db = cx.store.read().await?;
                draft.prompt =
                    crate::runner::history(&db.prompt(&original).await?, &db.messages(&original).await?);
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
    if let Some((drafter, draft)) = &new {
        drafter.pin_forks(draft).await?;
    }
    tx.commit().await?;
    messages::await_reply(cx, message.id, 0).await
}
