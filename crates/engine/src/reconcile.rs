//! Makes the world match the rows. Each pass starts what the scheduler allows, then sees to it
//! that every row that calls for a job has one. It runs after each commit, and never polls.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use coppice_core::{Activity, ProjectId, Result, State, TaskId};
use sqlx::types::Json;
use tokio::sync::mpsc;

use crate::due::Due;
use crate::engine::Engine;
use crate::queue::Queue;
use crate::store::{Checkout, Process, Seen, TaskRow, Tx, now};
use crate::{close, compose, review, run, spare};

/// A job records its own failures on its task. It returns one only if it cannot, as on a full disk.
const AFTER_FAILURE: Duration = Duration::from_secs(5);
/// The longest that a finished task's submission gives way to the launch of the task that took its slot.
const GIVE_WAY_MS: i64 = 100;

/// Each job reads its rows afresh, and does nothing if they no longer call for it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Job {
    Supervise(TaskId),
    /// Submitting, closing and restoring all work on the worktree, so they take turns.
    Worktree(TaskId),
    Spare(TaskId),
    Judge(TaskId),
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
        let (queue, judgings) = match admit(&engine).await {
            Ok(admitted) => admitted,
            Err(error) => {
                crate::log::line(format_args!("reconciling: {error}"));
                tokio::time::sleep(AFTER_FAILURE).await;
                continue;
            }
        };
        let is_launching = queue.active.iter().any(|task| task.process == Process::Starting);
        let mut due = Due::at(queue.next_change);
        let mut gives_way = |task: &TaskRow| {
            let is_finished = task.state == State::Checking && !task.has_process();
            is_launching && is_finished && !due.reached(task.state_since + GIVE_WAY_MS)
        };
        for job in queue
            .active
            .iter()
            .filter(|task| !gives_way(task))
            .flat_map(|task| jobs(task, queue.next_up.contains(&task.id) && spare::is_wanted(&engine, task)))
            .chain(judgings.into_iter().map(Job::Judge))
            .chain(at_start.drain(..))
            .filter(|job| in_flight.insert(job.clone()))
        {
            let (shared, finished) = (engine.clone(), finished.clone());
            engine.spawn(async move {
                if let Err(error) = perform(&shared, &job).await {
                    crate::log::line(format_args!("{job:?}: {error}"));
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
            () = due.passed() => {}
        }
    }
}

/// Deciding and taking the slots are one transaction. Also returns the tasks that have a judging due.
async fn admit(engine: &Engine) -> Result<(Queue, Vec<TaskId>)> {
    let config = engine.config();
    let mut tx = engine.store.write().await?;
    let deadline = compose::settle(engine, &mut tx).await?;
    let mut queue = Queue::survey(&mut tx, &config).await?;
    for task in queue.active.iter_mut().filter(|task| queue.decision.start.contains(&task.id)) {
        let task = Arc::make_mut(task);
        take_over(&mut tx, task).await?;
        start(task);
        tx.save(task).await?;
    }
    let judgings = tx.due_judgings().await?.into_iter().map(|judging| judging.task).collect();
    tx.commit().await?;
    queue.next_change = queue.next_change.into_iter().chain(deadline).min();
    Ok((queue, judgings))
}

/// A worktree changes hands in the rows alone, so at no moment is it nobody's or two tasks'.
async fn take_over(tx: &mut Tx, task: &mut TaskRow) -> Result<()> {
    let Some(from) = task.part.from.as_ref().filter(|_| task.part.takes_over && task.base.is_none()) else {
        return Ok(());
    };
    let mut from = tx.task(from).await?;
    // If the human has taken an interest in it, it keeps its worktree and this task starts from its commit.
    if from.checkout == Checkout::Ready && matches!(from.state, State::Done | State::Failed | State::Stopped)
    {
        (task.worktree, task.branch, task.base) =
            (from.worktree.clone(), from.branch.clone(), from.base.clone());
        (task.port, task.checkout, from.checkout) = (from.port.take(), Checkout::Ready, Checkout::HandedOn);
        tx.save(&mut from).await?;
    }
    Ok(())
}

fn start(task: &mut TaskRow) {
    if task.part.agentless {
        task.started_at.get_or_insert_with(now);
        return task.finish(task.summary.clone());
    }
    task.enter(State::Running, None);
    task.started_at.get_or_insert_with(now);
    if !task.has_process() {
        task.run += 1;
        task.process = Process::Starting;
        task.seen = Json(Seen::default());
        (task.activity, task.retry_at) = (Some(Activity::Starting), None);
    }
}

fn jobs(task: &TaskRow, wants_spare: bool) -> impl Iterator<Item = Job> + use<> {
    let other = match task.state {
        State::Landing => Some(Job::Land(task.project.clone())),
        _ if wants_spare => Some(Job::Spare(task.id.clone())),
        _ => chore(task).map(|_| Job::Worktree(task.id.clone())),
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
        Job::Spare(id) => spare::prepare(engine, id).await,
        Job::Judge(id) => compose::judging::advance(engine, id).await,
        Job::Worktree(id) => {
            let task = engine.store.task(id).await?;
            match chore(&task) {
                Some(Chore::Submit) => review::submit(engine, task).await,
                Some(Chore::PutAway) => close::put_away(engine, task).await,
                Some(Chore::ClearAway) => close::clear_away(engine, task).await,
                Some(Chore::BringBack) => close::bring_back(engine, task).await,
                Some(Chore::DropSpare) => spare::discard(engine, &task).await,
                None => Ok(()),
            }
        }
    }
}

enum Chore {
    Submit,
    PutAway,
    ClearAway,
    BringBack,
    DropSpare,
}

fn chore(task: &TaskRow) -> Option<Chore> {
    match (task.state, task.checkout) {
        (_, Checkout::Returning) => Some(Chore::BringBack),
        (State::Checking, _) if !task.held => Some(Chore::Submit),
        _ if task.has_process() => None,
        (state, _) if task.has_spare && !state.is_busy() => Some(Chore::DropSpare),
        (_, Checkout::Leaving) => Some(Chore::ClearAway),
        (State::Closed, Checkout::Ready) => Some(Chore::PutAway),
        _ => None,
    }
}
