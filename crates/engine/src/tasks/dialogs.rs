//! Gives the human's answer to a dialog in an agent's terminal, and keeps what they allow for a whole batch.

use std::time::Duration;

use coppice_api::calls::Answer;
use coppice_api::{Answered, Grant};
use coppice_core::permission::{self, Permission};
use coppice_core::questions::chosen;
use coppice_core::task::Cause;
use coppice_core::{Error, ErrorCode, EventKind, InboxKind, ProjectId, Result, Sender, text};
use sqlx::types::Json;

use super::caller::Context;
use super::items::{gone, not_an_option, open_item};
use crate::agents::menu::Choice;
use crate::runner;
use crate::runner::dialog::{self, DEAF_MS, without_worktree};
use crate::store::{Db, GrantRow, InboxRow, TaskRow, now};

pub async fn answer(cx: &Context, item: InboxRow, task: TaskRow, request: &Answer) -> Result<Answered> {
    let answer = chosen(&item.options, &request.answer).map_or(&request.answer, |index| &item.options[index]);
    let was_allowed = press(cx, &item, answer).await?;
    let mut answered = Answered { items: vec![item.id], ..Answered::default() };
    if !request.whole_batch || task.batch.is_none() {
        return Ok(answered);
    }
    answered.allowed = item.details.permission.clone().filter(|_| was_allowed);
    if let Some(permission) = &answered.allowed {
        grant(cx, &task, permission).await?;
    }
    let open = cx.store.read().await?.inbox(&task.project).await?;
    for other in open.into_iter().filter(|other| other.id != item.id && other.kind == item.kind) {
        let its_task = cx.store.task(&other.task).await?;
        let is_allowed = answered.allowed.is_some() && other.details.permission == answered.allowed;
        let is_same = without_worktree(&its_task, &other.text) == without_worktree(&task, &item.text);
        if its_task.batch != task.batch || !(is_allowed || is_same) {
            continue;
        }
        // Another CLI may word its first choice differently.
        let answer = other.options.first().filter(|_| is_allowed).unwrap_or(answer);
        match press(cx, &other, answer).await {
            Ok(_) => answered.items.push(other.id),
            Err(error) if error.code == ErrorCode::NotFound => {}
            Err(_) => answered.missed.push(other.id),
        }
    }
    Ok(answered)
}

/// Presses the keys for `answer`, if the screen still shows the item's dialog. True if that allowed it, once.
async fn press(cx: &Context, item: &InboxRow, answer: &str) -> Result<bool> {
    // An item is raised anew when its menu appears, so the menu is at least as old as the item.
    let deaf_for = (item.created_at + DEAF_MS - now()).clamp(0, DEAF_MS);
    tokio::time::sleep(Duration::from_millis(deaf_for.unsigned_abs())).await;
    let (item, task) = open_item(cx, item.id).await?;
    let shown = dialog::read(cx, &task).await?;
    if !shown.is_raised(&task) {
        look_again(cx, &task).await?;
        return Err(gone(item.id));
    }
    let is_free_text =
        (item.options.is_empty() || task.run.observed.status.guessed) && !runner::is_real_cli(cx, &task);
    let typed = Choice::typed(answer);
    let offered = shown.menu.choices.iter().find(|choice| choice.label == answer && !item.options.is_empty());
    let reason =
        permission::refusal(answer).filter(|_| offered.is_none() && item.kind == InboxKind::Permission);
    let choice = offered.or(reason.and(shown.menu.refusing())).or(is_free_text.then_some(&typed));
    let choice = choice.ok_or_else(|| not_an_option(&item))?;
    let is_allowing = Some(choice) == shown.menu.allowing();
    if !dialog::press(cx, &task, choice).await {
        return Err(gone(item.id));
    }

    let mut tx = cx.store.write().await?;
    let mut current = tx.task(&task.id).await?;
    let cause = format!("{} → {}", text::one_line(&item.text, 200), text::one_line(answer, 100));
    tx.record(&current, cx.actor, EventKind::Answered, Some(Cause::told(cause))).await?;
    if let Some(reason) = reason.filter(|reason| !reason.is_empty() && *choice != typed) {
        let text = format!("I refused “{}”. {reason}", text::one_line(&item.text, 200));
        tx.post(&current, Sender::Human, &text).await?;
    }
    if tx.item(item.id).await?.is_some_and(|item| item.closed_at.is_none()) {
        match task.run.observed.status.guessed {
            true => runner::forget_dialog(&mut tx, &mut current).await?,
            // The next question of the same dialog comes with no new status.
            false => current.run.observed.status_since = now(),
        }
    }
    current.run.observed.was_refused &= !is_allowing;
    tx.save(&mut current).await?;
    tx.commit().await?;
    await_closing(cx, &item).await.map(|()| is_allowing)
}

async fn look_again(cx: &Context, task: &TaskRow) -> Result<()> {
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    runner::forget_dialog(&mut tx, &mut task).await?;
    tx.save(&mut task).await?;
    tx.commit().await
}

/// The item closes when its dialog is seen to have gone, and not before.
async fn await_closing(cx: &Context, item: &InboxRow) -> Result<()> {
    let mut commits = cx.store.commits();
    let deadline = tokio::time::Instant::now() + Duration::from_secs(10);
    while cx.store.read().await?.item(item.id).await?.is_some_and(|item| item.closed_at.is_none()) {
        if tokio::time::timeout_at(deadline, commits.touching(&item.task)).await.is_err() {
            let message = "The answer was typed, but the dialog is still open";
            return Err(Error::new(ErrorCode::Timeout, message, "Look at its terminal."));
        }
    }
    Ok(())
}

async fn grant(cx: &Context, task: &TaskRow, permission: &Permission) -> Result<()> {
    let mut tx = cx.store.write().await?;
    let batch = task.batch.clone().unwrap_or_default();
    let known = tx.grants(&task.project).await?;
    if !known.iter().any(|grant| grant.batch == batch && grant.permission.0 == *permission) {
        let id = tx.next_grant().await?;
        let permission = Json(permission.clone());
        GrantRow { id, project: task.project.clone(), batch, permission, created_at: now() }
            .put(&mut tx)
            .await?;
        tx.touch_project(&task.project);
    }
    tx.commit().await
}

pub async fn list_grants(db: &mut Db, project: &ProjectId) -> Result<Vec<Grant>> {
    let mut grants = Vec::new();
    for GrantRow { id, batch, permission, created_at, .. } in db.grants(project).await? {
        let batch_title = db.batch(&batch).await?.unwrap_or_default().title;
        grants.push(Grant { id, batch, batch_title, permission: permission.0, created_at });
    }
    Ok(grants)
}
