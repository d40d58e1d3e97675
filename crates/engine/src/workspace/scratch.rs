//! Scratch worktrees, where merges are tried and checks are run: one for each target's landings, and one for each
//! other check that runs. Each use starts as a fresh clone would, but for Cargo's builds of other people's crates.

use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use coppice_core::sandbox::Sandbox;
use coppice_core::{Occasion, ProjectId, Result, TaskId};
use coppice_git::files::remove;
use coppice_git::{Repo, Worktree};
use serde_json::json;
use sha2::{Digest, Sha256};
use sqlx::types::Json;
use tokio::sync::OwnedMutexGuard;

use super::cargo;
use crate::engine::Engine;
use crate::environment::side_folder;
use crate::jobs::command::{self, Command, Ran};
use crate::jobs::{self, Job};
use crate::store::{ProjectRow, TaskRow, now};
use crate::support::slots::Slot;

pub struct Scratch<'a> {
    job: &'a Job<'a>,
    pub worktree: Worktree,
    _taken: OwnedMutexGuard<()>,
    slot: Option<Slot>,
    /// The commit that its last user left it clean at. It counts for the first renewal only.
    clean_at: Mutex<Option<String>>,
}

fn hash(value: &serde_json::Value) -> String {
    format!("{:x}", Sha256::digest(value.to_string()))
}

/// Names all that decides how one of the task's checks goes, but for the files.
pub fn recipe(task: &TaskRow, check: Option<&str>, within: Option<&str>) -> String {
    let limits = task.composition.confinement().map(Sandbox::limits);
    hash(&json!([check, within, task.settings.setup, task.settings.writable, task.place.checkout, limits]))
}

/// What a pass of that recipe on that tree is stored under.
pub fn green_key(recipe: &str, tree: &str) -> String {
    hash(&json!([recipe, tree]))
}

impl<'a> Scratch<'a> {
    fn new(job: &'a Job<'a>, name: String, taken: OwnedMutexGuard<()>) -> Self {
        job.engine.has_scratch.lock().unwrap_or_else(PoisonError::into_inner).insert(job.project.id.clone());
        // What a sandboxed check leaves behind must never be run by a check that is less confined.
        let suffix = job
            .task
            .composition
            .confinement()
            .map(|sandbox| format!("_{:.8}", hash(&json!(sandbox.limits()))));
        let path = folder(job.engine, &job.project).join(name + &suffix.unwrap_or_default());
        let clean_at = job.engine.clean_scratch.lock().unwrap_or_else(PoisonError::into_inner).remove(&path);
        let clean_at = Mutex::new(clean_at.filter(|_| path.exists()));
        Self { job, worktree: Worktree { path, ..job.task.tree() }, _taken: taken, slot: None, clean_at }
    }

    /// Says that nothing has been done here since it was renewed at `commit`, so that its next user need not do that.
    pub fn leave_clean(self, commit: &str) {
        let mut clean = self.job.engine.clean_scratch.lock().unwrap_or_else(PoisonError::into_inner);
        clean.insert(self.worktree.path.clone(), commit.into());
    }

    pub async fn for_landing(job: &'a Job<'a>) -> Self {
        let name = format!("landing-{:.8}", hash(&json!(job.task.workspace.target)));
        let taken = job.engine.scratch.of((job.project.id.clone(), name.clone())).lock_owned().await;
        Self::new(job, name, taken)
    }

    /// It takes no check's turn, since it lasts for as long as the human likes.
    pub async fn for_server(job: &'a Job<'a>) -> Self {
        let name = format!("server-{}", job.task.id);
        let taken = job.engine.scratch.of((job.project.id.clone(), name.clone())).lock_owned().await;
        Self::new(job, name, taken)
    }

    pub async fn for_check(job: &'a Job<'a>) -> Result<Self> {
        let slot = take_slot(job, false).await?;
        let mut number = 1;
        loop {
            let name = format!("check-{number}");
            if let Ok(taken) = job.engine.scratch.of((job.project.id.clone(), name.clone())).try_lock_owned()
            {
                return Ok(Self { slot, ..Self::new(job, name, taken) });
            }
            number += 1;
        }
    }

