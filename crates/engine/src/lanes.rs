//! Scratch worktrees where merges are tried and checks are run: one for landing and two for
//! checks, for each project. They keep their ignored files between uses, so builds stay warm.

use std::path::PathBuf;
use std::sync::Arc;

use coppice_core::{Result, TaskId};
use coppice_git::{Repo, Worktree};
use sha2::{Digest, Sha256};
use tokio::sync::OwnedMutexGuard;

use crate::command::{self, Ran};
use crate::engine::Engine;
use crate::store::{ProjectRow, TaskRow};
use crate::workspace;

const NAMES: [&str; 3] = ["landing", "check-1", "check-2"];

pub struct Lane {
    pub worktree: Worktree,
    repo: Repo,
    taken: Arc<OwnedMutexGuard<()>>,
}

async fn take(engine: &Engine, project: &ProjectRow, task: &TaskRow, index: usize) -> Lane {
    let taken = engine.lanes.of((project.id.clone(), index)).lock_owned().await;
    // What a sandboxed check leaves behind must never be run by a check that is less confined.
    let suffix = task.part.confinement().map(|sandbox| {
        format!("-{:.8}", format!("{:x}", Sha256::digest(serde_json::json!(sandbox.limits()).to_string())))
    });
    let path = folder(engine, project).join(NAMES[index].to_owned() + &suffix.unwrap_or_default());
    Lane { worktree: Worktree { path, ..task.tree() }, repo: project.repo(), taken: Arc::new(taken) }
}

pub async fn for_landing(engine: &Engine, project: &ProjectRow, task: &TaskRow) -> Lane {
    take(engine, project, task, 0).await
}

pub async fn for_check(engine: &Engine, project: &ProjectRow, task: &TaskRow) -> Lane {
    tokio::select! {
        biased;
        lane = take(engine, project, task, 1) => lane,
        lane = take(engine, project, task, 2) => lane,
    }
}

/// Removes the project's lanes, unless `task` stays open or another open task may need them.
pub async fn tidy(engine: &Engine, project: &ProjectRow, task: &TaskId, stays_open: bool) -> Result<()> {
    if stays_open || engine.store.read().await?.others_open(&project.id, task).await? {
        return Ok(());
    }
    for entry in folder(engine, project).read_dir().into_iter().flatten().flatten() {
        let index = NAMES.iter().position(|name| entry.file_name().to_string_lossy().starts_with(name));
        let Some(taken) =
            index.and_then(|index| engine.lanes.of((project.id.clone(), index)).try_lock_owned().ok())
        else {
            continue;
        };
        let repo = project.repo();
        let _ = engine.git(move || (repo.discard_worktree(&entry.path()), taken).0).await;
    }
    Ok(())
}

fn folder(engine: &Engine, project: &ProjectRow) -> PathBuf {
    engine.home.data().join("scratch").join(&project.id.0)
}

impl Lane {
    /// Runs git work here. The lane stays taken until it ends, even if the caller is cancelled.
    pub async fn git<T: Send + 'static>(
        &self,
        engine: &Engine,
        work: impl FnOnce(&Repo, &Worktree) -> coppice_git::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (repo, worktree, taken) = (self.repo.clone(), self.worktree.clone(), self.taken.clone());
        engine.git(move || (work(&repo, &worktree), taken).0).await
    }

    /// Runs the task's check on what is here, if it has one.
    pub async fn check(&self, engine: &Engine, task: &TaskRow) -> Result<Option<Ran>> {
        let Some(check) = &task.settings.check else { return Ok(None) };
        self.run(engine, task, check, command::OWN).await.map(Some)
    }

    /// Runs a command on what is here, after readying the worktree as the task's own was.
    pub async fn run(&self, engine: &Engine, task: &TaskRow, check: &str, line: &str) -> Result<Ran> {
        self.git(engine, workspace::furnish).await?;
        workspace::set_up(engine, task, &self.worktree.path, line).await?;
        command::run(engine, task, check, &self.worktree.path, line).await
    }

    /// Checks out `commit`, making the worktree afresh if it is missing or damaged.
    pub async fn prepare(&self, engine: &Engine, commit: &str) -> Result<()> {
        let commit = commit.to_owned();
        self.git(engine, move |repo, lane| {
            lane.reset(&commit).or_else(|_| repo.add_worktree(lane, None, &commit))
        })
        .await
    }
}
