//! Lands a project's approved submissions, one at a time: merge in a scratch worktree, check the
//! combined tree, confirm that the target has not moved, and only then advance it.

use std::path::Path;

use coppice_core::{Error, ErrorCode, InboxKind, LandMethod, ProjectId, Result, Sender, State, plan};
use coppice_git::{Advance, Merged, Method, Repo};

use super::{pull_request, submit};
use crate::command;
use crate::engine::Engine;
use crate::lanes::{self, Lane};
use crate::store::*;

enum Outcome {
    Landed(String),
    Proposed(String),
    /// The target moved meanwhile, or the approval was withdrawn. The rows say what is next.
    Again,
    /// It does not fit on this tip. `why` follows "it".
    Unfit {
        tip: String,
        why: String,
    },
    /// The target has lost commits that the submission builds on, so more would land than was reviewed.
    Rewritten,
    /// The human must do something first.
    Refused(String),
}

struct Landing<'a> {
    engine: &'a Engine,
    project: ProjectRow,
    task: TaskRow,
    submission: SubmissionRow,
    approval: ApprovalRow,
}

pub async fn land_next(engine: &Engine, project: &ProjectId) -> Result<()> {
    let mut db = engine.store.read().await?;
    let Some(approval) = db.landing_queue(project).await?.into_iter().next() else { return Ok(()) };
    let (project, task) = (db.project(project).await?, db.task(&approval.task).await?);
    let submission = db.submission(&task.id, Some(approval.submission)).await?.unwrap_or_default();
    drop(db);
    let landing = Landing { engine, project, task, submission, approval };
    let outcome = match landing.attempt().await {
        Err(error) if error.code != ErrorCode::Storage => Outcome::Refused(error.sentence()),
        Ok(Outcome::Unfit { why, .. }) if landing.approval.reverts => Outcome::Refused(format!("It {why}")),
        outcome => outcome?,
    };
    landing.record(outcome).await
}

