//! What a task changed: its submission, or its worktree as it is now.

use std::collections::BTreeMap;
use std::time::Duration;

use base64::Engine;
use coppice_api::calls::{AwaitChanges, GetBlob, GetChanges, GetPatch};
use coppice_api::{Changes, FileChange, FileStatus, Page};
use coppice_core::review::{count_tests, is_test_file, looks_generated};
use coppice_core::{Error, ErrorCode, Result, State};
use coppice_git::{Change, ChangeKind, Repo};

use super::read::page;
use crate::context::{Context, wrong_state};
use crate::review;
use crate::store::Checkout;
use crate::watch::{self, Watch};

const LARGEST_BLOB: usize = 8 * 1024 * 1024;

pub async fn changes(cx: &Context, request: GetChanges) -> Result<Changes> {
    let task = cx.find(&request.task).await?;
    let mut db = cx.store.read().await?;
    let (repo, notes) =
        (db.project(&task.project).await?.repo(), db.review_notes(&task.id).await?.unwrap_or_default());
    let (submission, earlier) =
        (db.submission(&task.id, task.submission).await?, db.submission(&task.id, request.since).await?);
    drop(db);
    if let Some(since) = request.since.filter(|_| earlier.is_none()) {
        return Err(Error::new(
            ErrorCode::NotFound,
            format!("{} has no submission {since}", task.name),
            "`coppice show` gives its latest.",
        ));
    }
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
        cx.store
            .update(&task.id, |task| (task.judged, task.reviewed) = (task.reviewed.or(task.judged), number))
            .await?;
    }
    let previous = task
        .reviewed
        .filter(|seen| Some(*seen) != number)
        .or(task.judged)
        .filter(|seen| Some(*seen) != number);
    cx.git_for(&task.clone(), move || {
        let (mut base, head) = match submission {
            Some(submission) => (submission.base, submission.head),
            None => {
                (review::own_base(&repo, &task, &task.tree().merged_head()?)?, task.tree().snapshot_tree()?)
            }
        };
        let own_base = base.clone();
        if let Some(earlier) = earlier {
            // The earlier work as it would be on the later base, so that the target's changes cancel out.
            base =
                if earlier.base == base { earlier.head } else { repo.merged_tree(&base, &earlier.head)?.0 };
        }
        let changed = repo.changes(&base, &head)?;
        let generated =
            repo.attribute("linguist-generated", changed.iter().map(|change| change.path.as_str()))?;
        let describe = |change: Change| {
            let generated =
                generated.get(&change.path).copied().unwrap_or_else(|| looks_generated(&change.path));
            file_change(&repo, change, generated, &notes.viewed)
        };
        let files = changed.into_iter().map(describe).collect();
        Ok(Changes {
            submission: number,
            previous,
            since: request.since.filter(|_| base != own_base),
            base,
            head,
            files,
            comments: notes.comments.0,
        })
    })
    .await
}

fn file_change(
    repo: &Repo,
    change: Change,
    generated: bool,
    viewed: &BTreeMap<String, String>,
) -> FileChange {
    let (status, old_path) = match change.kind {
        ChangeKind::Added => (FileStatus::Added, None),
        ChangeKind::Modified => (FileStatus::Modified, None),
        ChangeKind::Deleted => (FileStatus::Deleted, None),
        ChangeKind::Renamed(from) => (FileStatus::Renamed, Some(from)),
    };
    let (additions, deletions) = change.lines.unwrap_or_default();
    let tests = |blob: &Option<String>| {
        let bytes = blob.as_ref().and_then(|id| repo.blob(id, LARGEST_BLOB).ok().flatten());
        count_tests(&String::from_utf8_lossy(&bytes.unwrap_or_default()))
    };
    let lost = if deletions > 0 && !generated {
        tests(&change.old_blob).saturating_sub(tests(&change.new_blob))
    } else {
        0
    };
    let version = change.new_blob.clone().unwrap_or_else(|| "deleted".into());
    FileChange {
        old_path,
        status,
        binary: change.lines.is_none(),
        additions,
        deletions,
        generated,
        tests_removed: lost.max(u32::from(status == FileStatus::Deleted && is_test_file(&change.path))),
        viewed: viewed.get(&change.path) == Some(&version),
        version,
        old_blob: change.old_blob,
        new_blob: change.new_blob,
        path: change.path,
    }
}

pub async fn await_changes(cx: &Context, request: AwaitChanges) -> Result<Changes> {
    let task = cx.find(&request.task).await?;
    let (mut watch, deadline) =
        (Watch::new(|_| true)?, tokio::time::Instant::now() + Duration::from_secs(50));
    loop {
        // Watch first and look second, and no change falls between. New folders are added each time round.
        let root = task.tree().path;
        watch.add(cx.blocking(move || watch::source_folders(&root)).await?);
        let now = changes(cx, GetChanges { task: task.id.0.clone(), live: true, since: None }).await?;
        if now.head != request.head || tokio::time::timeout_at(deadline, watch.changed()).await.is_err() {
            return Ok(now);
        }
    }
}

async fn repo_of(cx: &Context, task: &str, ids: &[&String]) -> Result<Repo> {
    if !ids.iter().all(|id| matches!(id.len(), 40 | 64) && id.bytes().all(|byte| byte.is_ascii_hexdigit())) {
        return Err(Error::invalid("That is not a full object id", "Use the ids that `changes` returned."));
    }
    let task = cx.find(task).await?;
    Ok(cx.store.read().await?.project(&task.project).await?.repo())
}

pub async fn patch(cx: &Context, request: GetPatch) -> Result<Page> {
    let repo = repo_of(cx, &request.task, &[&request.base, &request.head]).await?;
    let text = cx.git(move || repo.patch(&request.base, &request.head, &request.paths)).await?;
    Ok(page(&text, request.offset, None))
}

pub async fn blob(cx: &Context, request: GetBlob) -> Result<String> {
    let repo = repo_of(cx, &request.task, &[&request.id]).await?;
    let bytes = cx.git(move || repo.blob(&request.id, LARGEST_BLOB)).await?;
    let too_large = || {
        Error::new(
            ErrorCode::LimitExceeded,
            "The file is over the limit of 8 MiB for a preview",
            "Open it from the task's worktree.",
        )
    };
    Ok(base64::engine::general_purpose::STANDARD.encode(bytes.ok_or_else(too_large)?))
}
