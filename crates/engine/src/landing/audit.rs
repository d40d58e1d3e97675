//! Watches a project's targets for moves that Coppice did not make.
//!
//! An agent outside a sandbox is the user, and can get round the guard on its git. So
//! a task whose commits appear on its target without an approval is flagged. The same look tells
//! when a pull request has been merged and pulled, in case the forge cannot be asked.

use std::collections::HashMap;

use coppice_core::{InboxKind, ProjectId, Result, State, TaskId, text};

use super::pull_request;
use super::waking::{BranchWatch, is_over};
use crate::engine::Engine;
use crate::store::{Checkout, ProjectRow, TaskRow, Touched};
use crate::support::OrWarn;

/// What the inbox says that Coppice cannot do, when this job fails.
pub const WATCHING: &str = "watch its target";

const FURTHEST_BACK: usize = 2000;

/// Runs until no task has that target, or the repository is moved.
pub async fn watch_target(engine: &Engine, project: &ProjectId, target: &str) -> Result<()> {
    let mut commits = engine.store.commits();
    let project = engine.store.read().await?.project(project).await?;
    let mut branch = BranchWatch::new(engine, &project, target)?;
    branch.renew()?;
    clear_unwatched(engine, &project, target).await?;
    let mut last: Option<String> = None;
    let mut looked_at = 0;
    loop {
        branch.renew()?;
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
        loop {
            let touched = tokio::select! {
                () = branch.moved() => break,
                touched = commits.next() => touched,
            };
            if is_over(engine, &project, target, &touched).await? {
                return Ok(());
            }
        }
    }
}

/// Other jobs take back the item about their failure when they end, and this one does not end.
async fn clear_unwatched(engine: &Engine, project: &ProjectRow, target: &str) -> Result<()> {
    let mut db = engine.store.read().await?;
    let mut settled = Vec::new();
    for item in db.inbox(&project.id).await? {
        if item.kind == InboxKind::Stuck
            && item.text.contains(WATCHING)
            && db.task(&item.task).await?.workspace.target == target
        {
            settled.push(item);
        }
    }
    drop(db);
    if settled.is_empty() {
        return Ok(());
    }
    let mut tx = engine.store.write().await?;
    tx.close_items(settled).await?;
    tx.commit().await
}

/// A stretch of the target's history that Coppice did not land.
#[derive(Clone, PartialEq, Eq, Hash)]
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
    let mut suspects = Vec::new();
    for task in tasks {
        if let Some(proposal) = task.life.open_proposal() {
            let pushed = engine.store.read().await?.submission(&task.id, Some(proposal.submission)).await?;
            let head = pushed.unwrap_or_default().head;
            let repo = project.repo();
            let merged = tip.to_owned();
            if engine
                .git(move || repo.absorbs(&merged, &head))
                .await
                .or_warn("look for a pull request's work")
                == Some(true)
            {
                pull_request::record_merged(engine, project, &task, tip).await?;
            }
        } else if task.workspace.checkout == Checkout::Ready
            && task.flag.is_none()
            && task.phase().undone().is_none()
            && task.state() != State::Landing
        {
            let base = task.workspace.base.clone().unwrap_or_default();
            let since_base = stretches.iter().filter(|stretch| age(&stretch.to) < age(&base));
            let clipped = |Stretch { from, to }: &Stretch| Stretch {
                from: if age(from) > age(&base) { &base } else { from }.clone(),
                to: to.clone(),
            };
            suspects.push((since_base.map(clipped).collect(), task));
        }
    }
    for (task, found) in find_commits(engine, project, suspects).await? {
        flag(engine, &task, &found).await?;
    }
    // What conflicts with the target may have changed too.
    engine.store.announce(Touched { project: Some(project.id.clone()), ..Touched::default() });
    Ok(())
}

/// The commits of each task that are in its stretches. Most tasks are ruled out without starting git.
async fn find_commits(
    engine: &Engine,
    project: &ProjectRow,
    suspects: Vec<(Vec<Stretch>, TaskRow)>,
) -> Result<Vec<(TaskId, Vec<String>)>> {
    let repo = project.repo();
    let look = move || {
        let mut screen = repo.screen();
        let mut arrived = HashMap::new();
        let mut find = |stretches: Vec<Stretch>, task: &TaskRow| {
            let own = if stretches.is_empty() { Vec::new() } else { task.tree().own_commits()? };
            let mut found = Vec::new();
            for stretch in stretches.into_iter().filter(|_| !own.is_empty()) {
                if !arrived.contains_key(&stretch) {
                    arrived.insert(stretch.clone(), repo.commits_between(&stretch.from, &stretch.to)?);
                }
                if screen.may_have_arrived(&own, &arrived[&stretch], &stretch.to) {
                    found.extend(repo.found_between(&stretch.from, &stretch.to, &own)?);
                }
            }
            coppice_git::Result::Ok(found)
        };
        let found = suspects.into_iter().filter_map(|(stretches, task)| {
            Some((find(stretches, &task).or_warn("read a task's commits")?, task.id))
        });
        Ok(found.map(|(commits, task)| (task, commits)).collect())
    };
    engine.git(look).await
}

async fn flag(engine: &Engine, task: &TaskId, found: &[String]) -> Result<()> {
    let Some(newest) = found.first() else { return Ok(()) };
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(task).await?;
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
