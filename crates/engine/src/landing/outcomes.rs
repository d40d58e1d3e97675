//! What becomes of a car that does not land: it is held, refused, submitted again or sent back to its agent.

use std::mem::discriminant;

use coppice_core::task::{Cause, Event};
use coppice_core::{InboxKind, Occasion, Result};
use coppice_git::Conflicts;

use super::car::Car;
use super::merging::Misfit;
use crate::engine::Engine;
use crate::jobs::command::Ran;
use crate::jobs::verifications;
use crate::store::{ProjectRow, TaskRow};
use crate::support::OrWarn;
use crate::workspace;

/// Sets what each of the cars waits for, or that it no longer waits.
pub async fn hold(engine: &Engine, cars: &[Car], cause: Option<Cause>) -> Result<()> {
    // A target that is still red after another commit is not news.
    let is_same_trouble = |old: &&Cause| {
        matches!(old, Cause::TargetRed { .. }) && cause.as_ref().map(discriminant) == Some(discriminant(old))
    };
    let cause = cars
        .iter()
        .filter_map(|car| car.task.phase().hold())
        .find(is_same_trouble)
        .cloned()
        .or(cause.clone());
    if cause.is_none() && cars.iter().all(|car| car.task.phase().hold().is_none()) {
        return Ok(());
    }
    let mut tx = engine.store.write().await?;
    for car in cars {
        if let Some(mut task) = car.current(&mut tx).await? {
            tx.advance(&mut task, Event::Hold(cause.clone())).await?;
        }
    }
    tx.commit().await
}

/// Their approvals are given back, with the reason.
pub async fn refuse(engine: &Engine, project: &ProjectRow, cars: &[Car], error: &str) -> Result<()> {
    for car in cars {
        workspace::tidy(engine, project, std::slice::from_ref(car.id()), false).await?;
        apply(
            engine,
            car,
            Event::LandingRefused { target: car.task.workspace.target.clone(), error: error.into() },
        )
        .await?;
    }
    Ok(())
}

async fn apply(engine: &Engine, car: &Car, event: Event) -> Result<()> {
    let mut tx = engine.store.write().await?;
    if let Some(mut task) = car.current(&mut tx).await? {
        tx.advance(&mut task, event).await?;
    }
    tx.commit().await
}

pub async fn misfit(
    engine: &Engine,
    project: &ProjectRow,
    tip: &str,
    car: &Car,
    misfit: Misfit,
) -> Result<()> {
    let target = car.task.workspace.target.clone();
    match misfit {
        Misfit::Refused(error) => refuse(engine, project, std::slice::from_ref(car), &error).await,
        Misfit::Rewritten => apply(engine, car, Event::TargetRewritten { target }).await,
        Misfit::Conflict(paths) => {
            send_back(engine, project, tip, car, Cause::Conflict { target, paths }).await
        }
        Misfit::Regenerated { tree, paths, locks } => {
            let worktree = car.task.tree();
            let own = (tip.to_owned(), paths.clone(), car.submission.head.clone());
            let resolve = move || {
                let (tip, paths, submitted) = own;
                let is_as_submitted = worktree.head()? == submitted && worktree.uncommitted()?.is_empty();
                is_as_submitted
                    .then(|| worktree.begin_merge(&tip).and_then(|_| worktree.resolve_from(&tree, &paths)))
                    .transpose()
            };
            if car.current(&mut engine.store.read().await?).await?.is_none() {
                return Ok(());
            }
            match engine
                .git_for(&car.task, resolve)
                .await
                .or_warn("bring a regenerated lock file in")
                .flatten()
            {
                Some(()) => resubmit(engine, car, tip, Cause::LockRegenerated { paths: locks }).await,
                None => send_back(engine, project, tip, car, Cause::Conflict { target, paths }).await,
            }
        }
    }
}

async fn resubmit(engine: &Engine, car: &Car, tip: &str, cause: Cause) -> Result<()> {
    let mut tx = engine.store.write().await?;
    if let Some(mut task) = car.current(&mut tx).await? {
        task.composition.sent_to_merge = Some(tip.into());
        tx.advance(&mut task, Event::Resubmit(cause.clone())).await?;
        // One that nobody has read yet is simply reviewed as it now is.
        if task.reviewed.is_some() {
            tx.raise(&task, InboxKind::Notice, &cause.to_string()).await?;
        }
    }
    tx.commit().await
}

/// For the car that has failed twice on a target that passes.
pub async fn blame(engine: &Engine, project: &ProjectRow, tip: &str, car: &Car, ran: &Ran) -> Result<()> {
    let mut tx = engine.store.write().await?;
    verifications::keep(engine, &mut tx, car.id(), Occasion::Landing, &ran.result, ran.is_setup, &ran.log)
        .await?;
    tx.commit().await?;
    let target = car.task.workspace.target.clone();
    let cause = Cause::FailsWhenMerged { target, command: ran.result.command.clone(), log: ran.log_tail() };
    send_back(engine, project, tip, car, cause).await
}

async fn send_back(engine: &Engine, project: &ProjectRow, tip: &str, car: &Car, cause: Cause) -> Result<()> {
    if car.reverts() {
        return refuse(engine, project, std::slice::from_ref(car), &cause.to_string()).await;
    }
    if car.current(&mut engine.store.read().await?).await?.is_none() {
        return Ok(());
    }
    let advice = bring_in(engine, &car.task, &car.task.workspace.target, tip).await;
    let mut tx = engine.store.write().await?;
    // Its worktree now has the merge in it, so it goes back even if it was approved or withdrawn just now.
    let mut task = tx.task(car.id()).await?;
    task.leave_review();
    task.composition.sent_to_merge = Some(tip.into());
    // Its private git folder knows nothing of the merge. The next run's will.
    if task.composition.confinement().is_some() {
        task.end_agent();
    }
    tx.advance(&mut task, Event::Unfit { cause, advice }).await?;
    tx.commit().await
}

/// Starts the merge for the agent, which may be in a sandbox that lets it edit but not run git.
pub async fn bring_in(engine: &Engine, task: &TaskRow, target: &str, tip: &str) -> String {
    let worktree = task.tree();
    let tip = tip.to_owned();
    let begin = move || worktree.uncommitted()?.is_empty().then(|| worktree.begin_merge(&tip)).transpose();
    let Some(Some(Conflicts { marked, unmarked })) =
        engine.git_for(task, begin).await.or_warn("start a merge for an agent")
    else {
        return format!("Merge {target} into your branch and fix this.");
    };
    if marked.is_empty() && unmarked.is_empty() {
        return format!("{target} has been merged into your worktree. Make the check pass there.");
    }
    let mut note = format!("A merge of {target} has been started in your worktree.");
    if !marked.is_empty() {
        note += &format!(" Resolve the conflict markers in {}.", marked.join(", "));
    }
    if !unmarked.is_empty() {
        note += &format!(
            " Git wrote no markers in {}, so each holds one side alone. `git diff HEAD...MERGE_HEAD -- PATH` shows what {target} did to one. Make each hold the work of both sides.",
            unmarked.join(", ")
        );
    }
    note + " Coppice will commit."
}