    pub async fn git<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Repo, &Worktree) -> coppice_git::Result<T> + Send + 'static,
    ) -> Result<T> {
        let repo = self.job.project.repo();
        let worktree = self.worktree.clone();
        self.job.git(move || work(&repo, &worktree)).await
    }

    /// Checks out `commit`, and removes what earlier uses left.
    pub async fn renew(&self, commit: &str) -> Result<()> {
        if self.clean_at.lock().unwrap_or_else(PoisonError::into_inner).take().as_deref() == Some(commit) {
            return Ok(());
        }
        let commit = commit.to_owned();
        let side = side_folder(&self.job.engine.home, &self.worktree.path);
        self.git(move |repo, scratch| {
            for entry in
                side.read_dir().into_iter().flatten().flatten().filter(|entry| entry.file_name() != "target")
            {
                remove(&entry.path())?;
            }
            let list = side.with_extension("builds");
            let builds = fs::read_to_string(&list).unwrap_or_default();
            let builds: Vec<_> = builds
                .lines()
                .map(PathBuf::from)
                .filter(|build| cargo::is_build_folder(&scratch.path, build))
                .collect();
            fs::create_dir_all(&side)?;
            let kept = |number: usize| side.join(format!("kept-{number}"));
            for (number, build) in builds.iter().enumerate() {
                fs::rename(scratch.path.join(build), kept(number))?;
            }
            repo.renew(scratch, &commit)?;

            let manifests = scratch.tracked_named("Cargo.toml")?;
            let own = cargo::package_names(&scratch.path, &manifests);
            let places: Vec<_> =
                cargo::manifests(&manifests).map(|manifest| manifest.with_file_name("target")).collect();
            for (number, build) in builds.iter().enumerate().filter(|(_, build)| places.contains(build)) {
                if scratch.path.join(build).symlink_metadata().is_err() {
                    cargo::keep_only_dependencies(&kept(number), &own)?;
                    fs::rename(kept(number), scratch.path.join(build))?;
                }
            }
            if crate::support::files::is_plain_folder(&side, "target".as_ref()) {
                cargo::keep_only_dependencies(&side.join("target"), &own)?;
            }
            Ok(fs::write(
                list,
                places.iter().map(|place| format!("{}\n", place.display())).collect::<String>(),
            )?)
        })
        .await
    }

    /// Readies what is here for the repository's commit hooks, which may need what setup installs.
    pub async fn ready_for_hooks(&self) -> Result<()> {
        let given = super::provision(self.job, &self.worktree, Occasion::Landing).await?.into_ready()?;
        self.git(move |_, scratch| scratch.record_provided(&given)).await
    }

    /// Whether the command has passed on these files before.
    pub async fn has_passed(&self, commit: &str, check: &str, within: Option<&str>) -> Result<bool> {
        let key = self.key(commit, check, within).await?;
        Ok(self.job.engine.store.read().await?.passed_at(&self.job.project.id, &key).await?.is_some())
    }

    async fn key(&self, commit: &str, check: &str, within: Option<&str>) -> Result<String> {
        let commit = commit.to_owned();
        let tree = self.git(move |repo, _| repo.tree_of(&commit)).await?;
        Ok(green_key(&recipe(&self.job.task, Some(check), within), &tree))
    }

    /// Runs a command on `commit`, in `within` below the top. If setup fails, its result is returned instead.
    pub async fn check(
        &self,
        commit: &str,
        check: &str,
        within: Option<&str>,
        occasion: Occasion,
    ) -> Result<Ran> {
        let _slot = match self.slot {
            Some(_) => None,
            None => take_slot(self.job, true).await?,
        };
        self.renew(commit).await?;
        let ran = match super::provision(self.job, &self.worktree, occasion).await? {
            super::Provisioned::SetupFailed(ran) => ran,
            _ => {
                command::run(
                    self.job,
                    Command { text: check, within, occasion, is_setup: false },
                    &self.worktree,
                )
                .await?
            }
        };
        let key = self.key(commit, check, within).await?;
        let mut tx = self.job.engine.store.write().await?;
        if ran.result.passed {
            tx.note_green(&self.job.project.id, &key, now()).await?;
        } else {
            tx.forget_green(&self.job.project.id, &key).await?;
        }
        tx.commit().await.map(|()| ran)
    }
}

/// A check that runs in a pod takes none of this machine's.
async fn take_slot(job: &Job<'_>, is_urgent: bool) -> Result<Option<Slot>> {
    if job.task.composition.runs_in_pods() {
        return Ok(None);
    }
    tokio::select! {
        slot = job.engine.checks.take(job.engine.config()?.max_checks.get(), is_urgent) => Ok(Some(slot)),
        () = job.control.stopped() => Err(jobs::stopped()),
    }
}

/// Removes the project's idle scratch worktrees, unless one of `tasks` stays open or another open task may need them.
/// A job calls this before it records its outcome, so that they are gone by the time that is seen.
pub async fn tidy(engine: &Engine, project: &ProjectRow, tasks: &[TaskId], stays_open: bool) -> Result<()> {
    if stays_open || engine.store.read().await?.others_open(&project.id, Json(tasks)).await? {
        return Ok(());
    }
    for (name, path) in existing(engine, project) {
        if let Ok(_taken) = engine.scratch.of((project.id.clone(), name)).try_lock_owned() {
            super::discard(engine, project, path).await;
        }
    }
    Ok(())
}

/// Removes all of the project's scratch worktrees, each once it is free, if it has no open task.
pub async fn remove_unneeded(engine: &Engine, project: &ProjectId) -> Result<()> {
    let project = engine.store.read().await?.project(project).await?;
    let known = || engine.has_scratch.lock().unwrap_or_else(PoisonError::into_inner);
    known().remove(&project.id);
    for (name, path) in existing(engine, &project) {
        let _taken = engine.scratch.of((project.id.clone(), name)).lock_owned().await;
        if engine.store.read().await?.others_open(&project.id, Json(&[])).await? {
            known().insert(project.id.clone());
            break;
        }
        super::discard(engine, &project, path).await;
    }
    Ok(())
}

/// Those that an earlier engine has left any for.
pub fn projects_with_scratch(engine: &Engine) -> Vec<ProjectId> {
    let folders = engine.home.data().join("scratch").read_dir().into_iter().flatten().flatten();
    let used =
        folders.filter(|folder| folder.path().read_dir().is_ok_and(|mut inside| inside.next().is_some()));
    used.map(|folder| ProjectId(folder.file_name().to_string_lossy().into_owned())).collect()
}

/// Each with the name that it is locked by.
fn existing(engine: &Engine, project: &ProjectRow) -> Vec<(String, PathBuf)> {
    let entries = folder(engine, project).read_dir().into_iter().flatten().flatten();
    let name = |entry: &fs::DirEntry| {
        entry.file_name().to_string_lossy().split('_').next().unwrap_or_default().to_owned()
    };
    entries.map(|entry| (name(&entry), entry.path())).collect()
}

fn folder(engine: &Engine, project: &ProjectRow) -> PathBuf {
    engine.home.data().join("scratch").join(&project.id.0)
}
