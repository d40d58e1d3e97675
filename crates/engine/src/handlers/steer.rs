//! Stops, resumes, closes and restores tasks. Each returns once its effect is confirmed.

use std::sync::Arc;
use std::time::Duration;

use coppice_api::calls::*;
use coppice_api::{Stopped, Task};
use coppice_core::{Error, ErrorCode, Grade, Purpose, Result, RunState, State, TaskId};

use crate::context::{Context, check_has_worktree, wrong_state};
use crate::store::{Checkout, RunRow, TaskRow, Tx};
use crate::{close, view};

const PATIENCE: Duration = Duration::from_secs(60);

pub async fn stop(cx: &Context, request: Stop) -> Result<Vec<Stopped>> {
    cx.refuse_workers("stop tasks")?;
    stop_together(cx, cx.find_all(&request.tasks).await?).await
}

pub async fn stop_all(cx: &Context, _: StopAll) -> Result<Vec<Stopped>> {
    cx.require_human("stop everything")?;
    let mut tasks: Vec<_> =
        cx.store.read().await?.active_tasks().await?.into_iter().map(Arc::unwrap_or_clone).collect();
    // Parents first, so that none is woken by its children stopping.
    tasks.sort_by_key(|task| task.owners.len());
    let projects = cx.store.read().await?.projects().await?;
    for project in projects {
        let all = cx.store.read().await?.recent_tasks(&project.id, 0).await?;
        for task in all.iter().filter(|task| task.checkout == Checkout::Ready) {
            crate::shell::close(cx, task).await;
        }
    }
    stop_together(cx, tasks).await
}

async fn stop_together(cx: &Context, mut tasks: Vec<TaskRow>) -> Result<Vec<Stopped>> {
    let mut tx = cx.store.write().await?;
    let mut jobs = Vec::new();
    for task in &mut tasks {
        *task = tx.task(&task.id).await?;
        // Only the human may hold up a landing.
        jobs.push(if task.state == State::Landing && !cx.is_human() {
            Vec::new()
        } else {
            cx.jobs.of(&task.id)
        });
        halt(cx, &mut tx, task).await?;
    }
    tx.commit().await?;
    jobs.iter().flatten().for_each(|job| job.stop());
    let mut stopped = Vec::new();
    for (task, jobs) in tasks.into_iter().zip(jobs) {
        let mut ended = 0;
        for job in jobs {
            ended += tokio::time::timeout(PATIENCE, job.over())
                .await
                .map_err(|_| unconfirmed("stop", &task.id))?;
        }
        let mut confirmed = confirm_stop(cx, &task.id, task.has_process()).await?;
        confirmed.ended += ended;
        stopped.push(confirmed);
    }
    Ok(stopped)
}

async fn halt(cx: &Context, tx: &mut Tx, task: &mut TaskRow) -> Result<()> {
    let by = if cx.is_human() { "you" } else { "its coordinator" };
    match task.state {
        State::Queued | State::Running | State::Checking => {
            task.enter(State::Stopped, Some(format!("Stopped by {by}.")))
        }
        State::Landing if cx.is_human() => {
            let queue = tx.landing_queue(&task.project).await?;
            if queue.iter().any(|approval| approval.task == task.id && approval.candidate.is_none()) {
                let back = if task.landed.is_some() { State::Landed } else { State::Review };
                task.enter(back, Some("You withdrew it from the landing queue.".into()));
            }
        }
        _ => {}
    }
    task.end_agent();
    tx.save(task).await?;
    // Between two steps a run has no task at work, and must not go on to the next.
    let Some(batch) = task.batch.as_ref().filter(|_| task.part.purpose == Purpose::Step) else {
        return Ok(());
    };
    let is_at = |run: &RunRow| {
        run.state == RunState::Running
            && run.progress.visits.last().is_some_and(|visit| visit.task == task.id)
    };
    match tx.run(batch).await?.filter(|run| is_at(run) && task.state != State::Stopped) {
        Some(mut run) => {
            (run.state, run.progress.reason) = (RunState::Stopped, Some(format!("Stopped by {by}.")));
            tx.touch(task);
            run.put(tx).await
        }
        None => Ok(()),
    }
}

