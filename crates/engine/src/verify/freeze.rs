//! Commits a finished task's work, and records that commit as a submission.

use std::path::Path;

use coppice_core::commit_message::Work;
use coppice_core::task::Cause;
use coppice_core::{InboxKind, LandMethod, Result, backlog, text};
use coppice_git::{Change, Repo, Worktree};
use sqlx::types::Json;

use super::message::Account;
use super::stat;
use crate::compose::gather;
use crate::compose::results;
use crate::engine::explain;
use crate::jobs::Job;
use crate::store::*;
use crate::support::{files, reserve};
use crate::workspace;
use crate::workspace::own_base;

pub(super) enum Problem {
    /// Its agent can fix it.
    Rejected(Cause),
    Broken(Cause),
    /// One of the project's commands cannot run.
    Blocked(Cause),
}

struct Committed {
    head: String,
    base: String,
    changes: Vec<Change>,
    /// What it would land with.
    message: Option<String>,
    notices: Vec<String>,
}

/// Returns the submission, if it changed anything.
pub(super) async fn freeze(job: &Job<'_>) -> Result<Result<Option<SubmissionRow>, Problem>> {
    let Job { engine, project, .. } = job;
    let mut task = job.task.clone();
    if task.result().is_some() {
        return engine.store.read().await?.submission(&task.id, task.submission).await.map(Ok);
    }
    // Nothing has made the worktree of a task in which no agent has run.
    if task.workspace.checkout == Checkout::Unmade {
        let make = async {
            let is_ungathered = task.composition.gathers && task.workspace.fork.is_none();
            let task =
                if is_ungathered { gather::merge(engine, project, &task).await? } else { task.clone() };
            Box::pin(workspace::make(engine, project, task)).await
        };
        task = match make.await {
            Ok(made) => TaskRow { life: task.life.clone(), ..made },
            Err(error) => return Ok(Err(Problem::Broken(error.into()))),
        };
    }
    crate::support::failpoint::reach(&engine.home, "before-submission");
    crate::sandbox::commits::bring_back(engine, &task).await?;
    let number =
        engine.store.read().await?.submissions(&task.id).await?.pop().map_or(1, |last| last.number + 1);
    let committed = match commit(job, &task, number).await? {
        Ok(committed) => committed,
        Err(error) => return blame(job, error).map(Err),
    };
    let Committed { head, base, changes, message, notices } = committed;
    let finish = task.life.finishes;
    let hash = results::keep(engine, &task).await?;
    crate::support::failpoint::reach(&engine.home, "after-submission");
    let result = TaskResult { finish, run: task.run.number, commit: head.clone(), hash };
    let submission = (!changes.is_empty()).then(|| SubmissionRow {
        task: task.id.clone(),
        number,
        finish,
        head,
        base,
        message,
        summary: task.summary.clone(),
        stat: Json(stat(&changes)),
        checked: Json(None),
        evidence: None,
        opinion: None,
        created_at: now(),
    });
    let mut tx = engine.store.write().await?;
    if let Some(submission) = &submission {
        submission.put(&mut tx).await?;
    }
    let mut task = tx.task(&task.id).await?;
    task.submission = submission.as_ref().map(|_| number);
    task.composition.result = Some(result);
    tx.save(&mut task).await?;
    if !notices.is_empty() {
        tx.raise(&task, InboxKind::Notice, &notices.join("\n\n")).await?;
    }
    tx.commit().await?;
    Ok(Ok(submission))
}

async fn commit(job: &Job<'_>, task: &TaskRow, number: u32) -> Result<coppice_git::Result<Committed>> {
    let repo = job.project.repo();
    let row = task.clone();
    let local = job.local_folders();
    let said = Account::by(job.engine, task).await?;
    let control = job.control.clone();
    job.with_hooks(&task.tree(), move |worktree| {
        workspace::locks::clear_stale(worktree, &row.workspace.branch, || control.is_stopped())?;
        let committed = match row.composition.is_read_only() {
            true => snapshot(&repo, worktree, &row)?,
            false => commit_work(&repo, worktree, &row, &said, &local)?,
        };
        if !committed.changes.is_empty() {
            repo.pin(&format!("refs/coppice/{}/submission-{number}", row.id), &committed.head)?;
        }
        Ok(committed)
    })
    .await
}

/// What a look-up leaves lying about is not worth a hook's time, or its refusal.
fn snapshot(repo: &Repo, worktree: &Worktree, task: &TaskRow) -> coppice_git::Result<Committed> {
    let head = if worktree.uncommitted()?.is_empty() { worktree.head()? } else { worktree.snapshot()? };
    let base = task.workspace.base.clone().map_or_else(|| own_base(repo, task, &head), Ok)?;
    Ok(Committed { changes: repo.changes(&base, &head)?, head, base, message: None, notices: Vec::new() })
}

