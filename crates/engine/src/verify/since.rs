//! What has changed in a task's worktree since its submission was made. An approval would leave it behind.

use coppice_core::task::{Cause, Event};
use coppice_core::{Error, ErrorCode, InboxKind, Result, State, text};

use crate::engine::Engine;
use crate::store::{Checkout, TaskRow};

/// Call this before an approval. Work that someone has added is submitted, and the approval is refused.
/// Returns what to tell the human about anything else that stays behind.
pub async fn check_unchanged(engine: &Engine, task: &TaskRow) -> Result<Option<Cause>> {
    if task.state() != State::Review || task.workspace.checkout != Checkout::Ready {
        return Ok(None);
    }
    let submitted =
        engine.store.read().await?.submission(&task.id, task.submission).await?.unwrap_or_default();
    let worktree = task.tree();
    let look = move || {
        let head = worktree.head()?;
        let mut committed = worktree.committed_since(&submitted.head)?;
        // An agent's report fixes its submission, so what it commits afterwards does not hold an approval up.
        let unreported =
            if worktree.was_made_by_agent(&head)? { std::mem::take(&mut committed) } else { Vec::new() };
        // Not all that git calls changed would be submitted, as a sandbox's nested repository would not.
        if !worktree.uncommitted()?.is_empty() {
            committed.extend(worktree.committed_since(&worktree.snapshot_tree()?)?);
        }
        Ok((committed, unreported))
    };
    // A worktree that is gone has nothing to leave behind.
    if !task.tree().path.join(".git").exists() {
        return Ok(None);
    }
    let (added, unreported) = engine.git_for(task, look).await.map_err(|error| Error {
        message: format!(
            "{} was not approved, because its worktree could not be compared with its submission: {error}",
            task.name
        ),
        ..error
    })?;
    if added.is_empty() {
        return Ok((!unreported.is_empty()).then(|| Cause::LeftBehind { paths: name(&unreported) }));
    }

    let mut tx = engine.store.write().await?;
    let mut now = tx.task(&task.id).await?;
    if now.state() == State::Review && now.submission == task.submission {
        now.reviewed = now.submission;
        now.composition.report = None;
        tx.advance(&mut now, Event::Resubmit(Cause::WorktreeChanged)).await?;
        tx.clear(&now, |kind| kind == InboxKind::Notice).await?;
    }
    tx.commit().await?;
    engine
        .store
        .until(&task.id, |now| now.state() != State::Checking || now.submission != task.submission)
        .await?;
    Err(Error::new(
        ErrorCode::WrongState,
        format!(
            "{} was not approved, because its worktree has changed since it was submitted: {}",
            task.name,
            name(&added)
        ),
        "It has been submitted again, with those changes. Look at its diff, then approve.",
    ))
}

fn name(paths: &[String]) -> String {
    text::one_line(&paths.join(", "), 300)
}