async fn confirm_stop(cx: &Context, id: &TaskId, had_process: bool) -> Result<Stopped> {
    let task = settled(cx, id, "stop", |task| task.ending.is_none() || !task.seen.ended.survivors.is_empty())
        .await?;
    let ended = Some(task.seen.0.ended).filter(|_| had_process).unwrap_or_default();
    Ok(Stopped { id: task.id, state: task.state, ended: ended.ended, survivors: ended.survivors })
}

async fn settled(
    cx: &Context,
    id: &TaskId,
    action: &str,
    done: impl Fn(&TaskRow) -> bool,
) -> Result<TaskRow> {
    tokio::time::timeout(PATIENCE, cx.store.until(id, done)).await.map_err(|_| unconfirmed(action, id))?
}

fn unconfirmed(action: &str, id: &TaskId) -> Error {
    let message = format!("The {action} of {id} is recorded, but not yet confirmed");
    Error::new(ErrorCode::Timeout, message, "Coppice keeps trying. `coppice show` tells when it is done.")
}

pub async fn resume(cx: &Context, request: Resume) -> Result<Task> {
    cx.refuse_workers("resume tasks")?;
    let id = cx.find(&request.task).await?.id;
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&id).await?;
    let is_parked = task.state == State::Running && !task.has_process();
    if !matches!(task.state, State::Stopped | State::Failed) && !is_parked {
        return Err(wrong_state(
            &task,
            "resume",
            "Only a stopped, failed or parked task can be resumed. Send it a message instead.",
        ));
    }
    check_has_worktree(&task, "resume")?;
    // It was the judge that failed, so the work need not be done again.
    if task.part.verdict.as_ref().is_some_and(|verdict| verdict.grade == Grade::Unknown)
        && task.result().is_some_and(|result| result.run == task.run)
    {
        task.finish(task.summary.clone());
    } else {
        crate::compose::allowance::check(&mut tx, &task).await?;
        task.requeue();
    }
    (task.rejections, task.interruptions) = (0, 0);
    tx.save(&mut task).await?;
    tx.commit().await?;
    view::one(cx, &id).await
}

pub async fn close(cx: &Context, request: Close) -> Result<Task> {
    cx.require_human("close a task")?;
    let id = cx.find(&request.task).await?.id;
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&id).await?;
    if task.state == State::Landing {
        return Err(wrong_state(
            &task,
            "close",
            "Let it land, or withdraw the approval with `coppice stop`.",
        ));
    }
    if task.state != State::Closed {
        task.closed_from = Some(task.state);
        task.part.closed_reason =
            task.reason.take().filter(|_| matches!(task.state, State::Failed | State::Stopped));
        task.enter(State::Closed, None);
        tx.save(&mut task).await?;
        // They keep counting against its limit, through their `owners`.
        for mut child in tx.children(&id).await? {
            child.parent = None;
            tx.save(&mut child).await?;
        }
    }
    tx.commit().await?;
    let is_away = |task: &TaskRow| task.state != State::Closed || task.is_put_away();
    let task = settled(cx, &id, "closing", is_away).await?;
    match task.reason.filter(|_| task.state != State::Closed) {
        Some(reason) => Err(Error::new(ErrorCode::Git, reason, "The task is as it was.")),
        None => view::one(cx, &id).await,
    }
}

pub async fn restore(cx: &Context, request: Restore) -> Result<Task> {
    cx.require_human("restore a task")?;
    let task = cx.find(&request.task).await?;
    if task.state != State::Closed {
        return Err(wrong_state(&task, "restore", "Only a closed task can be restored."));
    }
    settled(cx, &task.id, "closing", TaskRow::is_put_away).await?;
    let _lease = cx.renew_environment(&task).await?;
    let ask = |task: &mut TaskRow| match task.checkout {
        _ if task.state != State::Closed => {}
        Checkout::Unmade | Checkout::HandedOn => close::reopen(task),
        _ => task.checkout = Checkout::Returning,
    };
    cx.store.update(&task.id, ask).await?;
    let task = settled(cx, &task.id, "restoring", |task| task.checkout != Checkout::Returning).await?;
    match task.reason.filter(|_| task.state == State::Closed) {
        Some(reason) => Err(Error::new(ErrorCode::Git, reason, "Its files are still in the trash.")),
        None => view::one(cx, &task.id).await,
    }
}
