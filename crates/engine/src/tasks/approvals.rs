//! Records the human's approvals. Those of one request enter the landing queue together.

use coppice_api::calls::{Approve, Approved};
use coppice_core::task::{Cause, Event};
use coppice_core::{Error, ErrorCode, Result, State, TaskId, limits};

use super::caller::Context;
use super::leases::Lease;
use super::view;
use crate::scheduler::queue::Queue;
use crate::store::{ApprovalRow, TaskRow, Tx, now};
use crate::{landing, verify};

const LONGEST_UNDO_MS: u32 = 30_000;
const LONGEST_COMMIT_MESSAGE: usize = 64 * 1024;

struct Prepared {
    task: TaskId,
    request: Approve,
    /// What stays behind in its worktree.
    note: Option<Cause>,
    _lease: Option<Lease>,
}

pub async fn approve(cx: &Context, requests: Vec<Approve>) -> Result<Approved> {
    limits::check_batch(requests.len())?;
    let mut ready = Vec::new();
    let mut refusals = Vec::new();
    for request in requests {
        match prepare(cx, request).await {
            Ok(prepared) => ready.push(prepared),
            Err(error) => refusals.push(error),
        }
    }
    let mut approved = Vec::new();
    let mut tx = cx.store.write().await?;
    for Prepared { task, request, note, .. } in &ready {
        let mut task = tx.task(task).await?;
        let event = Event::Approve { seen: request.submission.or(task.reviewed), note: note.clone() };
        match tx.apply(&mut task, event, cx.actor).await {
            Ok(true) => {
                task.reviewed = task.submission;
                task.composition.undoable_until =
                    request.undo_ms.map(|ms| now() + i64::from(ms.min(LONGEST_UNDO_MS)));
                tx.save(&mut task).await?;
                queue_landing(&mut tx, &task, false, request.message.clone()).await?;
                approved.push(task);
            }
            // Approving twice is approving once.
            Ok(false) => approved.push(task),
            Err(error) if error.code == ErrorCode::WrongState => refusals.push(error),
            Err(error) => return Err(error),
        }
    }
    let queue = Queue::survey(&mut tx, &cx.config()).await?;
    let tasks = view::many(cx, &mut tx, &queue, &approved).await?;
    tx.commit().await.map(|()| Approved { tasks, refusals })
}

async fn prepare(cx: &Context, request: Approve) -> Result<Prepared> {
    if request.message.as_ref().is_some_and(|message| message.trim().is_empty()) {
        return Err(Error::invalid(
            "The commit message is empty",
            "Write one, or leave it out to use the task's own.",
        ));
    }
    if request.message.as_ref().is_some_and(|message| message.len() > LONGEST_COMMIT_MESSAGE) {
        return Err(Error::new(
            ErrorCode::LimitExceeded,
            "The commit message is over the limit of 64 KiB",
            "Shorten it.",
        ));
    }
    let mut task = cx.find(&request.task).await?;
    if task.state() == State::Landed {
        let project = cx.store.read().await?.project(&task.project).await?;
        landing::undone::recheck(cx, &project, &task.workspace.target, 0).await?;
        task = cx.store.task(&task.id).await?;
    }
    // Its creator's variables were deleted when it landed.
    let lease = if task.phase().undone().is_some() { cx.renew_environment(&task).await? } else { None };
    let note = verify::check_unchanged(cx, &task).await?;
    Ok(Prepared { task: task.id, request, note, _lease: lease })
}

pub async fn queue_landing(
    tx: &mut Tx,
    task: &TaskRow,
    reverts: bool,
    message: Option<String>,
) -> Result<()> {
    let id = tx.next_approval().await?;
    let submission = task.submission.unwrap_or(0);
    let target = task.workspace.target.clone();
    ApprovalRow {
        id,
        task: task.id.clone(),
        submission,
        target,
        reverts,
        message,
        created_at: now(),
        ..Default::default()
    }
    .put(tx)
    .await
}
