//! What wakes the jobs that look after a target.

use std::path::PathBuf;
use std::sync::Arc;

use coppice_core::Result;
use tokio::sync::{Notify, watch};

use crate::engine::Engine;
use crate::store::{Commits, ProjectRow, Touched};
use crate::support::watch::Watch;

/// Notices when a branch moves.
pub struct BranchWatch {
    watch: Watch,
    folders: Vec<PathBuf>,
}

impl BranchWatch {
    pub fn new(engine: &Engine, project: &ProjectRow, branch: &str) -> Result<Self> {
        let common = project.repo().common;
        // A branch always moves by way of its own file, or the reftable's list.
        let files = [common.join("refs/heads").join(branch), common.join("reftable/tables.list")];
        // `git gc` removes the folder of a branch such as `release/1`, and the next commit makes a new one.
        let paths = files
            .iter()
            .flat_map(|file| file.ancestors())
            .filter(|path| path.starts_with(&common) && *path != common);
        let paths: Vec<_> = paths.map(PathBuf::from).collect();
        let folders = paths.iter().filter(|path| !files.contains(path)).cloned().collect();
        Ok(Self {
            watch: engine.watches.watch(move |path| paths.iter().any(|wanted| wanted == path))?,
            folders,
        })
    }

    /// Call this before each look at the branch.
    pub fn renew(&mut self) -> Result<()> {
        self.watch.add(self.folders.clone())
    }

    pub async fn moved(&mut self) {
        self.watch.changed().await;
    }
}

/// Whether a commit means that the target's jobs can end: no task has that target, or the repository has moved.
pub async fn is_over(engine: &Engine, project: &ProjectRow, target: &str, touched: &Touched) -> Result<bool> {
    // A move of the repository touches no task.
    if !touched.has_finished && !touched.tasks.is_empty() {
        return Ok(false);
    }
    let mut db = engine.store.read().await?;
    Ok(db.project(&project.id).await?.path != project.path || !db.is_target(&project.id, target).await?)
}

/// All that a landing job waits on.
pub struct Signals<'a> {
    engine: &'a Engine,
    project: ProjectRow,
    target: String,
    commits: Commits,
    pub branch: BranchWatch,
    is_idle: watch::Receiver<bool>,
    look_again: Arc<Notify>,
    /// Where the user's checkout is in the way.
    pub checkout: Option<Watch>,
    watched: Vec<PathBuf>,
    /// A signal may have been taken while a check ran, and not acted on.
    pub has_news: bool,
    pub is_over: bool,
}

impl<'a> Signals<'a> {
    pub fn new(engine: &'a Engine, project: &ProjectRow, target: &str) -> Result<Self> {
        Ok(Self {
            commits: engine.store.commits(),
            branch: BranchWatch::new(engine, project, target)?,
            is_idle: engine.is_idle.subscribe(),
            look_again: engine.trains.open(&project.id, target),
            checkout: None,
            watched: Vec::new(),
            has_news: false,
            is_over: false,
            project: project.clone(),
            target: target.into(),
            engine,
        })
    }

    /// Watches these folders in place of the last ones. Returns whether any is new.
    pub fn watch_checkout(&mut self, folders: Vec<PathBuf>) -> Result<bool> {
        if folders.is_empty() {
            self.checkout = None;
            return Ok(false);
        }
        if let Some(watch) = self.checkout.as_mut().filter(|_| folders == self.watched) {
            return watch.add(folders).map(|()| false);
        }
        let mut watch = self.engine.watches.watch(|_| true)?;
        watch.add(folders.clone())?;
        self.checkout = Some(watch);
        self.watched = folders;
        Ok(true)
    }

    /// Returns when anything has changed that could call for another step.
    pub async fn next(&mut self) -> Result<()> {
        let checkout = async {
            match &mut self.checkout {
                Some(watch) => watch.changed().await,
                None => std::future::pending().await,
            }
        };
        let moved = self.branch.moved();
        tokio::pin!(checkout, moved);
        loop {
            let touched = tokio::select! {
                () = &mut checkout => return Ok(()),
                () = &mut moved => return Ok(()),
                () = self.look_again.notified() => return Ok(()),
                _ = self.is_idle.changed() => return Ok(()),
                touched = self.commits.next() => touched,
            };
            if touched.project.as_ref().is_none_or(|project| *project == self.project.id) {
                self.is_over = is_over(self.engine, &self.project, &self.target, &touched).await?;
                if self.is_over || touched.has_review_news || touched.project.is_none() {
                    return Ok(());
                }
            }
        }
    }
}

impl Drop for Signals<'_> {
    fn drop(&mut self) {
        self.engine.trains.close(&self.project.id, &self.target);
    }
}
