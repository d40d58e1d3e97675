//! Scratch worktrees where merges are tried and checks are run: one for landing and two for
//! checks, for each project. They keep their ignored files between uses, so builds stay warm.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError};

use coppice_core::{ProjectId, Result, TaskId};
use coppice_git::{Repo, Worktree};
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::command::{self, Ran};
use crate::engine::Engine;
use crate::store::{ProjectRow, TaskRow};
use crate::workspace;

const NAMES: [&str; 3] = ["landing", "check-1", "check-2"];

#[derive(Default)]
pub struct Lanes(std::sync::Mutex<HashMap<ProjectId, [Arc<Mutex<()>>; 3]>>);

pub struct Lane {
    pub worktree: Worktree,
    repo: Repo,
    taken: Arc<OwnedMutexGuard<()>>,
}

impl Lanes {
    fn lock(&self, project: &ProjectRow, index: usize) -> Arc<Mutex<()>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(project.id.clone()).or_default()[index]
            .clone()
    }

    async fn take(&self, engine: &Engine, project: &ProjectRow, index: usize) -> Lane {
        Lane::new(engine, project, index, self.lock(project, index).lock_owned().await)
    }

    pub async fn for_landing(&self, engine: &Engine, project: &ProjectRow) -> Lane {
        self.take(engine, project, 0).await
    }

    pub async fn for_check(&self, engine: &Engine, project: &ProjectRow) -> Lane {
        tokio::select! {
            biased;
            lane = self.take(engine, project, 1) => lane,
            lane = self.take(engine, project, 2) => lane,
        }
    }

    /// Removes the project's lanes, unless `task` stays open or another open task may need them.
    pub async fn tidy(
        &self,
        engine: &Engine,
        project: &ProjectRow,
        task: &TaskId,
        stays_open: bool,
    ) -> Result<()> {
        if stays_open || engine.store.read().await?.others_open(&project.id, task).await? {
            return Ok(());
        }
        for index in 0..NAMES.len() {
            let Ok(taken) = self.lock(project, index).try_lock_owned() else { continue };
            let lane = Lane::new(engine, project, index, taken);
            if lane.worktree.path.exists() {
                let _ = lane.git(engine, |repo, lane| repo.discard_worktree(&lane.path)).await;
            }
        }
        Ok(())
    }
}

impl Lane {
    fn new(engine: &Engine, project: &ProjectRow, index: usize, taken: OwnedMutexGuard<()>) -> Self {
        let path = engine.home.data().join("scratch").join(&project.id.0).join(NAMES[index]);
        Self { worktree: Worktree::at(&path), repo: project.repo(), taken: Arc::new(taken) }
    }

    /// Runs git work here. The lane stays taken until it ends, even if the caller is cancelled.
    pub async fn git<T: Send + 'static>(
        &self,
        engine: &Engine,
        work: impl FnOnce(&Repo, &Worktree) -> coppice_git::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (repo, worktree, taken) = (self.repo.clone(), self.worktree.clone(), self.taken.clone());
        engine.git(move || (work(&repo, &worktree), taken).0).await
    }

    /// Runs the task's check on what is here, if it has one, after readying the worktree as its own was.
    pub async fn check(&self, engine: &Engine, task: &TaskRow) -> Result<Option<Ran>> {
        let Some(check) = &task.settings.check else { return Ok(None) };
        self.git(engine, workspace::furnish).await?;
        workspace::set_up(engine, task, &self.worktree.path).await?;
        command::run(engine, task, check, &self.worktree.path).await.map(Some)
    }

    /// Checks out `commit`, making the worktree afresh if it is missing or damaged.
    pub async fn prepare(&self, engine: &Engine, commit: &str) -> Result<()> {
        let commit = commit.to_owned();
        self.git(engine, move |repo, lane| {
            lane.reset(&commit).or_else(|_| repo.add_worktree(&lane.path, None, &commit).map(drop))
        })
        .await
    }
}
