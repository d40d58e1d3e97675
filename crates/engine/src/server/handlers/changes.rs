//! What a task changed: its submission, or its worktree as it is now.

use std::time::Duration;

use base64::Engine;
use coppice_api::calls::{AwaitChanges, GetBlob, GetChanges, GetPatch};
use coppice_api::{Changes, Page};
use coppice_core::{Error, ErrorCode, Result};
use coppice_git::Repo;

use crate::support::watch;
use crate::tasks::caller::Context;
use crate::tasks::changes::{self, LARGEST_BLOB};
use crate::tasks::view::page;

pub async fn changes(cx: &Context, request: GetChanges) -> Result<Changes> {
    changes::of(cx, request).await
}

pub async fn await_changes(cx: &Context, request: AwaitChanges) -> Result<Changes> {
    let task = cx.find(&request.task).await?;
    let mut watch = cx.watches.watch(|_| true)?;
    let deadline = tokio::time::Instant::now() + Duration::from_secs(50);
    loop {
        // Watch first and look second, and no change falls between. New folders are added each time round.
        let root = task.tree().path;
        watch.add(cx.blocking(move || watch::source_folders(&root)).await?)?;
        let now =
            changes::of(cx, GetChanges { task: task.id.0.clone(), live: true, ..Default::default() }).await?;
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
    Ok(match request.whole {
        Some(true) => Page { total_bytes: text.len(), text, next: None },
        _ => page(&text, request.offset, None),
    })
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
