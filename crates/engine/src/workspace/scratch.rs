//! Scratch worktrees where merges are tried and checks are run: one for landing and two for checks, for
//! each project. Each use starts as a fresh clone would, but for Cargo's builds of other people's crates.

use std::fs;
use std::path::PathBuf;
use std::sync::PoisonError;

use coppice_core::{Occasion, ProjectId, Result, TaskId};
use coppice_git::files::remove;
use coppice_git::{Repo, Worktree};
use sha2::{Digest, Sha256};
use tokio::sync::OwnedMutexGuard;

use super::cargo;
use crate::engine::Engine;
use crate::environment::side_folder;
use crate::jobs::command::{self, Command, Ran};
use crate::jobs::{self, Job};
use crate::store::ProjectRow;

const NAMES: [&str; 3] = ["landing", "check-1", "check-2"];

pub struct Scratch<'a> {
    job: &'a Job<'a>,
    pub worktree: Worktree,
    _taken: OwnedMutexGuard<()>,
}

impl<'a> Scratch<'a> {
    async fn take(job: &'a Job<'a>, index: usize) -> Self {
        let taken = job.engine.scratch.of((job.project.id.clone(), index)).lock_owned().await;
        job.engine.has_scratch.lock().unwrap_or_else(PoisonError::into_inner).insert(job.project.id.clone());
        // What a sandboxed check leaves behind must never be run by a check that is less confined.
        let suffix = job.task.composition.confinement().map(|sandbox| {
            format!(
                "-{:.8}",
                format!("{:x}", Sha256::digest(serde_json::json!(sandbox.limits()).to_string()))
            )
        });
        let path =
            folder(job.engine, &job.project).join(NAMES[index].to_owned() + &suffix.unwrap_or_default());
        Self { job, worktree: Worktree { path, ..job.task.tree() }, _taken: taken }
    }

    pub async fn for_landing(job: &'a Job<'a>) -> Self {
        Self::take(job, 0).await
    }

    pub async fn for_check(job: &'a Job<'a>) -> Result<Self> {
        tokio::select! {
            biased;
            scratch = Self::take(job, 1) => Ok(scratch),
            scratch = Self::take(job, 2) => Ok(scratch),
            () = job.control.stopped() => Err(jobs::stopped()),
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

    /// Runs a command on `commit`, in `within` below the top. If setup fails, its result is returned instead.
    pub async fn check(
        &self,
        commit: &str,
        check: &str,
        within: Option<&str>,
        occasion: Occasion,
    ) -> Result<Checked> {
        self.renew(commit).await?;
        if let super::Provisioned::SetupFailed(ran) =
            super::provision(self.job, &self.worktree, occasion).await?
        {
            return Ok(Checked::SetupFailed(ran));
        }
        command::run(self.job, Command { text: check, within, occasion, is_setup: false }, &self.worktree)
            .await
            .map(Checked::Ran)
    }
}

pub enum Checked {
    Ran(Ran),
    SetupFailed(Ran),
}

/// Removes the project's idle scratch worktrees, unless `task` stays open or another open task may need them.
/// A job calls this before it records its outcome, so that they are gone by the time that is seen.
pub async fn tidy(engine: &Engine, project: &ProjectRow, task: &TaskId, stays_open: bool) -> Result<()> {
    if stays_open || engine.store.read().await?.others_open(&project.id, Some(task)).await? {
        return Ok(());
    }
    for (index, path) in existing(engine, project) {
        if let Ok(_taken) = engine.scratch.of((project.id.clone(), index)).try_lock_owned() {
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
    for (index, path) in existing(engine, &project) {
        let _taken = engine.scratch.of((project.id.clone(), index)).lock_owned().await;
        if engine.store.read().await?.others_open(&project.id, None).await? {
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

fn existing(engine: &Engine, project: &ProjectRow) -> Vec<(usize, PathBuf)> {
    let entries = folder(engine, project).read_dir().into_iter().flatten().flatten();
    let numbered = |entry: fs::DirEntry| {
        let index = NAMES.iter().position(|name| entry.file_name().to_string_lossy().starts_with(name))?;
        Some((index, entry.path()))
    };
    entries.filter_map(numbered).collect()
}

fn folder(engine: &Engine, project: &ProjectRow) -> PathBuf {
    engine.home.data().join("scratch").join(&project.id.0)
}
