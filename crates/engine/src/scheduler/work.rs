//! The kinds of work that rows call for. Each reads its rows afresh, and does nothing if they no longer call for it.

use coppice_core::{Checkout, InboxKind, ProjectId, Result, State, TaskId};

use crate::engine::Engine;
use crate::store::TaskRow;
use crate::workspace::{self, prewarm, trash};
use crate::{compose, landing, runner, verify};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Work {
    Supervise(TaskId),
    /// Submitting, closing and restoring all work on the worktree, so they take turns.
    Worktree(TaskId),
    Prewarm(TaskId),
    WaitForPod(TaskId),
    Judge(TaskId),
    Land(ProjectId, String),
    WatchTarget(ProjectId, String),
    RemoveScratch(ProjectId),
}

enum Chore {
    Submit,
    PutAway,
    ClearAway,
    BringBack,
    Discard,
    DropPrewarmed,
}

fn chore(task: &TaskRow) -> Option<Chore> {
    match (task.state(), task.workspace.checkout) {
        (_, Checkout::Returning) => Some(Chore::BringBack),
        (State::Checking, _) if !task.phase().is_held() => Some(Chore::Submit),
        _ if task.has_process() => None,
        (state, _) if task.workspace.is_prewarmed && !state.is_busy() => Some(Chore::DropPrewarmed),
        (_, Checkout::Discarding) => Some(Chore::Discard),
        (_, Checkout::Leaving) if task.phase().landed().is_some() => Some(Chore::PutAway),
        (_, Checkout::Leaving) => Some(Chore::ClearAway),
        (State::Closed, Checkout::Ready) => Some(Chore::PutAway),
        _ => None,
    }
}

impl Work {
    pub fn for_task(task: &TaskRow, should_prewarm: bool) -> impl Iterator<Item = Self> + use<> {
        let supervise = task.has_process().then(|| Self::Supervise(task.id.clone()));
        let pod = task.composition.pod_wait.is_some().then(|| Self::WaitForPod(task.id.clone()));
        let other = match task.state() {
            State::Landing if task.workspace.checkout != Checkout::Returning => None,
            _ if should_prewarm => Some(Self::Prewarm(task.id.clone())),
            _ => chore(task).map(|_| Self::Worktree(task.id.clone())),
        };
        let has_worktree = matches!(task.workspace.checkout, Checkout::Ready | Checkout::Returning);
        let on_target = (has_worktree || task.state() == State::Landing)
            .then(|| Self::for_target(&task.project, &task.workspace.target));
        [supervise, pod, other].into_iter().flatten().chain(on_target.into_iter().flatten())
    }

    pub fn for_target(project: &ProjectId, target: &str) -> [Self; 2] {
        [Self::WatchTarget(project.clone(), target.into()), Self::Land(project.clone(), target.into())]
    }

    pub async fn perform(&self, engine: &Engine) -> Result<()> {
        match self {
            Self::Supervise(id) => {
                if landing::undone::hold_back(engine, &engine.store.task(id).await?).await? {
                    return Ok(());
                }
                runner::supervise(engine, id).await
            }
            Self::WatchTarget(project, target) => landing::watch_target(engine, project, target).await,
            Self::Land(project, target) => landing::run(engine, project, target).await,
            Self::Prewarm(id) => prewarm::prepare(engine, id).await,
            Self::WaitForPod(id) => runner::pod::wait(engine, id).await,
            Self::Judge(id) => compose::judging::advance(engine, id).await,
            Self::RemoveScratch(project) => workspace::remove_unneeded(engine, project).await,
            Self::Worktree(id) => {
                let task = engine.store.task(id).await?;
                match chore(&task) {
                    Some(Chore::Submit) => verify::submit(engine, task).await,
                    Some(Chore::PutAway) => trash::put_away(engine, task).await,
                    Some(Chore::ClearAway) => trash::clear_away(engine, task).await,
                    Some(Chore::Discard) => workspace::start_afresh(engine, &task).await,
                    Some(Chore::BringBack) => trash::bring_back(engine, task).await,
                    Some(Chore::DropPrewarmed) => prewarm::discard(engine, &task).await,
                    None => Ok(()),
                }
            }
        }
    }

    /// Tells the human that this keeps failing. Returns the task whose inbox item that is.
    pub async fn report_stuck(&self, engine: &Engine, why: &str) -> Result<Option<TaskId>> {
        let mut tx = engine.store.write().await?;
        let (task, what) = match self {
            Self::Supervise(id) => (Some(id.clone()), "follow its agent"),
            Self::Worktree(id) | Self::Prewarm(id) => (Some(id.clone()), "work on its worktree"),
            Self::WaitForPod(id) => (Some(id.clone()), "get it a pod"),
            Self::Judge(id) => (Some(id.clone()), "have it judged"),
            Self::Land(project, target) => (
                tx.landing_queue(project)
                    .await?
                    .into_iter()
                    .find(|first| first.target == *target)
                    .map(|first| first.task),
                "land it",
            ),
            Self::WatchTarget(project, target) => {
                (tx.yet_to_land(project, target).await?.pop().map(|task| task.id), crate::landing::WATCHING)
            }
            Self::RemoveScratch(_) => (None, ""),
        };
        let Some(id) = task else { return Ok(None) };
        let task = tx.task(&id).await?;
        tx.raise(&task, InboxKind::Stuck, &format!("Coppice cannot {what}, and keeps trying. {why}")).await?;
        tx.commit().await.map(|()| Some(id))
    }
}

pub async fn clear_stuck(engine: &Engine, id: &TaskId) -> Result<()> {
    let mut tx = engine.store.write().await?;
    let task = tx.task(id).await?;
    tx.clear(&task, |kind| kind == InboxKind::Stuck).await?;
    tx.commit().await
}
