//! Watches a project's targets for moves that Coppice did not make.
//!
//! An agent outside a sandbox is the user, and can run git itself. That cannot be prevented, so
//! a task whose commits appear on its target without an approval is flagged. The same look tells
//! when a pull request has been merged and pulled.

use coppice_core::{InboxKind, ProjectId, Result, State, text};

use crate::engine::Engine;
use crate::store::{Checkout, ProjectRow, TaskRow, Touched};
use crate::watch::Watch;

/// Runs for as long as the engine does.
pub async fn watch_target(engine: &Engine, project: &ProjectId, target: &str) -> Result<()> {
    let project = engine.store.read().await?.project(project).await?;
    // A branch always moves by way of its own file, or the reftable's list.
    let files = [
        project.repo().common.join("refs/heads").join(target),
        project.repo().common.join("reftable/tables.list"),
    ];
    let folders: Vec<_> = files.iter().filter_map(|file| Some(file.parent()?.to_owned())).collect();
    let (mut watch, mut last) = (Watch::new(move |path| files.iter().any(|file| file == path))?, None);
    loop {
        watch.add(folders.clone());
        let (repo, name) = (project.repo(), target.to_owned());
        if let Ok(Some(tip)) = engine.git(move || repo.tip(&name)).await {
            if !is_own_doing(engine, last.as_deref(), &tip).await? {
                audit(engine, &project, target, &tip).await?;
                // What conflicts with the target may have changed too.
                engine.store.announce(Touched { project: Some(project.id.clone()), tasks: Vec::new() });
            }
            last = Some(tip);
        }
        watch.changed().await;
    }
}

/// Whether nothing but Coppice's own landings lies between `last` and `tip`.
async fn is_own_doing(engine: &Engine, last: Option<&str>, tip: &str) -> Result<bool> {
    let (mut db, mut at) = (engine.store.read().await?, Some(tip.to_owned()));
    while let Some(commit) = at.as_deref().filter(|commit| Some(*commit) != last) {
        at = db.landed_on(commit).await?;
    }
    Ok(at.is_some())
}

async fn audit(engine: &Engine, project: &ProjectRow, target: &str, tip: &str) -> Result<()> {
    let tasks = engine.store.read().await?.tasks(&project.id).await?;
    for task in tasks.into_iter().filter(|task| task.target == target && task.landed.is_none()) {
        if task.pull_request.is_some() {
            let head = engine
                .store
                .read()
                .await?
                .submission(&task.id, task.submission)
                .await?
                .unwrap_or_default()
                .head;
            let (repo, merged) = (project.repo(), tip.to_owned());
            if engine.git(move || repo.absorbs(&merged, &head)).await.unwrap_or(false) {
                engine
                    .store
                    .update(&task.id, |task| (task.landed, task.reason) = (Some(tip.into()), None))
                    .await?;
            }
        } else if task.checkout == Checkout::Ready && task.flag.is_none() && task.state != State::Landing {
            flag_if_unapproved(engine, project, task, tip).await?;
        }
    }
    Ok(())
}

async fn flag_if_unapproved(engine: &Engine, project: &ProjectRow, task: TaskRow, tip: &str) -> Result<()> {
    let (repo, row, tip) = (project.repo(), task.clone(), tip.to_owned());
    let found = engine
        .git(move || repo.found_on(&tip, row.base.as_deref().unwrap_or(&tip), &row.tree().own_commits()?))
        .await
        .unwrap_or_default();
    let Some(newest) = found.first() else { return Ok(()) };
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    if task.landed.is_none() && task.state != State::Landing {
        let flag = format!(
            "{} of this task reached {} without an approval (the newest is {newest:.10}). If you did not merge that yourself, its agent may have.",
            text::count(found.len(), "commit"),
            task.target
        );
        tx.raise(&task, InboxKind::Unapproved, &flag, Vec::new()).await?;
        task.flag = Some(flag);
        tx.save(&mut task).await?;
    }
    tx.commit().await
}
