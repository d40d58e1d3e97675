//! Checks out the files of the next few queued tasks while the slots are full, so that they start at once.
//!
//! A spare has no branch, and no hook or setup command has run in it. Those come when its task starts,
//! from whatever commit is right by then. Only this engine's memory says that one is whole.

use coppice_core::{Result, State, TaskId};

use crate::engine::Engine;
use crate::store::{Checkout, TaskRow};

/// Whether the task could use one, and none has been tried.
pub fn is_wanted(engine: &Engine, task: &TaskRow) -> bool {
    task.checkout == Checkout::Unmade
        && task.part.from.is_none()
        && task.base.is_none()
        && !engine.spares.knows(&task.id)
}

pub async fn prepare(engine: &Engine, id: &TaskId) -> Result<()> {
    let _turn = engine.making_spare.lock().await;
    let mut spare = engine.spares.of(id.clone()).lock_owned().await;
    let is_waiting = |task: &TaskRow| task.state == State::Queued && task.checkout == Checkout::Unmade;
    let task = engine.store.update(id, |task| task.has_spare |= is_waiting(task)).await?;
    if is_waiting(&task) {
        let repo = engine.store.read().await?.project(&task.project).await?.repo();
        let owner = task.clone();
        let check_out = move || {
            let commit =
                task.part.start.clone().map_or_else(|| repo.tip(&task.target), |start| Ok(Some(start)))?;
            commit.map(|commit| repo.add_worktree(&task.tree(), None, &commit).map(|()| commit)).transpose()
        };
        // Whatever is wrong, the task's own start will meet it and say so.
        *spare = engine.git_for(&owner, check_out).await.ok().flatten();
    } else {
        engine.spares.forget(id);
    }
    Ok(())
}

/// For a task that was stopped or closed before it started.
pub async fn discard(engine: &Engine, task: &TaskRow) -> Result<()> {
    let mut spare = engine.spares.of(task.id.clone()).lock_owned().await;
    let (task, repo) =
        (engine.store.task(&task.id).await?, engine.store.read().await?.project(&task.project).await?.repo());
    if task.checkout == Checkout::Unmade {
        let path = task.tree().path;
        let _ = engine.git(move || repo.discard_worktree(&path)).await;
    }
    *spare = None;
    engine.store.update(&task.id, |task| task.has_spare = false).await.map(drop)
}
