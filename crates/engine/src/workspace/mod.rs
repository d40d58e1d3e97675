//! Makes a worktree fit to work in: its files, its ignored files, its submodules, its ports and
//! its setup command.

mod cargo;
mod cloning;
pub mod emptying;
mod include;
pub mod installs;
pub mod locks;
pub mod prewarm;
mod scratch;
pub mod serving;
pub mod trash;

use std::path::{Path, PathBuf};

use coppice_api::ProjectSettings;
use coppice_core::task::Cause;
use coppice_core::{Error, ErrorCode, Occasion, Result, names, text};
use coppice_git::{Repo, Worktree};
use include::For;
pub use scratch::{Scratch, green_key, projects_with_scratch, recipe, remove_unneeded, tidy};

use crate::engine::{Engine, explain};
use crate::environment::side_folder;
use crate::jobs::command::Ran;
use crate::jobs::{Job, ports};
use crate::project::refresh;
use crate::store::{Checkout, ProjectRow, TaskRow};
use crate::support::OrWarn;

/// Makes the task's own worktree. Safe to repeat until it has succeeded.
pub async fn make(engine: &Engine, project: &ProjectRow, mut task: TaskRow) -> Result<TaskRow> {
    let mut prewarmed = engine.prewarmed.of(task.id.clone()).lock_owned().await;
    let is_new = task.workspace.base.is_none();
    let mut target_tip = None;
    // The base is recorded first. A branch found after that is this task's own, from an interrupted try.
    if is_new {
        let repo = project.repo();
        let target = task.workspace.target.clone();
        let branch = task.workspace.branch.clone();
        let goes_by_pull_request = task.goes_by_pull_request();
        // There may be thousands, so they are listed only if this name has been taken since it was chosen.
        let look = move || {
            let mut found = repo.tips(&[&target, &branch])?;
            let tip = found.remove(&target);
            let tip = if goes_by_pull_request { repo.newest_tip(&target)? } else { tip };
            // Some disks take a name in another letter case for the same.
            let is_taken = !found.is_empty() || repo.common.join("refs/heads").join(&branch).exists();
            Ok((tip, if is_taken { repo.branches()? } else { Vec::new() }))
        };
        let (tip, branches) = engine.git(look).await?;
        target_tip = tip.clone();
        let gone = || {
            Error::new(
                ErrorCode::NotFound,
                format!("The target branch {} no longer exists", task.workspace.target),
                "Create it again.",
            )
        };
        let from = match &task.composition.from {
            Some(from) => Some(engine.store.task(from).await?),
            None => None,
        };
        let chosen = match from {
            // Its commit may have been squashed, and would bring the same changes again.
            Some(from) if from.phase().landed().is_some() => None,
            from => from
                .and_then(|from| from.composition.0.result)
                .map(|result| result.commit)
                .or(task.composition.start.clone()),
        };
        task.workspace.base = Some(
            task.workspace
                .fork
                .0
                .as_ref()
                .map(|fork| fork.head.clone())
                .or(chosen)
                .or(tip)
                .ok_or_else(gone)?,
        );
        let branches = names::Branches::of(&branches);
        task.workspace.branch = names::unique(&task.workspace.branch, |name| branches.clash_with(name));
    }
    let tip = if is_new { target_tip } else { refresh::tip_of(engine, project, &task).await? };
    if let Some(tip) = tip {
        let settings = refresh::settings_at(engine, project, &task, &tip).await;
        refresh::prompt(engine, project, &task, &settings, &tip).await?;
        task.settings.0 = settings;
    }
    let mut tx = engine.store.write().await?;
    let mut now = tx.task(&task.id).await?;
    // The human may have given it another check meanwhile.
    let check =
        if now.place.has_projects_check { task.settings.check.clone() } else { now.settings.check.clone() };
    now.settings.0 = ProjectSettings { check, ..task.settings.0 };
    now.composition.retry = None;
    if let Some(from) = &task.composition.from {
        let mut from = tx.task(from).await?;
        from.composition.is_taken = true;
        tx.save(&mut from).await?;
    }
    now.workspace.base = task.workspace.base;
    now.workspace.branch = task.workspace.branch;
    ports::assign(&mut tx, &mut now).await?;
    tx.commit().await?;

    crate::support::failpoint::reach(&engine.home, "before-worktree");
    let job = Job::begin(engine, &now).await?;
    if let Err(error) =
        job.until(|task| task.state().ends_agent(), Box::pin(fill(&job, prewarmed.take()))).await
    {
        discard(engine, project, now.tree().path).await;
        // Its next try starts from the target as it is then.
        if is_new {
            start_afresh(engine, &now).await.or_warn("remove an unused branch");
        }
        return Err(error);
    }
    crate::support::failpoint::reach(&engine.home, "after-worktree");
    let made = engine
        .store
        .update(&now.id, |task| {
            task.workspace.checkout = Checkout::Ready;
            task.workspace.is_prewarmed = false;
        })
        .await?;
    engine.prewarmed.forget(&made.id);
    Ok(made)
}

