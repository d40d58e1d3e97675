//! Makes a worktree fit to work in: its files, its ignored files, its submodules, its ports and
//! its setup command. Agents, checks and shells all get the same.

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use coppice_api::{PORTS_EACH, env};
use coppice_core::{Error, ErrorCode, Purpose, Result, names, text};
use coppice_git::{Repo, Worktree};

use crate::command;
use crate::engine::Engine;
use crate::store::{Checkout, ProjectRow, TaskRow};

/// Below the ports that Linux and macOS hand out by themselves.
const PORTS: std::ops::Range<u16> = 20_000..32_000;

/// What every process that works for the task is given.
pub fn environment(engine: &Engine, task: &TaskRow, search_path: Option<&str>) -> Vec<(String, String)> {
    let bin = engine.program.parent().unwrap_or(&engine.program).display();
    let search_path = search_path.map_or_else(|| std::env::var("PATH").unwrap_or_default(), str::to_owned);
    let mut variables = vec![
        ("PATH", format!("{bin}:{search_path}")),
        (env::HOME, engine.home.data().display().to_string()),
        (env::TASK, task.id.0.clone()),
    ];
    variables.extend(shared(engine, task).map(|folder| (env::SHARED, folder.display().to_string())));
    if let Some(port) = task.port {
        variables.extend(
            [("PORT", port), ("COPPICE_PORT", port), ("COPPICE_PORT_LAST", port + PORTS_EACH - 1)]
                .map(|(name, port)| (name, port.to_string())),
        );
    }
    variables.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// The folder that the steps of the task's pipeline share.
pub fn shared(engine: &Engine, task: &TaskRow) -> Option<PathBuf> {
    let folder = engine.home.shared(task.batch.as_ref().filter(|_| task.part.purpose == Purpose::Step)?);
    let _ = std::fs::create_dir_all(&folder);
    Some(folder)
}

/// Makes the task's own worktree. Safe to repeat until it has succeeded.
pub async fn make(engine: &Engine, project: &ProjectRow, mut task: TaskRow) -> Result<TaskRow> {
    // The base is recorded first. A branch found after that is this task's own, from an interrupted try.
    if task.base.is_none() {
        let (repo, target) = (project.repo(), task.target.clone());
        let (tip, branches) = engine.git(move || Ok((repo.tip(&target)?, repo.branches()?))).await?;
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
        task.branch = names::unique(&task.branch, |name| names::clashes(name, &branches));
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
    let (repo, task) = (project.repo(), now.clone());
    let made = async {
        let add = move || {
            let worktree = task.tree();
            repo.add_worktree(&worktree, Some(&task.branch), task.base.as_deref().unwrap_or_default())?;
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
    engine.store.update(&now.id, |task| task.checkout = Checkout::Ready).await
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
