//! Watches a project's targets for moves that Coppice did not make.
//!
//! An agent outside a sandbox is the user, and can get round the guard on its git. So
//! a task whose commits appear on its target without an approval is flagged. The same look tells
//! when a pull request has been merged and pulled.

use std::path::PathBuf;

use coppice_core::task::Event;
use coppice_core::{InboxKind, ProjectId, Result, State, text};

use crate::engine::Engine;
use crate::store::{Checkout, ProjectRow, TaskRow, Touched};
use crate::support::OrWarn;

const FURTHEST_BACK: usize = 2000;

/// Runs until no task has that target, or the repository is moved.
pub async fn watch_target(engine: &Engine, project: &ProjectId, target: &str) -> Result<()> {
    let mut commits = engine.store.commits();
    let project = engine.store.read().await?.project(project).await?;
    // A branch always moves by way of its own file, or the reftable's list.
    let files = [
        project.repo().common.join("refs/heads").join(target),
        project.repo().common.join("reftable/tables.list"),
    ];
    // `git gc` removes the folder of a branch such as `release/1`, and the next commit makes a new one.
    let common = project.repo().common;
    let paths = files
        .iter()
        .flat_map(|file| file.ancestors())
        .filter(|path| path.starts_with(&common) && *path != common);
    let paths: Vec<_> = paths.map(PathBuf::from).collect();
    let folders: Vec<_> = paths.iter().filter(|path| !files.contains(path)).cloned().collect();
    let mut watch = engine.watches.watch(move |path| paths.iter().any(|wanted| wanted == path))?;
    let mut last: Option<String> = None;
    let mut looked_at = 0;
    loop {
        watch.add(folders.clone())?;
        let repo = project.repo();
        let name = target.to_owned();
        let before = last.clone();
        let look = move || {
            let Some(tip) = repo.tip(&name)? else { return Ok(None) };
            let is_forward =
                before.is_some_and(|before| before == tip || repo.contains(&tip, &before).unwrap_or(false));
            Ok(Some((tip, is_forward)))
        };
        let began = crate::store::now();
        if let Some((tip, is_forward)) = engine.git(look).await.or_warn("look at a target").flatten() {
            let since = if is_forward { looked_at } else { 0 };
            super::undone::recheck(engine, &project, target, since).await.or_warn("look for undone landings");
            if last.as_ref() != Some(&tip) {
                audit(engine, &project, target, last.as_deref(), &tip)
                    .await
                    .or_warn("look for unapproved commits");
            }
            last = Some(tip);
            looked_at = began;
        }
        let changed = watch.changed();
        tokio::pin!(changed);
        loop {
            let touched = tokio::select! {
                () = &mut changed => break,
                touched = commits.next() => touched,
            };
            // A move of the repository touches no task.
            if (touched.has_finished || touched.tasks.is_empty())
                && !is_needed(engine, &project, target).await?
            {
                return Ok(());
            }
        }
    }
}

async fn is_needed(engine: &Engine, project: &ProjectRow, target: &str) -> Result<bool> {
    let mut db = engine.store.read().await?;
    Ok(db.project(&project.id).await?.path == project.path && db.is_target(&project.id, target).await?)
}

/// A stretch of the target's history that Coppice did not land.
#[derive(Clone)]
struct Stretch {
    from: String,
    to: String,
}

/// The stretches after `last`, the newest first.
async fn foreign(engine: &Engine, line: &[String], last: Option<&str>) -> Result<Vec<Stretch>> {
    let mut db = engine.store.read().await?;
    let mut stretches = Vec::<Stretch>::new();
    let mut skip_to = None;
    for pair in line.windows(2).take_while(|pair| Some(pair[0].as_str()) != last) {
        let commit = &pair[0];
        let parent = &pair[1];
        if skip_to.as_ref().is_none_or(|onto| onto == commit) {
            skip_to = db.landed_on(commit).await?;
        }
        match stretches.last_mut() {
            _ if skip_to.is_some() => {}
            Some(newer) if newer.from == *commit => newer.from = parent.clone(),
            _ => stretches.push(Stretch { from: parent.clone(), to: commit.clone() }),
        }
    }
    Ok(stretches)
}

async fn audit(
    engine: &Engine,
    project: &ProjectRow,
    target: &str,
    last: Option<&str>,
    tip: &str,
) -> Result<()> {
    let repo = project.repo();
    let from = tip.to_owned();
    let line = engine.git(move || repo.first_parents(&from, FURTHEST_BACK)).await?;
    let stretches = foreign(engine, &line, last).await?;
    if stretches.is_empty() {
        return Ok(());
    }
    let age = |commit: &String| line.iter().position(|other| other == commit).unwrap_or(usize::MAX);
    let tasks = engine.store.read().await?.yet_to_land(&project.id, target).await?;
    for task in tasks {
        if task.phase().pull_request().is_some() {
            let head = engine
                .store
                .read()
                .await?
                .submission(&task.id, task.submission)
                .await?
                .unwrap_or_default()
                .head;
            let repo = project.repo();
            let merged = tip.to_owned();
            if engine
                .git(move || repo.absorbs(&merged, &head))
                .await
                .or_warn("look for a pull request's work")
                == Some(true)
            {
                let mut tx = engine.store.write().await?;
                let mut task = tx.task(&task.id).await?;
                tx.advance(&mut task, Event::Merged { commit: tip.into() }).await?;
                tx.commit().await?;
            }
        } else if task.workspace.checkout == Checkout::Ready
            && task.flag.is_none()
            && task.state() != State::Landing
        {
            let base = task.workspace.base.clone().unwrap_or_default();
            let since_base = stretches.iter().filter(|stretch| age(&stretch.to) < age(&base));
            let clipped = |Stretch { from, to }: &Stretch| Stretch {
                from: if age(from) > age(&base) { &base } else { from }.clone(),
                to: to.clone(),
            };
            flag_if_unapproved(engine, project, task, since_base.map(clipped).collect()).await?;
        }
    }
    // What conflicts with the target may have changed too.
    engine.store.announce(Touched { project: Some(project.id.clone()), ..Touched::default() });
    Ok(())
}

async fn flag_if_unapproved(
    engine: &Engine,
    project: &ProjectRow,
    task: TaskRow,
    stretches: Vec<Stretch>,
) -> Result<()> {
    let repo = project.repo();
    let worktree = task.tree();
    let look = move || {
        let own = if stretches.is_empty() { Vec::new() } else { worktree.own_commits()? };
        stretches
            .iter()
            .map(|Stretch { from, to }| repo.found_between(from, to, &own))
            .collect::<Result<Vec<_>, _>>()
    };
    let found = engine.git(look).await.or_warn("read a task's commits").unwrap_or_default().concat();
    let Some(newest) = found.first() else { return Ok(()) };
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    if task.phase().landed().is_none() && task.state() != State::Landing {
        let flag = format!(
            "{} of this task reached {} without an approval (the newest is {newest:.10}). If you did not merge that yourself, its agent may have.",
            text::count(found.len(), "commit"),
            task.workspace.target
        );
        tx.raise(&task, InboxKind::Unapproved, &flag).await?;
        task.flag = Some(flag);
        tx.save(&mut task).await?;
    }
    tx.commit().await
}
