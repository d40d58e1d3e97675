//! The worktree's side of landing, closing and restoring a task, and of being done with one that nobody will look at.

use std::path::PathBuf;

use coppice_core::task::Event;
use coppice_core::{InboxKind, Result, State};

use crate::engine::Engine;
use crate::jobs::ports;
use crate::store::{Checkout, TaskRow};
use crate::support::OrWarn;
use crate::workspace;

pub fn trash(engine: &Engine, task: &TaskRow) -> PathBuf {
    engine.home.data().join("trash").join(&task.id.0)
}

pub async fn put_away(engine: &Engine, task: TaskRow) -> Result<()> {
    let project = engine.store.read().await?.project(&task.project).await?;
    let repo = project.repo();
    let worktree = task.tree();
    let trash = trash(engine, &task);
    let key = task.id.0.clone();
    crate::jobs::shell::close(engine, &task).await;
    crate::support::failpoint::reach(&engine.home, "before-close");
    crate::jobs::command::abandon(engine, &task, crate::jobs::command::OWN).await;
    let outcome = engine.git_for(&task, move || repo.put_away(&worktree, &trash, &key)).await;
    crate::support::failpoint::reach(&engine.home, "after-close");
    workspace::remove_side_folder(engine, task.tree().path).await;
    workspace::tidy(engine, &project, std::slice::from_ref(&task.id), false).await?;

    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    match outcome {
        // It was called back meanwhile.
        _ if task.workspace.checkout == Checkout::Returning => {}
        Err(error) if task.tree().path.exists() && task.workspace.checkout == Checkout::Leaving => {
            task.workspace.checkout = Checkout::Ready;
            task.workspace.problem = Some(format!("Its worktree was kept. {}", error.sentence()));
            tx.save(&mut task).await?;
        }
        Err(error) if task.tree().path.exists() => {
            let problem = format!("It could not be closed, and nothing was removed. {}", error.sentence());
            task.workspace.problem = Some(problem.clone());
            tx.advance(&mut task, Event::CloseFailed).await?;
            tx.raise(&task, InboxKind::Notice, &problem).await?;
        }
        outcome => {
            outcome.or_warn("put all of a worktree away");
            task.workspace.checkout = Checkout::Away;
            tx.save(&mut task).await?;
        }
    }
    tx.commit().await?;
    super::emptying::keep_within_bound(engine, &task).await.or_warn("keep the trash within its bound");
    Ok(())
}

pub async fn clear_away(engine: &Engine, task: TaskRow) -> Result<()> {
    let repo = engine.store.read().await?.project(&task.project).await?.repo();
    let id = task.id.clone();
    let trash = trash(engine, &task);
    crate::jobs::shell::close(engine, &task).await;
    workspace::remove_side_folder(engine, task.tree().path).await;
    let outcome = engine
        .git_for(&task.clone(), move || {
            repo.clear_away(&task.tree(), &trash, &task.id.0, &task.workspace.branch)
        })
        .await;
    let record = |task: &mut TaskRow| match outcome {
        // It was called back meanwhile.
        _ if task.workspace.checkout != Checkout::Leaving => {}
        Err(error) if task.tree().path.exists() => {
            task.workspace.checkout = Checkout::Ready;
            task.workspace.problem = Some(format!("Its worktree was kept. {}", error.sentence()));
        }
        outcome => {
            outcome.or_warn("clear all of a worktree away");
            task.workspace.checkout = Checkout::Away;
            task.workspace.port = None;
            task.workspace.holds_port = false;
        }
    };
    let task = engine.store.update(&id, record).await?;
    super::emptying::keep_within_bound(engine, &task).await.or_warn("keep the trash within its bound");
    Ok(())
}

pub async fn bring_back(engine: &Engine, task: TaskRow) -> Result<()> {
    let repo = engine.store.read().await?.project(&task.project).await?.repo();
    let id = task.id.clone();
    let trash = trash(engine, &task);
    let base = task.workspace.base.clone().unwrap_or_default();
    let outcome = engine
        .git_for(&task.clone(), move || {
            repo.bring_back(&task.tree(), &trash, &task.id.0, &task.workspace.branch, &base)
        })
        .await;
    crate::support::failpoint::reach(&engine.home, "after-restore");
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&id).await?;
    match outcome {
        Ok(()) => {
            task.workspace.checkout = Checkout::Ready;
            tx.forget_trash(&id).await?;
            tx.advance(&mut task, Event::WorktreeRestored).await?;
            if !matches!(task.state(), State::Closed | State::Proposed | State::Landed) {
                ports::assign(&mut tx, &mut task).await?;
            }
        }
        Err(error) => {
            task.workspace.checkout = Checkout::Away;
            task.workspace.problem = Some(error.sentence()).filter(|_| !task.phase().is_at_work());
            tx.advance(&mut task, Event::RestoreFailed(error.into())).await?;
        }
    }
    tx.commit().await
}
