//! The worktree's side of closing and restoring a task, and of being done with one that nobody will look at.

use std::path::PathBuf;

use coppice_core::{InboxKind, Result, State};

use crate::engine::Engine;
use crate::store::{Checkout, TaskRow};
use crate::workspace;

pub fn trash(engine: &Engine, task: &TaskRow) -> PathBuf {
    engine.home.data().join("trash").join(&task.id.0)
}

pub async fn put_away(engine: &Engine, task: TaskRow) -> Result<()> {
    let project = engine.store.read().await?.project(&task.project).await?;
    let (repo, worktree, trash, key) = (project.repo(), task.tree(), trash(engine, &task), task.id.0.clone());
    crate::shell::close(engine, &task).await;
    crate::failpoint::reach(engine, "before-close");
    crate::command::abandon(engine, &task, crate::command::OWN).await;
    let outcome = engine.git_for(&task, move || repo.put_away(&worktree, &trash, &key)).await;
    crate::failpoint::reach(engine, "after-close");
    workspace::remove_side_folder(engine, task.tree().path).await;
    workspace::tidy(engine, &project, &task.id, false).await?;

    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    match outcome {
        Err(error) if task.tree().path.exists() => {
            reopen(&mut task);
            let reason = format!("It could not be closed, and nothing was removed. {}", error.sentence());
            task.reason = Some(reason.clone());
            tx.save(&mut task).await?;
            tx.raise(&task, InboxKind::Notice, &reason, Vec::new()).await?;
        }
        _ => {
            task.checkout = Checkout::Away;
            tx.save(&mut task).await?;
        }
    }
    tx.commit().await
}

pub async fn clear_away(engine: &Engine, task: TaskRow) -> Result<()> {
    let repo = engine.store.read().await?.project(&task.project).await?.repo();
    let (id, trash) = (task.id.clone(), trash(engine, &task));
    crate::shell::close(engine, &task).await;
    workspace::remove_side_folder(engine, task.tree().path).await;
    let outcome = engine
        .git_for(&task.clone(), move || repo.clear_away(&task.tree(), &trash, &task.id.0, &task.branch))
        .await;
    let record = |task: &mut TaskRow| match outcome {
        // It was called back meanwhile.
        _ if task.checkout != Checkout::Leaving => {}
        Err(error) if task.tree().path.exists() => {
            (task.checkout, task.reason) =
                (Checkout::Ready, Some(format!("Its worktree was kept. {}", error.sentence())));
        }
        _ => (task.checkout, task.port) = (Checkout::Away, None),
    };
    engine.store.update(&id, record).await.map(drop)
}

pub async fn bring_back(engine: &Engine, task: TaskRow) -> Result<()> {
    let repo = engine.store.read().await?.project(&task.project).await?.repo();
    let (id, trash) = (task.id.clone(), trash(engine, &task));
    let base = task.base.clone().unwrap_or_default();
    let outcome = engine
        .git_for(&task.clone(), move || {
            repo.bring_back(&task.tree(), &trash, &task.id.0, &task.branch, &base)
        })
        .await;
    crate::failpoint::reach(engine, "after-restore");
    let record = |task: &mut TaskRow| match outcome {
        Ok(()) => {
            task.checkout = Checkout::Ready;
            if task.state == State::Closed {
                reopen(task);
            }
        }
        Err(error) => {
            task.checkout = Checkout::Away;
            task.enter(if task.state.is_busy() { State::Failed } else { task.state }, Some(error.sentence()));
        }
    };
    engine.store.update(&id, record).await.map(drop)
}

/// Back to the state it was closed in, except that nothing starts by itself.
pub fn reopen(task: &mut TaskRow) {
    let state = task.closed_from.take().filter(|state| !state.is_busy());
    let reverted = task.reverted.as_ref().map(|commit| format!("Reverted by {commit:.10}."));
    let reason = task.part.closed_reason.take().or(reverted);
    task.enter(state.unwrap_or(State::Stopped), reason);
}
