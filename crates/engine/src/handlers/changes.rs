//! What a task changed: its submission, or its worktree as it is now.

use coppice_api::calls::{GetChanges, GetPatch};
use coppice_api::{Changes, FileChange, FileStatus, Page};
use coppice_core::{Error, Result, State};
use coppice_git::{Change, ChangeKind};

use super::read::page;
use crate::context::{Context, wrong_state};
use crate::review;
use crate::store::Checkout;

pub async fn changes(cx: &Context, request: GetChanges) -> Result<Changes> {
    let task = cx.find(&request.task).await?;
    let mut db = cx.store.read().await?;
    let (repo, submission) =
        (db.project(&task.project).await?.repo(), db.submission(&task.id, task.submission).await?);
    drop(db);
    let is_frozen = matches!(task.state, State::Review | State::Landing | State::Landed) && !request.live;
    let submission = submission.filter(|_| is_frozen || task.checkout != Checkout::Ready);
    if submission.is_none() && task.checkout != Checkout::Ready {
        return Err(wrong_state(
            &task,
            "show the changes of",
            "It has no worktree. Wait for it to start, or restore it.",
        ));
    }
    let number = submission.as_ref().map(|submission| submission.number);
    if cx.is_human() && task.state == State::Review && number.is_some() && number != task.reviewed {
        cx.store.update(&task.id, |task| task.reviewed = number).await?;
    }
    cx.git(move || {
        let (base, head) = match submission {
            Some(submission) => (submission.base, submission.head),
            None => {
                (review::own_base(&repo, &task, &task.tree().merged_head()?)?, task.tree().snapshot_tree()?)
            }
        };
        let files = repo.changes(&base, &head)?.into_iter().map(file_change).collect();
        Ok(Changes { submission: number, base, head, files })
    })
    .await
}

fn file_change(change: Change) -> FileChange {
    let (status, old_path) = match change.kind {
        ChangeKind::Added => (FileStatus::Added, None),
        ChangeKind::Modified => (FileStatus::Modified, None),
        ChangeKind::Deleted => (FileStatus::Deleted, None),
        ChangeKind::Renamed(from) => (FileStatus::Renamed, Some(from)),
    };
    let (additions, deletions) = change.lines.unwrap_or_default();
    FileChange { path: change.path, old_path, status, binary: change.lines.is_none(), additions, deletions }
}

pub fn check_object_id(id: &str) -> Result<()> {
    match matches!(id.len(), 40 | 64) && id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        true => Ok(()),
        false => Err(Error::invalid(
            "That is not a full object id",
            "Use the `base` and `head` that `changes` returned.",
        )),
    }
}

pub async fn patch(cx: &Context, request: GetPatch) -> Result<Page> {
    let task = cx.find(&request.task).await?;
    [&request.base, &request.head].into_iter().try_for_each(|id| check_object_id(id))?;
    let repo = cx.store.read().await?.project(&task.project).await?.repo();
    let text = cx.git(move || repo.patch(&request.base, &request.head, &request.paths)).await?;
    Ok(page(&text, request.offset, None))
}
