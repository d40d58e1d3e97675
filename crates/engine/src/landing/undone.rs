//! Keeps "landed" true when the user resets or rewrites a target. A landing that is gone goes back to
//! review, and counts as landed again if its change comes back.

use coppice_core::task::Event;
use coppice_core::{InboxKind, Result, State};

use super::marks;
use crate::engine::Engine;
use crate::store::{Checkout, Process, ProjectRow, TaskRow};
use crate::support::OrWarn;

/// The commit of the last thing that Coppice did to the task's target.
fn last_commit(task: &TaskRow) -> Option<&str> {
    let phase = task.phase();
    phase.reverted().or(phase.landed()).or(phase.undone())
}

/// A commit whose history is known to hold that change.
fn witness(task: &TaskRow) -> Option<&str> {
    let found_again =
        task.composition.found_in.as_ref().filter(|(commit, _)| Some(&**commit) == last_commit(task));
    found_again.map(|(_, tip)| tip.as_str()).or(last_commit(task))
}

/// Compares the landings on `target` with what it holds now, but for those before the time `since`.
pub async fn recheck(engine: &Engine, project: &ProjectRow, target: &str, since: i64) -> Result<()> {
    let tasks = engine.store.read().await?.ever_landed(&project.id, target, since).await?;
    if tasks.is_empty() {
        return Ok(());
    }
    let witnesses: Vec<_> = tasks.iter().filter_map(witness).map(str::to_owned).collect();
    let repo = project.repo();
    let branch = target.to_owned();
    let look = move || {
        let Some(tip) = repo.tip(&branch)? else { return Ok(None) };
        let outside = repo.outside(&tip, &witnesses.iter().map(String::as_str).collect::<Vec<_>>())?;
        Ok(Some((tip, outside)))
    };
    let Some((tip, outside)) = engine.git(look).await? else { return Ok(()) };
    for task in tasks {
        let is_outside = witness(&task).is_some_and(|commit| outside.contains(commit));
        if is_outside || task.phase().undone().is_some() {
            let is_there = has_change(engine, project, &task, &tip).await?;
            if task.phase().reverted().is_none() && !is_there {
                marks::take_back(engine, project, &task);
            } else if is_there && task.phase().undone().is_some() {
                marks::mark_in_place(engine, project, &task, &tip).await.or_warn("mark a plan as done");
            }
            record(engine, &task, &tip, is_there).await?;
        }
    }
    Ok(())
}

async fn has_change(engine: &Engine, project: &ProjectRow, task: &TaskRow, tip: &str) -> Result<bool> {
    let commit = last_commit(task).unwrap_or_default().to_owned();
    let mut db = engine.store.read().await?;
    let (before, after) = match db.onto_for(&task.id, &commit).await? {
        Some(onto) => (onto, commit),
        // The target had its change already.
        None => {
            let submission = db.submission(&task.id, task.submission).await?.unwrap_or_default();
            (submission.base, submission.head)
        }
    };
    drop(db);
    let repo = project.repo();
    let tip = tip.to_owned();
    engine.git(move || Ok(repo.contains(&tip, &after)? || repo.has_change(&tip, &before, &after)?)).await
}

async fn record(engine: &Engine, seen: &TaskRow, tip: &str, is_there: bool) -> Result<()> {
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&seen.id).await?;
    let Some(commit) = last_commit(seen).map(str::to_owned) else { return Ok(()) };
    if task.state() != seen.state() || last_commit(&task) != Some(&commit) {
        return Ok(());
    }
    let target = task.workspace.target.clone();
    task.composition.found_in = is_there.then(|| (commit.clone(), tip.to_owned()));
    match (is_there, task.phase().undone().is_some()) {
        (true, true) => {
            tx.advance(&mut task, Event::ChangeFound).await?;
            tx.clear(&task, |kind| kind == InboxKind::Notice).await?;
        }
        (false, false) => {
            tx.advance(&mut task, Event::ChangeLost { target }).await?;
        }
        _ => tx.save(&mut task).await?,
    }
    tx.commit().await
}

/// Puts a task that is about to start back in the queue, if a landing that it waited for has been undone.
pub async fn hold_back(engine: &Engine, task: &TaskRow) -> Result<bool> {
    if task.after.is_empty()
        || task.is_interview()
        || task.run.process != Process::Starting
        || task.workspace.checkout != Checkout::Unmade
        || task.workspace.base.is_some()
    {
        return Ok(false);
    }
    let project = engine.store.read().await?.project(&task.project).await?;
    // A repository that cannot be read fails the start itself.
    recheck(engine, &project, &task.workspace.target, 0).await.or_warn("look at a target");
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    let mut is_missing = false;
    for earlier in task.after.iter() {
        is_missing |= tx.find_task(earlier).await?.is_some_and(|earlier| earlier.phase().undone().is_some());
    }
    if !is_missing || task.state() != State::Running {
        return Ok(false);
    }
    tx.advance(&mut task, Event::StartCancelled).await?;
    tx.commit().await.map(|()| true)
}
