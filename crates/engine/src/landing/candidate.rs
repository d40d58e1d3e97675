//! Makes the commit that is to become the target's tip, with the user's hooks, in the scratch worktree.

use std::path::Path;

use coppice_core::{LandMethod, Result, plan};
use coppice_git::{Merged, Method, Worktree};

use crate::engine::explain;
use crate::jobs::Job;
use crate::store::{ApprovalRow, SubmissionRow};
use crate::verify::message::Account;
use crate::workspace::Scratch;

pub(super) enum Candidate {
    Commit(String),
    /// The target already has all of it.
    Nothing,
    Conflict(Vec<String>),
    /// A commit hook changed these files, so the commit is not what was merged.
    Altered(Vec<String>),
}

pub(super) async fn make(
    job: &Job<'_>,
    scratch: &Scratch<'_>,
    tip: &str,
    submission: &SubmissionRow,
    approval: &ApprovalRow,
) -> Result<Candidate> {
    let said = Account::by(job.engine, &job.task).await?;
    let (source, method, messages) = if approval.reverts {
        let landed = job.task.phase().landed().unwrap_or_default().to_owned();
        let onto = job.engine.store.read().await?.onto_for(&job.task.id, &landed).await?.unwrap_or_default();
        let subject = format!("Revert \"{}\"", job.task.title);
        let body = format!("This undoes {onto:.10}..{landed:.10}.");
        let messages = said.work().messages_saying(&subject, &body, submission.message.as_deref());
        let tip = tip.to_owned();
        match scratch.git(move |repo, _| repo.undoing(&tip, &onto, &landed)).await? {
            Ok(commit) => (commit, Method::Squash, messages),
            Err(paths) => return Ok(Candidate::Conflict(paths)),
        }
    } else {
        let method = match job.task.settings.land {
            Some(LandMethod::Merge) => Method::Merge,
            // One message is for one commit.
            Some(LandMethod::Rebase) if approval.message.is_none() => Method::Rebase,
            _ => Method::Squash,
        };
        let messages = match &approval.message {
            Some(own) => vec![said.work().signed(own)],
            None => submission.message.iter().cloned().chain(said.work().messages()).collect(),
        };
        (submission.head.clone(), method, messages)
    };

    scratch.renew(tip).await?;
    let tip = tip.to_owned();
    let is_staged = match scratch.git(move |_, scratch| scratch.merge_onto(&tip, &source, method)).await? {
        Merged::Nothing => return Ok(Candidate::Nothing),
        Merged::Conflict(paths) => return Ok(Candidate::Conflict(paths)),
        merged => merged == Merged::Staged,
    };
    let plan = plan_to_mark(job, approval).map(str::to_owned);
    let commits = is_staged || plan.is_some();
    if commits && scratch.git(|_, scratch| Ok(scratch.hooks()?.may_run_on_commit())).await? {
        scratch.ready_for_hooks().await?;
    }
    let repo = job.project.repo();
    let commit = job.with_hooks(&scratch.worktree, move |scratch| {
        let mut accepted = messages.first().map(String::as_str);
        if is_staged {
            let merged = scratch.staged_tree()?;
            accepted = Some(scratch.commit(&messages)?);
            if scratch.head_tree()? != merged {
                return Ok(Candidate::Altered(scratch.committed_since(&merged)?));
            }
        }
        let head = scratch.head()?;
        // A commit of its own, so that the task's commit is exactly what was reviewed.
        let Some(plan) = plan.filter(|plan| repo.file(&head, plan).is_ok_and(|file| file.is_some())) else {
            return Ok(Candidate::Commit(head));
        };
        let messages = said.work().messages_saying(&format!("Mark {plan} as done"), "", accepted);
        let marked = commit_mark(scratch, &plan, &messages)?;
        let mut altered = scratch.committed_since(&head)?;
        altered.retain(|path| *path != plan);
        Ok(if altered.is_empty() { Candidate::Commit(marked) } else { Candidate::Altered(altered) })
    });
    commit.await?.map_err(explain)
}

fn commit_mark(scratch: &Worktree, plan: &str, messages: &[String]) -> coppice_git::Result<String> {
    mark_done(&scratch.path.join(plan))?;
    if scratch.stage(&[plan])? {
        scratch.commit(messages)?;
    }
    scratch.head()
}

pub(super) fn plan_to_mark<'a>(job: &'a Job, approval: &ApprovalRow) -> Option<&'a str> {
    job.task.plan.as_deref().filter(|_| job.task.settings.mark_done == Some(true) && !approval.reverts)
}

/// A plan that is absent, is a link, or is no longer text, is left alone.
pub(super) fn mark_done(file: &Path) -> std::io::Result<()> {
    if !file.symlink_metadata().is_ok_and(|found| found.is_file()) {
        return Ok(());
    }
    plan::mark_done(&std::fs::read(file)?).map_or(Ok(()), |marked| std::fs::write(file, marked))
}
