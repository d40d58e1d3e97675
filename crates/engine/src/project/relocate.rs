//! Recognises a project whose repository has been moved, and takes its tasks along.

use std::path::Path;

use coppice_core::{ProjectId, Result, names};
use coppice_git::Repo;
use sha2::{Digest, Sha256};

use crate::engine::Engine;
use crate::store::{Checkout, ProjectRow, now};

/// The project at `repo`: one that is known, one that has moved there, or a new one that is not yet stored.
pub async fn project_at(engine: &Engine, repo: Repo, asked: &Path) -> Result<ProjectRow> {
    let path = repo.root.to_string_lossy().into_owned();
    let common = repo.common.to_string_lossy().into_owned();
    let known = engine.store.read().await?.projects().await?;
    // A repository is one project, from whichever of its worktrees. If it is stored as several, each keeps its tasks.
    let same = || known.iter().filter(|project| project.common == common || project.path == path);
    let asked = asked.canonicalize().unwrap_or_default();
    if let Some(project) = same().find(|project| asked.starts_with(&project.path)).or(same().next()) {
        return Ok(project.clone());
    }
    for lost in &known {
        if !Path::new(&lost.common).exists() && claim(engine, lost, &repo).await? {
            let project = ProjectRow { path, common, ..lost.clone() };
            let mut tx = engine.store.write().await?;
            project.put(&mut tx).await?;
            tx.touch_project(&project.id);
            return tx.commit().await.map(|()| project);
        }
    }
    let hash = format!("{:x}", Sha256::digest(&path));
    let mut project = ProjectRow { path, common, opened_at: now(), ..Default::default() };
    // A project that moved away has kept the id of its first path.
    let id = format!("{}-{}", names::slug(&project.name()), &hash[..8]);
    project.id = ProjectId(names::unique(&id, |id| known.iter().any(|other| other.id.0 == id)));
    Ok(project)
}

/// If `repo` has a worktree or a ref of one of the project's tasks, repairs the worktrees' links to it.
async fn claim(engine: &Engine, lost: &ProjectRow, repo: &Repo) -> Result<bool> {
    let tasks = engine.store.read().await?.tasks(&lost.id).await?;
    let repo = repo.clone();
    let repair = move || {
        let linked = repo.linked_worktrees();
        let pinned = repo.refs("refs/coppice")?;
        let is_there = |task: &crate::store::TaskRow| {
            let own = format!("refs/coppice/{}/", task.id);
            task.tree().path.canonicalize().is_ok_and(|path| linked.contains(&path))
                || pinned.iter().any(|name| name.starts_with(&own))
        };
        if !tasks.iter().any(is_there) {
            return Ok(false);
        }
        let ready = tasks
            .iter()
            .filter(|task| task.workspace.checkout == Checkout::Ready)
            .map(|task| task.tree().path);
        repo.repair_worktrees(&ready.filter(|path| path.exists()).collect::<Vec<_>>()).map(|()| true)
    };
    engine.git(repair).await
}
