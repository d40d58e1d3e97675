//! Makes the world match the rows. Each pass starts what the scheduler allows, then sees to it
//! that every row that calls for a job has one. It runs after each commit, and never polls.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use coppice_core::{Activity, ProjectId, Result, State, TaskId};
use sqlx::types::Json;
use tokio::sync::mpsc;

use crate::engine::Engine;
use crate::queue::Queue;
use crate::store::{Checkout, Process, Seen, TaskRow, now};
use crate::{close, review, run};

/// A job records its own failures on its task. It returns one only if it cannot, as on a full disk.
const AFTER_FAILURE: Duration = Duration::from_secs(5);

/// Each job reads its rows afresh, and does nothing if they no longer call for it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Job {
    Supervise(TaskId),
    /// Submitting, closing and restoring all work on the worktree, so they take turns.
    Worktree(TaskId),
    Land(ProjectId),
    WatchTarget(ProjectId, String),
}

pub async fn run(engine: Arc<Engine>) {
    let mut commits = engine.store.commits();
    let (finished, mut finishes) = mpsc::unbounded_channel();
    let mut in_flight = HashSet::new();
    // Tasks in review are not active, and their targets may have moved while no engine ran.
    let targets = async { engine.store.read().await?.targets().await }.await.unwrap_or_default();
    let mut at_start: Vec<_> =
        targets.into_iter().map(|(project, target)| Job::WatchTarget(project, target)).collect();
    loop {
        commits.catch_up();
        while let Ok(job) = finishes.try_recv() {
            in_flight.remove(&job);
        }
        let queue = match admit(&engine).await {
            Ok(queue) => queue,
            Err(error) => {
                eprintln!("reconciling: {error}");
                tokio::time::sleep(AFTER_FAILURE).await;
                continue;
            }
        };
        for job in queue
            .active
            .iter()
            .flat_map(jobs)
            .chain(at_start.drain(..))
            .filter(|job| in_flight.insert(job.clone()))
        {
            let (shared, finished) = (engine.clone(), finished.clone());
            engine.spawn(async move {
                if let Err(error) = perform(&shared, &job).await {
                    eprintln!("{job:?}: {error}");
                    // Out of watches, say. Trying again would only fill the log.
                    if matches!(job, Job::WatchTarget(..)) {
                        return;
                    }
                    tokio::time::sleep(AFTER_FAILURE).await;
                }
                let _ = finished.send(job);
            });
        }
        tokio::select! {
            _ = commits.next() => {}
            Some(job) = finishes.recv() => drop(in_flight.remove(&job)),
            () = run::sleep_until(queue.next_change) => {}
        }
    }
}

/// Deciding and taking the slots are one transaction.
async fn admit(engine: &Engine) -> Result<Queue> {
    let config = engine.config();
    let mut tx = engine.store.write().await?;
    let mut queue = Queue::survey(&mut tx, &config).await?;
    let mut project = None;
    for task in queue.active.iter_mut().filter(|task| queue.decision.start.contains(&task.id)) {
        // A commit announces one project. The pass that this one causes starts the others.
        if *project.get_or_insert_with(|| task.project.clone()) == task.project {
            start(task);
            tx.save(task).await?;
        }
    }
    tx.commit().await?;
    Ok(queue)
}

fn start(task: &mut TaskRow) {
    task.enter(State::Running, None);
    task.started_at.get_or_insert_with(now);
    if !task.has_process() {
        task.run += 1;
        task.process = Process::Starting;
        task.seen = Json(Seen::default());
        (task.activity, task.retry_at) = (Some(Activity::Starting), None);
    }
}

fn jobs(task: &TaskRow) -> impl Iterator<Item = Job> + use<> {
    let other = match task.state {
        State::Checking => Some(Job::Worktree(task.id.clone())),
        State::Closed
            if !task.has_process() && matches!(task.checkout, Checkout::Ready | Checkout::Returning) =>
        {
            Some(Job::Worktree(task.id.clone()))
        }
        State::Landing => Some(Job::Land(task.project.clone())),
        _ => None,
    };
    let watch = (task.checkout == Checkout::Ready)
        .then(|| Job::WatchTarget(task.project.clone(), task.target.clone()));
    task.has_process().then(|| Job::Supervise(task.id.clone())).into_iter().chain(other).chain(watch)
}

async fn perform(engine: &Arc<Engine>, job: &Job) -> Result<()> {
    match job {
        Job::Supervise(id) => run::supervise(engine, id).await,
        Job::WatchTarget(project, target) => review::watch_target(engine, project, target).await,
        Job::Land(project) => review::land_next(engine, project).await,
        Job::Worktree(id) => {
            let task = engine.store.task(id).await?;
            match (task.state, task.checkout) {
                (State::Checking, _) => review::submit(engine, task).await,
                (State::Closed, Checkout::Ready) if !task.has_process() => {
                    close::put_away(engine, task).await
                }
                (State::Closed, Checkout::Returning) => close::bring_back(engine, task).await,
                _ => Ok(()),
            }
        }
    }
}
