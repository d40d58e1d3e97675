//! Makes the world match the rows. Each pass starts what the scheduler allows, then sees to it
//! that every row that calls for work has a job doing it. It runs after each commit, and never polls.

use std::collections::HashSet;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use coppice_core::{Activity, Result, State};
use sqlx::types::Json;
use tokio::task::JoinSet;
use tracing::Instrument;

use super::admission;
use super::work::{self, Work};
use crate::engine::Engine;
use crate::store::{ActiveTasks, Process, TaskRow};
use crate::support::next_wake::NextWake;
use crate::support::{OrWarn, catching, first_line};
use crate::workspace::{self, prewarm};

/// A job records its own failures on its task. It returns one only if it cannot, as on a full disk.
const AFTER_FAILURE: Duration = Duration::from_secs(5);
/// The longest that a finished task's submission gives way to the launch of the task that took its slot.
const GIVE_WAY_MS: i64 = 100;

/// Its jobs end when it is dropped.
pub async fn run(engine: Arc<Engine>) {
    let mut commits = engine.store.commits();
    let mut jobs = JoinSet::new();
    let mut active = ActiveTasks::default();
    let mut in_flight = HashSet::new();
    let mut at_start = work_at_start(&engine).await.or_warn("list the targets").unwrap_or_default();
    loop {
        commits.catch_up();
        while let Some(Ok(work)) = jobs.try_join_next() {
            in_flight.remove(&work);
        }
        let Some((wanted, next_wake)) =
            catching(Box::pin(pass(&engine, &mut active))).await.or_warn("reconcile")
        else {
            active = ActiveTasks::default();
            tokio::time::sleep(AFTER_FAILURE).await;
            continue;
        };
        for work in wanted.into_iter().chain(at_start.drain(..)).filter(|work| in_flight.insert(work.clone()))
        {
            let span = tracing::info_span!("job", ?work);
            jobs.spawn(keep_trying(engine.clone(), work).instrument(span));
        }
        tokio::select! {
            _ = commits.next() => {}
            Some(Ok(work)) = jobs.join_next() => {
                in_flight.remove(&work);
            }
            () = next_wake.passed() => {}
        }
    }
}

/// Tasks in review are not active, and their targets may have moved while no engine ran.
async fn work_at_start(engine: &Engine) -> Result<Vec<Work>> {
    let mut db = engine.store.read().await?;
    let known: Vec<_> = db.projects().await?.into_iter().map(|project| project.id).collect();
    let left = workspace::projects_with_scratch(engine).into_iter().filter(|project| known.contains(project));
    engine.has_scratch.lock().unwrap_or_else(PoisonError::into_inner).extend(left);
    Ok(db.targets().await?.iter().flat_map(|(project, target)| Work::for_target(project, target)).collect())
}

async fn pass(engine: &Engine, active: &mut ActiveTasks) -> Result<(Vec<Work>, NextWake)> {
    let queue = admission::admit(engine, active).await?;
    let is_launching = queue.active.iter().any(|task| task.run.process == Process::Starting);
    let mut next_wake = NextWake::at(queue.next_change);
    let mut gives_way = |task: &TaskRow| {
        let is_finished = task.state() == State::Checking && !task.has_process();
        is_launching && is_finished && !next_wake.reached(task.life.since + GIVE_WAY_MS)
    };
    let mut wanted = Vec::new();
    for task in queue.active.iter().filter(|task| !gives_way(task)) {
        wanted.extend(Work::for_task(
            task,
            queue.next_up.contains(&task.id) && prewarm::is_wanted(engine, task),
        ));
    }
    let mut db = engine.store.read().await?;
    wanted.extend(db.due_judgings().await?.into_iter().map(|judging| Work::Judge(judging.task)));
    let is_idle = !wanted.iter().any(|work| matches!(work, Work::Judge(_)))
        && !queue.active.iter().any(|task| is_at_work(task));
    engine.is_idle.send_if_modified(|was_idle| std::mem::replace(was_idle, is_idle) != is_idle);
    let with_scratch = engine.has_scratch.lock().unwrap_or_else(PoisonError::into_inner).clone();
    for project in with_scratch {
        if !queue.active.iter().any(|task| task.project == project)
            && !db.others_open(&project, Json(&[])).await?
        {
            wanted.push(Work::RemoveScratch(project));
        }
    }
    Ok((wanted, next_wake))
}

/// Whether the task is using the machine, so that no check should run ahead of an approval.
fn is_at_work(task: &TaskRow) -> bool {
    match task.state() {
        State::Running => {
            matches!(task.shown_activity(), Some(Activity::Starting | Activity::Working | Activity::Unknown))
        }
        State::Checking => !task.phase().is_held(),
        State::Landing => task.phase().hold().is_none(),
        _ => false,
    }
}

/// Neither an error nor a panic ends a job. The human hears of it, and it is tried again.
async fn keep_trying(engine: Arc<Engine>, work: Work) -> Work {
    let mut last_error = None;
    let mut stuck = None;
    while let Err(error) = catching(Box::pin(work.perform(&engine))).await {
        if last_error.as_ref() != Some(&error) {
            tracing::error!("{}", first_line(&error));
        }
        if stuck.is_none() {
            stuck =
                work.report_stuck(&engine, &error.sentence()).await.or_warn("report a failing job").flatten();
        }
        last_error = Some(error);
        tokio::time::sleep(AFTER_FAILURE).await;
    }
    if let Some(task) = stuck {
        work::clear_stuck(&engine, &task).await.or_warn("clear an inbox item");
    }
    work
}
