//! Stops, resumes, closes and restores tasks. Each returns once its effect is confirmed.

use std::sync::Arc;
use std::time::Duration;

use coppice_api::calls::*;
use coppice_api::{Stopped, Task};
use coppice_core::task::{Action, Cause, Event, Phase, permit};
use coppice_core::{Error, ErrorCode, Purpose, Result, RunState, State, TaskId};

use crate::jobs::ports;
use crate::store::{Checkout, PipelineRunRow, TaskRow, Tx};
use crate::tasks::caller::Context;
use crate::tasks::{drafting, editing, steering, view};

const PATIENCE: Duration = Duration::from_secs(60);

pub async fn stop(cx: &Context, request: Stop) -> Result<Vec<Stopped>> {
    stop_together(cx, cx.find_all(&request.tasks).await?).await
}

pub async fn stop_all(cx: &Context, _: StopAll) -> Result<Vec<Stopped>> {
    let mut tasks: Vec<_> =
        cx.store.read().await?.active_tasks().await?.into_iter().map(Arc::unwrap_or_clone).collect();
    // Parents first, so that none is woken by its children stopping.
    tasks.sort_by_key(|task| task.owners.len());
    cx.servers.stop(|_| true).await;
    let projects = cx.store.read().await?.projects().await?;
    for project in projects {
        let all = cx.store.read().await?.recent_tasks(&project.id, 0).await?;
        for task in all.iter().filter(|task| task.workspace.checkout == Checkout::Ready) {
            crate::jobs::shell::close(cx, task).await;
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
        jobs.push(if task.state() == State::Landing && !cx.is_human() {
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
    let may_withdraw = permit(task.phase(), &task.facts(), Action::Withdraw, cx.actor).is_ok();
    task.end_agent();
    tx.apply(task, if may_withdraw { Event::Withdraw } else { Event::Stop }, cx.actor).await?;
    // Between two steps a run has no task at work, and must not go on to the next.
    let Some(batch) = task.batch.as_ref().filter(|_| task.composition.purpose == Purpose::Step) else {
        return Ok(());
    };
    let is_at = |run: &PipelineRunRow| {
        run.state == RunState::Running
            && run.progress.visits.last().is_some_and(|visit| visit.task == task.id)
    };
    match tx.pipeline_run(batch).await?.filter(|run| is_at(run) && task.state() != State::Stopped) {
        Some(mut run) => {
            run.state = RunState::Stopped;
            run.progress.reason = Some(Cause::StoppedBy { actor: cx.actor }.to_string());
            tx.touch(task);
            run.put(tx).await
        }
        None => Ok(()),
    }
}

async fn confirm_stop(cx: &Context, id: &TaskId, had_process: bool) -> Result<Stopped> {
    let task = settled(cx, id, "stop", |task| {
        task.run.ending.is_none() || !task.run.observed.ended.survivors.is_empty()
    })
    .await?;
    let ended = Some(task.run.observed.ended.clone()).filter(|_| had_process).unwrap_or_default();
    Ok(Stopped { state: task.state(), id: task.id, ended: ended.ended, survivors: ended.survivors })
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
    steering::resume(cx, &request.task).await
}

pub async fn edit(cx: &Context, request: EditTask) -> Result<Task> {
    view::one(cx, &editing::edit(cx, request).await?).await
}

pub async fn redo(cx: &Context, request: Redo) -> Result<Task> {
    view::one(cx, &drafting::redo(cx, request).await?).await
}

pub async fn close(cx: &Context, request: Close) -> Result<Task> {
    let id = cx.find(&request.task).await?.id;
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&id).await?;
    if tx.apply(&mut task, Event::Close, cx.actor).await? {
        // They keep counting against its limit, through their `owners`.
        for mut child in tx.children(&id).await? {
            child.parent = None;
            tx.save(&mut child).await?;
        }
    }
    tx.commit().await?;
    let is_away = |task: &TaskRow| task.state() != State::Closed || task.is_put_away();
    let task = settled(cx, &id, "closing", is_away).await?;
    match task.workspace.problem.clone().filter(|_| task.state() != State::Closed) {
        Some(problem) => Err(Error::new(ErrorCode::Git, problem, "The task is as it was.")),
        None => view::one(cx, &id).await,
    }
}

pub async fn restore(cx: &Context, request: Restore) -> Result<Task> {
    let task = cx.find_preferring(&request.task, |task| task.state() == State::Closed).await?;
    let is_closing = |task: &TaskRow| {
        matches!(task.phase(), Phase::Closed { is_restoring: false, .. }) && !task.is_put_away()
    };
    settled(cx, &task.id, "closing", |task| !is_closing(task)).await?;
    let _lease = cx.renew_environment(&task).await?;
    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    tx.apply(&mut task, Event::Restore, cx.actor).await?;
    if !matches!(task.state(), State::Closed | State::Landed) && task.workspace.port.is_some() {
        ports::assign(&mut tx, &mut task).await?;
    }
    tx.commit().await?;
    let is_restoring = |task: &TaskRow| {
        matches!(task.phase(), Phase::Closed { is_restoring: true, .. })
            || (task.state() == State::Landed && task.workspace.checkout == Checkout::Returning)
    };
    let task = settled(cx, &task.id, "restoring", |task| !is_restoring(task)).await?;
    cx.plans_added.notify_one();
    match (task.state(), task.workspace.problem.clone()) {
        (State::Closed | State::Landed, Some(problem)) => {
            Err(Error::new(ErrorCode::Git, problem, "Its files are still in the trash."))
        }
        (State::Closed, None) => Err(Error::new(
            ErrorCode::WrongState,
            format!("{} was closed again meanwhile", task.name),
            "Restore it once more.",
        )),
        _ => view::one(cx, &task.id).await,
    }
}
