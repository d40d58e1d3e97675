//! Makes a worktree fit to work in: its files, its ignored files, its submodules, its ports and
//! its setup command.

mod cargo;
mod include;
mod scratch;

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use coppice_api::PORTS_EACH;
use coppice_core::{Error, ErrorCode, Result, names, text};
use coppice_git::Worktree;
use include::For;
pub use scratch::{Checked, Scratch, tidy};

use crate::command::{self, Ran};
use crate::engine::{Engine, explain};
use crate::environment::side_folder;
use crate::job::Job;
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
    let job = Job::begin(engine, &now).await?;
    if let Err(error) = job.until(|task| task.state.ends_agent(), Box::pin(fill(&job, spare.take()))).await {
        discard(engine, project, now.tree().path).await;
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

/// `checked_out` is the commit whose files are there already, if any are.
async fn fill(job: &Job<'_>, checked_out: Option<String>) -> Result<()> {
    let (repo, task) = (job.project.repo(), job.task.clone());
    let check_out = move || {
        let (worktree, base) = (task.tree(), task.base.as_deref().unwrap_or_default());
        match checked_out.filter(|_| worktree.path.join(".git").exists()) {
            Some(earlier) => worktree.take_up(&earlier, &task.branch, base)?,
            None => repo.add_worktree(&worktree, Some(&task.branch), base)?,
        }
        task.fork.0.as_ref().map_or(Ok(()), |fork| worktree.lay_out(&fork.files))
    };
    job.git(check_out).await?;
    let (worktree, is_fork) = (job.task.tree(), job.task.fork.is_some());
    let provisioned = provision(job, &worktree, For::Agent, command::OWN).await?;
    let has_more = !matches!(provisioned, Provisioned::Bare);
    let copied = provisioned.into_ready()?;
    job.git(move || {
        if has_more {
            worktree.record_provided(&copied)?;
        }
        if is_fork { worktree.unstage() } else { Ok(()) }
    })
    .await
}

enum Provisioned {
    /// It needed nothing.
    Bare,
    /// With the paths that were copied from the user's checkout.
    Ready(Vec<String>),
    SetupFailed(Ran),
}

impl Provisioned {
    fn into_ready(self) -> Result<Vec<String>> {
        match self {
            Self::Bare => Ok(Vec::new()),
            Self::Ready(copied) => Ok(copied),
            Self::SetupFailed(ran) => Err(setup_failure(&ran)),
        }
    }
}

pub fn setup_failure(ran: &Ran) -> Error {
    let message =
        format!("The setup command `{}` failed:\n{}", ran.result.command, text::tail(&ran.log_tail, 1500));
    Error::invalid(message, "Fix the cause, then try again.")
}

/// Gives a worktree what it needs beyond its tracked files.
async fn provision(job: &Job<'_>, worktree: &Worktree, purpose: For, line: &str) -> Result<Provisioned> {
    let source = job.project.repo_at(job.task.place.checkout.as_deref());
    let (repo, own, user) = (source.clone(), worktree.clone(), job.environment.clone());
    let copy = move || {
        repo.init_submodules(&own)?;
        let copied = include::copy(&repo, &own, &user, purpose)?;
        let hooks = own.hooks()?;
        Ok((copied, hooks.has("post-checkout"), hooks.place_in_worktree().map(Path::to_owned)))
    };
    let (mut copied, has_hook, hooks_folder) = job.git(copy).await?;
    let after_checkout = || job.with_hooks(worktree, |worktree| worktree.hooks()?.after_checkout());
    let mut hooked = if has_hook { after_checkout().await? } else { Ok(()) };
    if let Some(setup) = &job.task.settings.setup {
        let ran = command::run(job, setup, worktree, None, line).await?;
        if !ran.result.passed {
            return Ok(Provisioned::SetupFailed(ran));
        }
        // It may have needed a tool that setup installs.
        if matches!(hooked, Err(coppice_git::Error::Hook { .. })) {
            hooked = after_checkout().await?;
        }
    }
    hooked.map_err(explain)?;
    if let Some(folder) = hooks_folder {
        let (own, user) = (worktree.clone(), job.environment.clone());
        copied.extend(job.git(move || include::copy_hooks(&source, &own, &user, &folder)).await?);
    }
    let is_bare = copied.is_empty() && !has_hook && job.task.settings.setup.is_none();
    Ok(if is_bare { Provisioned::Bare } else { Provisioned::Ready(copied) })
}

/// Deletes a worktree in which nobody has worked.
async fn discard(engine: &Engine, project: &ProjectRow, worktree: PathBuf) {
    remove_side_folder(engine, worktree.clone()).await;
    let repo = project.repo();
    if let Err(error) = engine.git(move || repo.discard_worktree(&worktree)).await {
        crate::log::line(format_args!("A scratch worktree was left behind: {error}"));
    }
}

/// All that is in it can be made again.
pub async fn remove_side_folder(engine: &Engine, worktree: PathBuf) {
    let side = side_folder(&engine.home, &worktree);
    if let Err(error) = engine.git(move || Ok(coppice_git::files::remove(&side)?)).await {
        crate::log::line(format_args!("A worktree's build folder was left behind: {error}"));
    }
}
