//! Checks out the files of the next few queued tasks while the slots are full, so that they start at once.
//!
//! Such a worktree has no branch, and no hook or setup command has run in it. Those come when its task starts,
//! from whatever commit is right by then. Only this engine's memory says that one is whole.

use coppice_core::{Result, State, TaskId};

use crate::engine::Engine;
use crate::store::{Checkout, TaskRow};
use crate::support::OrWarn;

/// Whether the task could use one, and none has been tried.
pub fn is_wanted(engine: &Engine, task: &TaskRow) -> bool {
    task.workspace.checkout == Checkout::Unmade
        && task.composition.from.is_none()
        && task.workspace.base.is_none()
        && !engine.prewarmed.knows(&task.id)
}

pub async fn prepare(engine: &Engine, id: &TaskId) -> Result<()> {
    let _turn = engine.prewarming.lock().await;
    let mut prewarmed = engine.prewarmed.of(id.clone()).lock_owned().await;
    let is_waiting =
        |task: &TaskRow| task.state() == State::Queued && task.workspace.checkout == Checkout::Unmade;
    let task = engine.store.update(id, |task| task.workspace.is_prewarmed |= is_waiting(task)).await?;
    if is_waiting(&task) {
        let repo = engine.store.read().await?.project(&task.project).await?.repo();
        let owner = task.clone();
        let check_out = move || {
            let commit = task
                .composition
                .start
                .clone()
                .map_or_else(|| task.target_tip(&repo), |start| Ok(Some(start)))?;
            commit.map(|commit| repo.add_worktree(&task.tree(), None, &commit).map(|()| commit)).transpose()
        };
        // Whatever is wrong, the task's own start will meet it and say so.
        *prewarmed = engine.git_for(&owner, check_out).await.or_warn("prewarm a worktree").flatten();
    } else {
        engine.prewarmed.forget(id);
    }
    Ok(())
}

/// For a task that was stopped or closed before it started.
pub async fn discard(engine: &Engine, task: &TaskRow) -> Result<()> {
    let mut prewarmed = engine.prewarmed.of(task.id.clone()).lock_owned().await;
    let repo = engine.store.read().await?.project(&task.project).await?.repo();
    let task = engine.store.task(&task.id).await?;
    if task.workspace.checkout == Checkout::Unmade {
        let path = task.tree().path;
        engine.git(move || repo.discard_worktree(&path)).await.or_warn("remove a prewarmed worktree");
    }
    *prewarmed = None;
    engine.store.update(&task.id, |task| task.workspace.is_prewarmed = false).await.map(drop)
}
