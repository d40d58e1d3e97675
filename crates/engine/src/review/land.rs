//! Lands a project's approved submissions, one at a time: merge in a scratch worktree, check the
//! combined tree, confirm that the target has not moved, and only then advance it.

use coppice_core::{Error, ErrorCode, InboxKind, ProjectId, Result, Sender, State};
use coppice_git::{Advance, Merged, Method};

use super::{check, submit};
use crate::engine::Engine;
use crate::store::*;

enum Outcome {
    Landed(String),
    /// The target moved meanwhile, or the approval was withdrawn. The rows say what is next.
    Again,
    /// The agent must mend it, on top of this tip.
    SendBack {
        tip: String,
        why: String,
    },
    /// The human must do something first.
    Refused(String),
}

pub async fn land_next(engine: &Engine, project: &ProjectId) -> Result<()> {
    let mut db = engine.store.read().await?;
    let Some(approval) = db.landing_queue(project).await?.into_iter().next() else { return Ok(()) };
    let (project, task) = (db.project(project).await?, db.task(&approval.task).await?);
    let submission = db.submission(&task.id, Some(approval.submission)).await?.unwrap_or_default();
    drop(db);

    let outcome = match attempt(engine, &project, &task, &submission, approval.clone()).await {
        Err(error) if error.code != ErrorCode::Storage => Outcome::Refused(error.sentence()),
        outcome => outcome?,
    };
    let mut merge_note = String::new();
    match &outcome {
        Outcome::Again => return Ok(()),
        Outcome::SendBack { tip, .. } => merge_note = bring_target_in(engine, &task, tip).await,
        outcome => {
            engine.lanes.tidy(engine, &project, &task.id, !matches!(outcome, Outcome::Landed(_))).await?
        }
    }

    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    match outcome {
        Outcome::Landed(commit) => {
            task.landed = Some(commit);
            task.enter(State::Landed, None);
            tx.save(&mut task).await?;
        }
        _ if !is_first(&mut tx, &approval, &project.id).await? => {}
        Outcome::SendBack { why, .. } => {
            let text = format!(
                "{why}\n\n{merge_note} Then finish again as before; the result needs a new approval."
            );
            tx.send_back(&mut task, Sender::Coppice, &text).await?;
        }
        Outcome::Refused(why) => {
            let why = format!("It did not land, and nothing was changed. {why}");
            task.enter(State::Review, Some(why.clone()));
            tx.save(&mut task).await?;
            tx.raise(&task, InboxKind::Notice, &why, Vec::new()).await?;
        }
        Outcome::Again => {}
    }
    tx.commit().await
}

async fn is_first(db: &mut Db, approval: &ApprovalRow, project: &ProjectId) -> Result<bool> {
    Ok(db.landing_queue(project).await?.first().is_some_and(|first| first.id == approval.id))
}

async fn attempt(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
    submission: &SubmissionRow,
    approval: ApprovalRow,
) -> Result<Outcome> {
    let lane = engine.lanes.for_landing(engine, project).await;
    let (target, earlier) = (approval.target.clone(), approval.candidate.clone());
    let look = lane.git(engine, move |repo, _| {
        let Some(tip) = repo.tip(&target)? else { return Ok(None) };
        let landed = earlier.filter(|candidate| repo.contains(&tip, candidate).unwrap_or(false));
        Ok(Some((tip, landed)))
    });
    let target = &approval.target;
    let gone = || {
        Error::new(
            ErrorCode::NotFound,
            format!("The target branch {target} no longer exists"),
            "Create it again, then approve again.",
        )
    };
    let (tip, landed) = look.await?.ok_or_else(gone)?;
    // The engine ended between moving the target and recording that it had.
    if let Some(commit) = landed {
        return Ok(Outcome::Landed(commit));
    }

    lane.prepare(engine, &tip).await?;
    let (onto, head, message) =
        (tip.clone(), submission.head.clone(), submit::commit_message(task, submission.summary.as_deref()));
    let candidate =
        match lane.git(engine, move |_, lane| lane.merge_onto(&onto, &head, Method::Squash, &message)).await?
        {
            Merged::Commit(commit) => commit,
            Merged::Nothing => return Ok(Outcome::Landed(tip)),
            Merged::Altered => {
                return Ok(Outcome::Refused(
                    "A commit hook changed files, so the result is not what you reviewed.".into(),
                ));
            }
            Merged::Conflict(paths) => {
                return Ok(Outcome::SendBack {
                    tip,
                    why: format!(
                        "Your work was approved, but it conflicts with {target} in: {}.",
                        paths.join(", ")
                    ),
                });
            }
        };
    if let Some(command) = &task.check_command {
        let checked = tokio::select! {
            checked = check::run(engine, task, command, &lane.worktree) => checked?,
            _ = engine.store.until(&task.id, |task| task.state != State::Landing) => {
                return check::abandon(engine, task).await.map(|()| Outcome::Again);
            }
        };
        if !checked.result.passed {
            let why = format!(
                "Your work was approved, but merged with {target} it fails the check `{command}`:\n\n{}",
                checked.log_tail
            );
            return Ok(Outcome::SendBack { tip, why });
        }
    }

    // Past this commit the approval can no longer be withdrawn.
    let mut tx = engine.store.write().await?;
    if !is_first(&mut tx, &approval, &project.id).await? {
        return Ok(Outcome::Again);
    }
    ApprovalRow { onto: Some(tip.clone()), candidate: Some(candidate.clone()), ..approval.clone() }
        .put(&mut tx)
        .await?;
    tx.commit().await?;

    let (branch, new) = (target.clone(), candidate.clone());
    Ok(match lane.git(engine, move |repo, _| repo.advance(&branch, &tip, &new)).await? {
        Advance::Done => Outcome::Landed(candidate),
        Advance::Moved => Outcome::Again,
        Advance::Overlaps(paths) => Outcome::Refused(format!(
            "Your checkout of {target} has uncommitted changes to {}. Commit or move them, then approve again.",
            paths.join(", ")
        )),
    })
}

/// Starts the merge for the agent, which may be in a sandbox that lets it edit but not run git.
async fn bring_target_in(engine: &Engine, task: &TaskRow, tip: &str) -> String {
    let (worktree, tip, target) = (task.tree(), tip.to_owned(), &task.target);
    let begin = move || worktree.uncommitted()?.is_empty().then(|| worktree.begin_merge(&tip)).transpose();
    match engine.git(begin).await {
        Ok(Some(conflicts)) if conflicts.is_empty() => {
            format!("{target} has been merged into your worktree. Make the check pass there.")
        }
        Ok(Some(_)) => format!(
            "A merge of {target} has been started in your worktree. Resolve the conflict markers; Coppice will commit."
        ),
        _ => format!("Merge {target} into your branch and mend this."),
    }
}