fn commit_work(
    repo: &Repo,
    worktree: &Worktree,
    task: &TaskRow,
    said: &Account,
    local: &[std::path::PathBuf],
) -> coppice_git::Result<Committed> {
    worktree.return_to(&task.workspace.branch)?;
    let mut has_leftovers = worktree.stage_all()?;
    let start = worktree.head()?;
    let mut base = own_base(repo, task, &start)?;
    if let Some(merging) = worktree.merging()? {
        // What is being merged is its target, or someone else's commits on its own branch.
        let theirs = own_base(repo, task, &merging)?;
        base = if repo.contains(&base, &theirs)? { base } else { theirs };
    }
    if task.goes_by_pull_request() && (has_leftovers || start != base) && mark_plan(worktree, task)? {
        has_leftovers = worktree.stage_all()?;
    }
    let commits = if start == base { Vec::new() } else { worktree.messages_since(&base)? };
    let messages = Work { commits: &commits, has_uncommitted: has_leftovers, ..said.work() }.messages();

    let mut notices = Vec::new();
    let hooks = worktree.hooks()?;
    if has_leftovers {
        hooks.before_commit()?;
    }
    // With `squash`, no commit of the branch lands, and the human can give the one that does a message.
    let is_squashed = matches!(task.settings.land, None | Some(LandMethod::Squash));
    let (message, accepted) = match hooks.accept(&messages) {
        Err(refusal @ coppice_git::Error::Message { .. }) if is_squashed || !has_leftovers => {
            let advice = format!("Give it one that passes: `coppice approve {} --message TEXT`.", task.name);
            notices
                .extend(is_squashed.then(|| format!("{}\n{advice}", text::ends(&refusal.to_string(), 2000))));
            (messages[0].as_str(), messages[0].clone())
        }
        accepted => accepted?,
    };
    if has_leftovers {
        worktree.commit_without_hooks(&accepted)?;
        hooks.after_commit()?;
    }

    let mut head = if has_leftovers { worktree.head()? } else { start };
    let mut changes = repo.changes(&base, &head)?;
    if let Some(left_out) = worktree.keep_only_work(&base, &changes, local)? {
        head = worktree.head()?;
        changes = repo.changes(&base, &head)?;
        if !left_out.is_empty() {
            notices.push(format!(
                "These are not in its submission, because they came from your checkout or from setup, or lead there: {}. They are still in its worktree.",
                text::one_line(&left_out.join(", "), 600)
            ));
        }
    }
    worktree.check_links(&changes)?;
    let submodules = worktree.edited_submodules()?;
    if !submodules.is_empty() {
        notices.push(format!(
            "Its changes inside {} will not land, because a commit cannot hold a submodule's files. They are still in its worktree.",
            submodules.join(", ")
        ));
    }
    let keeps_own_commits = matches!(task.settings.land, Some(LandMethod::Rebase | LandMethod::PullRequest));
    Ok(Committed { head, base, changes, message: (!keeps_own_commits).then(|| message.into()), notices })
}

/// Coppice makes no commit as a pull request lands, so the mark has to be in it. True if it made one.
fn mark_plan(worktree: &Worktree, task: &TaskRow) -> coppice_git::Result<bool> {
    let Some(place) = task.plan_to_mark() else { return Ok(false) };
    let file = worktree.path.join(place.file);
    let is_plain =
        files::is_plain_folder(&worktree.path, Path::new(place.file).parent().unwrap_or(Path::new("")))
            && file.symlink_metadata().is_ok_and(|found| found.is_file());
    let before = if is_plain { std::fs::read(&file)? } else { return Ok(false) };
    let Some(marked) = backlog::mark_done(place, &before).filter(|marked| *marked != before) else {
        return Ok(false);
    };
    // A sandbox may put a link there at any moment, and a rename does not follow one.
    files::replace(&file, &marked)?;
    Ok(true)
}

/// An error that is nobody's fault is returned, and the reconciler comes back to the task.
fn blame(job: &Job, error: coppice_git::Error) -> Result<Problem> {
    use coppice_git::Error::*;
    let is_full =
        [&job.task.workspace.path, &job.project.common].iter().any(|path| reserve::is_full(path.as_ref()));
    Ok(match error {
        Missing(_) | NoGit(_) | Stopped | TimedOut { .. } | Locked { .. } => {
            Problem::Broken(explain(error).into())
        }
        Embedded(_) | Unpushed(_) | Undecided(_) | OnAnotherBranch { .. } => {
            Problem::Rejected(explain(error).into())
        }
        _ if is_full => return Err(coppice_core::Error::storage("commit a task's work", error)),
        _ if !job.project.repo().common.exists() => {
            Problem::Broken(explain(Missing(job.project.repo().root)).into())
        }
        // Hooks run apart from it, so this is its signature, or the repository.
        Failed { ref verb, .. } if verb == "commit" => Problem::Broken(explain(error).into()),
        Hook { ref output, .. } if output.contains("/dev/tty") => Problem::Broken(Cause::told(format!(
            "{error}\nIt wants a terminal, and Coppice commits without one. Have it go on without, then run `coppice finish {}`.",
            job.task.name
        ))),
        Message { .. } => Problem::Rejected(Cause::told(format!(
            "{}\n\nCommit your work yourself, or start your summary with a subject line that passes.",
            text::ends(&error.to_string(), 6000)
        ))),
        _ => Problem::Rejected(Cause::told(format!(
            "The work could not be committed. {}",
            text::ends(&error.to_string(), 6000)
        ))),
    })
}
