//! What a task changed.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use coppice_api::calls::GetChanges;
use coppice_api::{Changes, FileChange, FileStatus};
use coppice_core::review::{count_tests, is_test_file, looks_generated};
use coppice_core::{Checkout, Error, ErrorCode, Result, State};
use coppice_git::{Change, ChangeKind, Repo};

use super::caller::{Context, wrong_state};
use super::comments;
use crate::store::TaskRow;
use crate::support::files;
use crate::workspace::own_base;

pub const LARGEST_BLOB: usize = 8 * 1024 * 1024;

/// Its submission, or its worktree as it is now.
pub async fn of(cx: &Context, request: GetChanges) -> Result<Changes> {
    let task = cx.find(&request.task).await?;
    // A link that has gone silent takes half a minute to fail. The last checkpoint will do instead.
    if request.live || task.phase().is_at_work() || task.state() == State::Stopped {
        tokio::time::timeout(Duration::from_secs(3), cx.pods.checkpoint(&task.id.0)).await.ok();
    }
    let mut db = cx.store.read().await?;
    let repo = db.project(&task.project).await?.repo();
    let notes = db.review_notes(&task.id).await?.unwrap_or_default();
    let submission = db.submission(&task.id, task.submission).await?;
    let earlier = db.submission(&task.id, request.since).await?;
    drop(db);
    if let Some(since) = request.since.filter(|_| earlier.is_none()) {
        return Err(Error::new(
            ErrorCode::NotFound,
            format!("{} has no submission {since}", task.name),
            "`coppice show` gives its latest.",
        ));
    }
    let is_frozen = matches!(task.state(), State::Review | State::Landing | State::Proposed | State::Landed)
        && !request.live;
    let submission = submission.filter(|_| is_frozen || task.workspace.checkout != Checkout::Ready);
    if submission.is_none() && task.workspace.checkout != Checkout::Ready {
        return Err(wrong_state(
            &task,
            "show the changes of",
            "It has no worktree. Wait for it to start, or restore it.",
        ));
    }
    let number = submission.as_ref().map(|submission| submission.number);
    if cx.is_human() && task.state() == State::Review && number.is_some() && number != task.reviewed {
        cx.store
            .update(&task.id, |task| {
                task.leave_review();
                task.reviewed = number;
            })
            .await?;
    }
    let previous = task
        .reviewed
        .filter(|seen| Some(*seen) != number)
        .or(task.reviewed_before)
        .filter(|seen| Some(*seen) != number);
    cx.git_for(&task.clone(), move || {
        let (mut base, head) = match submission {
            Some(submission) => (submission.base, submission.head),
            None => (own_base(&repo, &task, &task.tree().merged_head()?)?, task.tree().snapshot_tree()?),
        };
        let whole_base = base.clone();
        if let Some(earlier) = earlier {
            // The earlier work as it would be on the later base, so that the target's changes cancel out.
            base = if earlier.base == base { earlier.head } else { repo.replayed(&base, &earlier.head)? };
        }
        let changed = if request.skip_files == Some(true) { Vec::new() } else { repo.changes(&base, &head)? };
        let generated =
            repo.attribute("linguist-generated", changed.iter().map(|change| change.path.as_str()))?;
        let describe = |change: Change| {
            let generated =
                generated.get(&change.path).copied().unwrap_or_else(|| looks_generated(&change.path));
            file_change(&repo, change, generated, &notes.viewed)
        };
        let files = changed.into_iter().map(describe).collect();
        Ok(Changes {
            sent_comments: comments::place(&repo, &notes.sent, &base, &head)?,
            submission: number,
            previous,
            since: request.since.filter(|_| base != whole_base),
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

pub fn file(task: &TaskRow, path: &str) -> Result<Vec<u8>> {
    let hint = "Give the path from the top of the task's worktree, as its diff shows it.";
    let missing = || {
        Error::new(
            ErrorCode::NotFound,
            format!("There is no file `{path}` in the worktree of {}", task.name),
            hint,
        )
    };
    files::take(
        files::open_within(Path::new(&task.workspace.path), Path::new(path)).ok_or_else(missing)?,
        path,
    )
}