impl Landing<'_> {
    async fn attempt(&self) -> Result<Outcome> {
        let Self { engine, project, task, approval, .. } = self;
        if task.settings.land == Some(LandMethod::PullRequest) && !approval.reverts {
            if !self.commit_to(None, Some(&self.submission.head)).await? {
                return Ok(Outcome::Again);
            }
            return pull_request::open(engine, project, task, &self.submission).await.map(Outcome::Proposed);
        }
        let lane = lanes::for_landing(engine, project, task).await;
        let (target, earlier, base) =
            (approval.target.clone(), approval.candidate.clone(), self.submission.base.clone());
        let look = lane.git(engine, move |repo, _| {
            let Some(tip) = repo.tip(&target)? else { return Ok(None) };
            let landed = earlier.filter(|candidate| repo.contains(&tip, candidate).unwrap_or(false));
            Ok(Some((repo.contains(&tip, &base)?, tip, landed)))
        });
        let target = &approval.target;
        let gone = || {
            Error::new(
                ErrorCode::NotFound,
                format!("The target branch {target} no longer exists"),
                "Create it again, then approve again.",
            )
        };
        let (has_base, tip, landed) = look.await?.ok_or_else(gone)?;
        // The engine ended between moving the target and recording that it had.
        if let Some(commit) = landed {
            return Ok(Outcome::Landed(commit));
        }

        if !has_base && !approval.reverts {
            return Ok(Outcome::Rewritten);
        }

        let candidate = match self.merge(&lane, &tip).await? {
            Merged::Commit(commit) => commit,
            Merged::Nothing => return Ok(Outcome::Landed(tip)),
            Merged::Altered => {
                return Ok(Outcome::Refused(
                    "A commit hook changed files, so the result is not what you reviewed.".into(),
                ));
            }
            Merged::Conflict(paths) => {
                return Ok(Outcome::Unfit {
                    tip,
                    why: format!("conflicts with {target} in: {}.", paths.join(", ")),
                });
            }
        };
        let checked = tokio::select! {
            checked = lane.check(engine, task) => checked?,
            _ = engine.store.until(&task.id, |task| task.state != State::Landing) => {
                command::abandon(engine, task, command::OWN).await;
                return Ok(Outcome::Again);
            }
        };
        if let Some(failed) = checked.filter(|ran| !ran.result.passed) {
            let why = format!(
                "fails the check `{}` once merged with {target}:\n\n{}",
                failed.result.command, failed.log_tail
            );
            return Ok(Outcome::Unfit { tip, why });
        }
        if !self.commit_to(Some(&tip), Some(&candidate)).await? {
            return Ok(Outcome::Again);
        }
        crate::failpoint::reach(engine, "before-landing");
        let (branch, new) = (target.clone(), candidate.clone());
        Ok(match lane.git(engine, move |repo, _| repo.advance(&branch, &tip, &new)).await? {
            Advance::Done => Outcome::Landed(candidate),
            Advance::Moved => self.commit_to(None, None).await.map(|_| Outcome::Again)?,
            Advance::Overlaps(paths) => {
                let paths = paths.join(", ");
                Outcome::Refused(format!(
                    "Your checkout of {target} has uncommitted changes to {paths}. Commit or move them, then try again."
                ))
            }
        })
    }

    async fn merge(&self, lane: &Lane, tip: &str) -> Result<Merged> {
        lane.prepare(self.engine, tip).await?;
        let (tip, task, submission) = (tip.to_owned(), self.task.clone(), self.submission.clone());
        if self.approval.reverts {
            let landed = task.landed.clone().unwrap_or_default();
            let onto = self.engine.store.read().await?.onto_for(&task.id, &landed).await?.unwrap_or_default();
            let message = format!("Revert \"{}\"\n\nThis undoes {onto:.10}..{landed:.10}.\n", task.title);
            return lane
                .git(self.engine, move |repo, lane| {
                    lane.merge_onto(&tip, &repo.undoing(&onto, &landed)?, Method::Squash, &message)
                })
                .await;
        }
        let method = match task.settings.land {
            Some(LandMethod::Merge) => Method::Merge,
            Some(LandMethod::Rebase) => Method::Rebase,
            _ => Method::Squash,
        };
        let plan = self.plan_to_mark().map(str::to_owned);
        lane.git(self.engine, move |repo, lane| {
            let message = submit::commit_message(&task, submission.summary.as_deref());
            match (lane.merge_onto(&tip, &submission.head, method, &message)?, plan) {
                // A commit of its own, so that the task's commit is exactly what was reviewed.
                (Merged::Commit(commit), Some(plan)) if is_tracked(repo, &commit, &plan) => {
                    mark_done(&lane.path.join(&plan))?;
                    lane.commit_paths(&[&plan], &format!("Mark {plan} as done")).map(Merged::Commit)
                }
                (merged, _) => Ok(merged),
            }
        })
        .await
    }

    fn plan_to_mark(&self) -> Option<&str> {
        self.task
            .plan
            .as_deref()
            .filter(|_| self.task.settings.mark_done == Some(true) && !self.approval.reverts)
    }

    /// While it has a candidate, the approval cannot be withdrawn. False if it already has been.
    async fn commit_to(&self, onto: Option<&str>, candidate: Option<&str>) -> Result<bool> {
        let mut tx = self.engine.store.write().await?;
        if !self.is_first(&mut tx).await? {
            return Ok(false);
        }
        ApprovalRow {
            onto: onto.map(str::to_owned),
            candidate: candidate.map(str::to_owned),
            ..self.approval.clone()
        }
        .put(&mut tx)
        .await?;
        tx.commit().await.map(|()| true)
    }

    async fn is_first(&self, db: &mut Db) -> Result<bool> {
        Ok(db
            .landing_queue(&self.project.id)
            .await?
            .first()
            .is_some_and(|first| first.id == self.approval.id))
    }

    async fn record(&self, outcome: Outcome) -> Result<()> {
        let Self { engine, project, task, approval, .. } = self;
        crate::failpoint::reach(engine, "after-landing");
        let mut merge_note = String::new();
        match &outcome {
            Outcome::Again => return Ok(()),
            Outcome::Unfit { tip, .. } => merge_note = bring_target_in(engine, task, tip).await,
            _ => lanes::tidy(engine, project, &task.id, false).await?,
        }
        if let (Outcome::Landed(commit), Some(plan)) = (&outcome, self.plan_to_mark()) {
            let (repo, commit, plan) = (project.repo(), commit.clone(), plan.to_owned());
            engine
                .blocking(move || {
                    (!is_tracked(&repo, &commit, &plan)).then(|| mark_done(&repo.root.join(&plan)))
                })
                .await?;
        }

        let mut tx = engine.store.write().await?;
        let mut task = tx.task(&task.id).await?;
        match outcome {
            Outcome::Landed(commit) if approval.reverts => {
                task.enter(State::Landed, Some(format!("Reverted by {commit:.10}.")));
                task.reverted = Some(commit);
            }
            Outcome::Landed(commit) => {
                task.landed = Some(commit);
                task.enter(State::Landed, None);
            }
            Outcome::Proposed(address) => {
                task.enter(
                    State::Landed,
                    Some(format!("Opened as a pull request, and not yet on your {}: {address}", task.target)),
                );
                task.pull_request = Some(address);
            }
            _ if !self.is_first(&mut tx).await? => {}
            Outcome::Unfit { why, .. } => {
                let text = format!(
                    "Your work was approved, but it {why}\n\n{merge_note} Then finish again as before; the result needs a new approval."
                );
                task.leave_review();
                // Its private git folder knows nothing of the merge. The next run's will.
                if task.part.confinement().is_some() {
                    task.end_agent();
                }
                tx.send_back(&mut task, Sender::Coppice, &text).await?;
            }
            Outcome::Rewritten => {
                let why = format!(
                    "It did not land: {} has been rewritten, and this task still has commits that were removed from it. Its diff now shows them, and needs a new approval.",
                    task.target
                );
                task.finish(task.summary.clone());
                tx.raise(&task, InboxKind::Notice, &why, Vec::new()).await?;
            }
            Outcome::Refused(why) => {
                let (state, what) = if approval.reverts {
                    (State::Landed, "was not reverted")
                } else {
                    (State::Review, "did not land")
                };
                let why = format!("It {what}, and {} is unchanged. {why}", task.target);
                task.enter(state, Some(why.clone()));
                tx.raise(&task, InboxKind::Notice, &why, Vec::new()).await?;
            }
            Outcome::Again => {}
        }
        tx.save(&mut task).await?;
        tx.commit().await
    }
}

fn is_tracked(repo: &Repo, commit: &str, plan: &str) -> bool {
    repo.file(commit, plan).is_ok_and(|file| file.is_some())
}

/// A plan that is absent, or is a link, is left alone.
fn mark_done(file: &Path) -> std::io::Result<()> {
    match file.symlink_metadata() {
        Ok(found) if found.is_file() => std::fs::write(file, plan::mark_done(&std::fs::read(file)?)),
        _ => Ok(()),
    }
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
