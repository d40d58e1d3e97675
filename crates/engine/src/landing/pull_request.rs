//! Lands a submission by pushing it and opening a pull request. The user's target is left alone, and no push is forced.

use coppice_core::pull_request::Description;
use coppice_core::task::{Cause, Event};
use coppice_core::{InboxKind, Result, State, text};

use super::car::Car;
use super::{marks, outcomes};
use crate::engine::Engine;
use crate::forge::{self, Opening, Tool};
use crate::jobs::{self, Job};
use crate::store::{ProjectRow, TaskRow};
use crate::support::OrWarn;
use crate::workspace;

const TEMPLATES: [(&str, &str); 4] = [
    (".github", "pull_request_template.md"),
    ("", "pull_request_template.md"),
    ("docs", "pull_request_template.md"),
    (".gitlab/merge_request_templates", "default.md"),
];

enum Pushed {
    At(String),
    /// The branch has this commit, which the submission lacks.
    Behind(String),
}

pub fn remote_of(task: &TaskRow) -> String {
    task.settings.remote.clone().unwrap_or_else(|| "origin".into())
}

/// Safe to repeat.
pub async fn propose(engine: &Engine, car: &Car) -> Result<()> {
    let job = Job::begin(engine, &car.task).await?;
    match job.until(|task| task.state() != State::Landing, Box::pin(push(&job, car))).await {
        Ok(Pushed::At(address)) => {
            workspace::tidy(engine, &job.project, std::slice::from_ref(car.id()), false).await?;
            let mut tx = engine.store.write().await?;
            let mut task = tx.task(car.id()).await?;
            task.leave_review();
            tx.advance(&mut task, Event::Proposed { address }).await?;
            tx.commit().await?;
            engine.proposed.notify_one();
            Ok(())
        }
        Ok(Pushed::Behind(theirs)) => take_in(&job, car, theirs).await,
        Err(_) if job.control.is_stopped() => Ok(()),
        Err(error) => {
            outcomes::refuse(engine, &job.project, std::slice::from_ref(car), &error.sentence()).await
        }
    }
}

async fn push(job: &Job<'_>, car: &Car) -> Result<Pushed> {
    let task = &job.task;
    let repo = job.project.repo();
    let remotes = job.git(move || repo.remotes()).await?;
    let places = forge::Places::of(&remotes, &task.settings);
    let tool = Tool::find(places.forge, &job.environment, &job.project.repo().root)?;
    let proposal = task.life.open_proposal();

    let repo = job.project.repo();
    let submission = car.submission.clone();
    let remote = remote_of(task);
    let workspace = task.workspace.clone();
    let is_open = proposal.is_some();
    let push = move || {
        let theirs = if is_open { repo.pushed_tip(&remote, &workspace.branch)? } else { None };
        match theirs {
            Some(theirs) if !repo.contains(&submission.head, &theirs)? => return Ok(Some(theirs)),
            // What the branch has there is published already.
            Some(theirs) if repo.contains(&theirs, &submission.base)? => {}
            _ => repo.check_pushed(&remote, &workspace.target, &submission.base)?,
        }
        repo.push(&remote, &submission.head, &workspace.branch).map(|()| None)
    };
    if let Some(theirs) = job.git(push).await? {
        return Ok(Pushed::Behind(theirs));
    } else if let Some(proposal) = proposal {
        return Ok(Pushed::At(proposal.address));
    }

    let own = car.own_message().map(|message| message.split_once('\n').unwrap_or((message, "")));
    let (title, summary) =
        own.unwrap_or((&task.title, car.submission.summary.as_deref().unwrap_or_default()));
    let opening = Opening {
        places: &places,
        branch: &task.workspace.branch,
        target: &task.workspace.target,
        title,
        description: &describe(job, car, summary).await?,
        is_draft: task.settings.draft == Some(true),
    };
    tokio::select! {
        address = tool.open(&opening) => address.map(Pushed::At),
        () = job.control.stopped() => Err(jobs::stopped()),
    }
}

async fn describe(job: &Job<'_>, car: &Car, summary: &str) -> Result<String> {
    let submission = &car.submission;
    let repo = job.project.repo();
    let base = submission.base.clone();
    let find_template = move || {
        for (folder, wanted) in TEMPLATES {
            if let Some(name) = repo
                .names_in(&base, folder)?
                .into_iter()
                .flatten()
                .find(|name| name.eq_ignore_ascii_case(wanted))
            {
                return repo.file(&base, format!("{folder}/{name}").trim_start_matches('/'));
            }
        }
        Ok(None)
    };
    let template =
        job.git(find_template).await?.and_then(|bytes| text::decode(&bytes).ok()).unwrap_or_default();
    let passed = submission
        .checked
        .0
        .iter()
        .filter(|check| check.passed)
        .map(|check| format!("It passed `{}`.", check.command));
    let proved =
        submission.evidence.iter().flat_map(|evidence| evidence.sentences()).map(|(sentence, _)| sentence);
    let description = Description {
        summary,
        decisions: &job.engine.store.read().await?.answers_to(car.id()).await?,
        evidence: &passed.chain(proved).collect::<Vec<_>>(),
        closes: job.task.issue(),
    };
    Ok(description.within(&template))
}

/// Merges what someone else has pushed into the task's worktree. The result is a new submission.
async fn take_in(job: &Job<'_>, car: &Car, theirs: String) -> Result<()> {
    let Job { engine, task, .. } = job;
    let name = format!("{}/{}", remote_of(task), task.workspace.branch);
    let repo = job.project.repo();
    let worktree = task.tree();
    let ends = (car.submission.head.clone(), theirs.clone());
    let merge = move || {
        let is_easy = worktree.uncommitted()?.is_empty() && repo.conflicts(&ends.0, &ends.1)?.is_empty();
        is_easy.then(|| worktree.begin_merge(&ends.1)).transpose()
    };
    let event = match job.git(merge).await.or_warn("merge what others have pushed").flatten() {
        Some(_) => Event::Resubmit(Cause::OthersPushed),
        None => Event::Unfit {
            cause: Cause::PullRequestNeedsWork {
                news: "commits by someone else, which conflict with these".into(),
            },
            advice: outcomes::bring_in(engine, task, &name, &theirs).await,
        },
    };
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(car.id()).await?;
    task.leave_review();
    if tx.advance(&mut task, event).await? && task.state() == State::Checking {
        tx.raise(&task, InboxKind::Notice, &Cause::OthersPushed.to_string()).await?;
    }
    tx.commit().await
}

pub async fn record_merged(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
    commit: &str,
) -> Result<()> {
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    let has_landed = tx.advance(&mut task, Event::Merged { commit: commit.into() }).await?;
    tx.commit().await?;
    if has_landed {
        marks::mark_in_place(engine, project, &task, commit).await.or_warn("mark a plan as done");
    }
    Ok(())
}
