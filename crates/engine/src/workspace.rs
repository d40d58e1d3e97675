//! Makes a worktree fit to work in: its files, its ignored files, its submodules, its ports and
//! its setup command.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use coppice_api::PORTS_EACH;
use coppice_core::{Error, ErrorCode, Result, names, text};
use coppice_git::{Repo, Worktree};

use crate::command;
use crate::engine::Engine;
use crate::store::{Checkout, ProjectRow, TaskRow};

/// Below the ports that Linux and macOS hand out by themselves.
const PORTS: std::ops::Range<u16> = 20_000..32_000;

/// Makes the task's own worktree. Safe to repeat until it has succeeded.
pub async fn make(engine: &Engine, project: &ProjectRow, mut task: TaskRow) -> Result<TaskRow> {
    let mut spare = engine.spares.of(task.id.clone()).lock_owned().await;
    // The base is recorded first. A branch found after that is this task's own, from an interrupted try.
    if task.base.is_none() {
        let (repo, target, branch) = (project.repo(), task.target.clone(), task.branch.clone());
        // There may be thousands, so they are listed only if this name has been taken since it was chosen.
        let look = move || {
            let mut found = repo.tips(&[&target, &branch])?;
            let tip = found.remove(&target);
            // Some disks take a name in another letter case for the same.
            let is_taken = !found.is_empty() || repo.common.join("refs/heads").join(&branch).exists();
            Ok((tip, if is_taken { repo.branches()? } else { Vec::new() }))
        };
        let (tip, branches) = engine.git(look).await?;
        let gone = || {
            Error::new(
                ErrorCode::NotFound,
                format!("The target branch {} no longer exists", task.target),
                "Create it again.",
            )
        };
        let from = match &task.part.from {
            Some(from) => Some(engine.store.task(from).await?),
            None => None,
        };
        let chosen = match from {
            // Its commit may have been squashed, and would bring the same changes again.
            Some(from) if from.landed.is_some() => None,
            from => from
                .and_then(|from| from.part.0.result)
                .map(|result| result.commit)
                .or(task.part.start.clone()),
        };
        task.base =
            Some(task.fork.0.as_ref().map(|fork| fork.head.clone()).or(chosen).or(tip).ok_or_else(gone)?);
        let branches = names::Branches::of(&branches);
        task.branch = names::unique(&task.branch, |name| branches.clash_with(name));
    }
    let mut tx = engine.store.write().await?;
    let mut now = tx.task(&task.id).await?;
    if let Some(from) = &task.part.from {
        let mut from = tx.task(from).await?;
        from.part.is_taken = true;
        tx.save(&mut from).await?;
    }
    (now.base, now.branch, now.port) = (task.base, task.branch, free_ports(&tx.ports().await?));
    tx.save(&mut now).await?;
    tx.commit().await?;

    crate::failpoint::reach(engine, "before-worktree");
    let (repo, task, checked_out) = (project.repo(), now.clone(), spare.take());
    let made = async {
        let add = move || {
            let (worktree, base) = (task.tree(), task.base.as_deref().unwrap_or_default());
            match checked_out.filter(|_| worktree.path.join(".git").exists()) {
                Some(earlier) => worktree.take_up(&earlier, &task.branch, base)?,
                None => repo.add_worktree(&worktree, Some(&task.branch), base)?,
            }
            task.fork.0.as_ref().map_or(Ok(()), |fork| worktree.lay_out(&fork.files))?;
            furnish(&repo, &worktree)
        };
        engine.git(add).await?;
        tokio::select! {
            ready = set_up(engine, &now, Path::new(&now.worktree), command::OWN) => ready,
            _ = engine.store.until(&now.id, |task| task.state.ends_agent()), if now.settings.setup.is_some() => {
                command::abandon(engine, &now, command::OWN).await;
                Err(Error::new(ErrorCode::WrongState, "It was stopped during its setup command", "Resume it."))
            }
        }
    };
    if let Err(error) = made.await {
        let (repo, path) = (project.repo(), now.tree().path);
        let _ = engine.git(move || repo.discard_worktree(&path)).await;
        return Err(error);
    }
    crate::failpoint::reach(engine, "after-worktree");
    let made = engine
        .store
        .update(&now.id, |task| (task.checkout, task.has_spare) = (Checkout::Ready, false))
        .await?;
    engine.spares.forget(&made.id);
    Ok(made)
}

fn free_ports(taken: &[u16]) -> Option<u16> {
    let is_free = |first: &u16| {
        (*first..first + PORTS_EACH).all(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok())
    };
    PORTS.step_by(PORTS_EACH.into()).filter(|first| taken.binary_search(first).is_err()).find(is_free)
}

pub fn furnish(repo: &Repo, worktree: &Worktree) -> coppice_git::Result<()> {
    let patterns =
        std::fs::read(repo.root.join(".worktreeinclude")).ok().and_then(|bytes| text::decode(&bytes));
    repo.copy_ignored(worktree, patterns.as_deref())?;
    repo.init_submodules(worktree)
}

pub async fn set_up(engine: &Engine, task: &TaskRow, folder: &Path, line: &str) -> Result<()> {
    let Some(setup) = &task.settings.setup else { return Ok(()) };
    let ran = command::run(engine, task, setup, folder, line).await?;
    match ran.result.passed {
        true => Ok(()),
        false => Err(Error::invalid(
            format!("The setup command `{setup}` failed:\n{}", text::tail(&ran.log_tail, 1500)),
            "Mend the cause, then try again.",
        )),
    }
}