/// Deletes the task's worktree and branch, and has them made anew when it next starts.
pub async fn start_afresh(engine: &Engine, task: &TaskRow) -> Result<()> {
    let repo = engine.store.read().await?.project(&task.project).await?.repo();
    let own = task.clone();
    let kept = format!("refs/coppice/{}/interview-{}", task.id, task.run.number);
    crate::jobs::shell::close(engine, task).await;
    remove_side_folder(engine, task.tree().path).await;
    let throw_away = move || {
        repo.throw_away(
            &own.tree(),
            &own.workspace.branch,
            own.workspace.base.as_deref().unwrap_or_default(),
            &kept,
        )
    };
    engine.git_for(task, throw_away).await?;
    let reset = |task: &mut TaskRow| {
        task.workspace.checkout = Checkout::Unmade;
        task.workspace.base = None;
        task.workspace.holds_port = false;
    };
    engine.store.update(&task.id, reset).await.map(drop)
}

/// `checked_out` is the commit whose files are there already, if any are.
async fn fill(job: &Job<'_>, checked_out: Option<String>) -> Result<()> {
    let repo = job.project.repo();
    let task = job.task.clone();
    let check_out = move || {
        let worktree = task.tree();
        let base = task.workspace.base.as_deref().unwrap_or_default();
        match checked_out.filter(|_| worktree.path.join(".git").exists()) {
            Some(earlier) => worktree.take_up(&earlier, &task.workspace.branch, base)?,
            None => repo.add_worktree(&worktree, Some(&task.workspace.branch), base)?,
        }
        task.workspace.fork.0.as_ref().map_or(Ok(()), |fork| worktree.lay_out(&fork.files))
    };
    job.git(check_out).await?;
    let worktree = job.task.tree();
    let is_fork = job.task.workspace.fork.is_some();
    let provisioned = provision(job, &worktree, Occasion::Worktree).await?;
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
    let (command, log) = (ran.result.command.clone(), text::tail(&ran.log, 1500).to_owned());
    if ran.cannot_run() {
        let cause = Cause::CannotRun { setting: "setup".into(), command, log };
        return Error::new(
            ErrorCode::InvalidConfig,
            cause.to_string(),
            "Correct it with `coppice config project.setup COMMAND`.",
        );
    }
    Error::invalid(format!("The setup command `{command}` failed:\n{log}"), "Fix the cause, then try again.")
}

/// Gives a worktree what it needs beyond its tracked files.
async fn provision(job: &Job<'_>, worktree: &Worktree, occasion: Occasion) -> Result<Provisioned> {
    let purpose = if occasion == Occasion::Worktree { For::Agent } else { For::Check };
    let source = job.project.repo_at(job.task.place.checkout.as_deref());
    let repo = source.clone();
    let own = worktree.clone();
    let user = job.environment.clone();
    let copy = move || {
        repo.init_submodules(&own)?;
        let copied = include::copy(&repo, &own, &user, purpose)?;
        let hooks = own.hooks()?;
        Ok((copied, hooks.has("post-checkout"), hooks.place_in_worktree().map(Path::to_owned)))
    };
    let (mut copied, has_hook, hooks_folder) = job.git(copy).await?;
    // An interview only reads, and each pod runs the setup command for itself.
    if job.task.is_interview() || job.task.composition.runs_in_pods() {
        return Ok(Provisioned::Ready(copied));
    }
    let after_checkout = || job.with_hooks(worktree, |worktree| worktree.hooks()?.after_checkout());
    let mut hooked = if has_hook { after_checkout().await? } else { Ok(()) };
    if let Some(setup) = &job.task.settings.setup {
        if let Some(failure) = Box::pin(installs::set_up(job, worktree, setup, occasion, &copied)).await? {
            return Ok(Provisioned::SetupFailed(failure));
        }
        // It may have needed a tool that setup installs.
        if matches!(hooked, Err(coppice_git::Error::Hook { .. })) {
            hooked = after_checkout().await?;
        }
    }
    hooked.map_err(explain)?;
    if let Some(folder) = hooks_folder {
        let own = worktree.clone();
        let user = job.environment.clone();
        copied.extend(job.git(move || include::copy_hooks(&source, &own, &user, &folder)).await?);
    }
    let is_bare = copied.is_empty() && !has_hook && job.task.settings.setup.is_none();
    Ok(if is_bare { Provisioned::Bare } else { Provisioned::Ready(copied) })
}

/// Deletes a worktree in which nobody has worked.
async fn discard(engine: &Engine, project: &ProjectRow, worktree: PathBuf) {
    remove_side_folder(engine, worktree.clone()).await;
    let repo = project.repo();
    engine.git(move || repo.discard_worktree(&worktree)).await.or_warn("remove a worktree");
}

/// All that is in it can be made again.
pub async fn remove_side_folder(engine: &Engine, worktree: PathBuf) {
    let side = side_folder(&engine.home, &worktree);
    engine
        .git(move || Ok(coppice_git::files::remove(&side)?))
        .await
        .or_warn("remove a worktree's build folder");
}

/// Where `head` left the target, so that a diff shows the task's own changes however the target has moved.
pub fn own_base(repo: &Repo, task: &TaskRow, head: &str) -> coppice_git::Result<String> {
    let shared = task.target_tip(repo)?.map(|tip| repo.merge_base(&tip, head)).transpose()?.flatten();
    Ok(shared.or(task.workspace.base.clone()).unwrap_or_else(|| head.into()))
}
