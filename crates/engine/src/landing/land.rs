//! Lands a project's approved submissions, one at a time: merge in a scratch worktree, check the
//! combined tree, confirm that the target has not moved, and only then advance it.

use coppice_core::task::{Cause, Event};
use coppice_core::{Error, ErrorCode, InboxKind, LandMethod, Occasion, ProjectId, Result, State};
use coppice_git::{Advance, Conflicts};

use super::candidate::{self, Candidate};
use super::pull_request;
use crate::engine::Engine;
use crate::jobs::Job;
use crate::store::*;
use crate::support::OrWarn;
use crate::workspace::{self, Checked, Scratch};

enum Outcome {
    Landed(String),
    Proposed(String),
    /// The target moved meanwhile, or the approval was withdrawn. The rows say what is next.
    Again,
    /// It does not fit on this tip.
    Unfit {
        tip: String,
        cause: Cause,
    },
    /// The target has lost commits that the submission builds on, so more would land than was reviewed.
    Rewritten,
    /// The human must do something first.
    Refused(String),
}

struct Landing<'a> {
    job: Job<'a>,
    submission: SubmissionRow,
    approval: ApprovalRow,
}

pub async fn land_next(engine: &Engine, project: &ProjectId) -> Result<()> {
    let mut db = engine.store.read().await?;
    let Some(approval) = db.landing_queue(project).await?.into_iter().next() else { return Ok(()) };
    let task = db.task(&approval.task).await?;
    let submission = db.submission(&task.id, Some(approval.submission)).await?.unwrap_or_default();
    drop(db);
    let landing = Landing { job: Job::begin(engine, &task).await?, submission, approval };
    let outcome =
        match landing.job.until(|task| task.state() != State::Landing, Box::pin(landing.attempt())).await {
            Err(_) if landing.job.control.is_stopped() => Outcome::Again,
            Err(error) if error.code != ErrorCode::Storage => Outcome::Refused(error.sentence()),
            Ok(Outcome::Unfit { cause, .. }) if landing.approval.reverts => {
                Outcome::Refused(cause.to_string())
            }
            outcome => outcome?,
        };
    landing.record(outcome).await
}

impl Landing<'_> {
    async fn attempt(&self) -> Result<Outcome> {
        let Self { job, approval, submission } = self;
        let task = &job.task;
        let target = &approval.target;
        if task.settings.land == Some(LandMethod::PullRequest) && !approval.reverts {
            return pull_request::open(job, submission, approval).await.map(Outcome::Proposed);
        }
        let scratch = Scratch::for_landing(job).await;
        let name = target.clone();
        let earlier = approval.candidate.clone();
        let base = submission.base.clone();
        let look = scratch.git(move |repo, _| {
            let Some(tip) = repo.tip(&name)? else { return Ok(None) };
            let landed = earlier.filter(|candidate| repo.contains(&tip, candidate).unwrap_or(false));
            Ok(Some((repo.contains(&tip, &base)?, tip, landed)))
        });
        let gone = || {
            let message = format!("The target branch {target} no longer exists");
            Error::new(ErrorCode::NotFound, message, "Create it again, then approve again.")
        };
        let (has_base, tip, landed) = look.await?.ok_or_else(gone)?;
        // The engine ended after moving the target and before recording that, or just before moving it.
        if let Some(commit) = landed {
            return Ok(Outcome::Landed(commit));
        } else if let Some(candidate) =
            approval.candidate.as_ref().filter(|_| approval.onto.as_ref() == Some(&tip))
        {
            return self.advance(&tip, candidate).await;
        } else if approval.candidate.is_some() {
            self.commit_to(None, None).await?;
        }
        if !has_base && !approval.reverts {
            return Ok(Outcome::Rewritten);
        }

        let candidate = match Box::pin(candidate::make(job, &scratch, &tip, submission, approval)).await? {
            Candidate::Commit(commit) => commit,
            Candidate::Nothing if approval.reverts => {
                return Ok(Outcome::Refused(format!(
                    "Its change is no longer on {target}, so there is nothing to undo."
                )));
            }
            Candidate::Nothing => return Ok(Outcome::Landed(tip)),
            Candidate::Altered(paths) => {
                return Ok(Outcome::Refused(format!(
                    "A commit hook changed {}, so the result is not what you reviewed. Have its agent make that change: `coppice request-changes {} 'Run the commit hooks on your files'`.",
                    paths.join(", "),
                    task.name
                )));
            }
            Candidate::Conflict(paths) => {
                return Ok(Outcome::Unfit { tip, cause: Cause::Conflict { target: target.clone(), paths } });
            }
        };
        if let Some(check) = &task.settings.check {
            match scratch.check(&candidate, check, task.place.check_folder(), Occasion::Landing).await? {
                Checked::SetupFailed(ran) => return Err(workspace::setup_failure(&ran)),
                Checked::Ran(ran) if !ran.result.passed => {
                    let cause = Cause::FailsWhenMerged {
                        target: target.clone(),
                        command: check.clone(),
                        log: ran.log_tail,
                    };
                    return Ok(Outcome::Unfit { tip, cause });
                }
                Checked::Ran(_) => {}
            }
        }
        if !self.commit_to(Some(&tip), Some(&candidate)).await? {
            return Ok(Outcome::Again);
        }
        crate::support::failpoint::reach(&job.engine.home, "before-landing");
        self.advance(&tip, &candidate).await
    }

    async fn advance(&self, tip: &str, candidate: &str) -> Result<Outcome> {
        let Self { job, approval, .. } = self;
        let target = &approval.target;
        let repo = job.project.repo();
        let branch = target.clone();
        let old = tip.to_owned();
        let new = candidate.to_owned();
        // Not the job's git: nothing may stop this half done.
        match job.engine.git_for(&job.task, move || repo.advance(&branch, &old, &new)).await? {
            Advance::Done => {}
            Advance::Moved => return self.commit_to(None, None).await.map(|_| Outcome::Again),
            Advance::Overlaps(paths) => {
                return Ok(Outcome::Refused(format!(
                    "Your checkout of {target} has uncommitted changes to {}. Commit or move them, then try again.",
                    paths.join(", ")
                )));
            }
        }
        let repo = job.project.repo();
        let branch = target.clone();
        let old = tip.to_owned();
        job.git(move || repo.after_advance(&branch, &old)).await.or_warn("finish the post-merge hook");
        Ok(Outcome::Landed(candidate.into()))
    }

    /// While it has a candidate, the approval cannot be withdrawn. False if it already has been.
    async fn commit_to(&self, onto: Option<&str>, candidate: Option<&str>) -> Result<bool> {
        let mut tx = self.job.engine.store.write().await?;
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
        let mut task = tx.task(&self.job.task.id).await?;
        tx.advance(&mut task, Event::TargetMoving(candidate.is_some())).await?;
        tx.commit().await.map(|()| true)
    }

    async fn is_first(&self, db: &mut Db) -> Result<bool> {
        Ok(db
            .landing_queue(&self.job.project.id)
            .await?
            .first()
            .is_some_and(|first| first.id == self.approval.id))
    }

    async fn record(&self, outcome: Outcome) -> Result<()> {
        let Self { job: job @ Job { engine, project, task, .. }, approval, .. } = self;
        crate::support::failpoint::reach(&engine.home, "after-landing");
        let mut merge_note = String::new();
        match &outcome {
            Outcome::Again => return Ok(()),
            Outcome::Unfit { tip, .. } => merge_note = bring_target_in(engine, task, tip).await,
            _ => workspace::tidy(engine, project, &task.id, false).await?,
        }
        let mut unmarked = None;
        if let (Outcome::Landed(commit), Some(plan)) = (&outcome, candidate::plan_to_mark(job, approval)) {
            let repo = project.repo_at(task.place.checkout.as_deref());
            let commit = commit.clone();
            let plan = plan.to_owned();
            let mark = move || match repo.file(&commit, &plan)? {
                Some(_) => Ok(()),
                None => Ok(candidate::mark_done(&repo.root.join(&plan))?),
            };
            unmarked = engine.git(mark).await.err();
        }

        let mut tx = engine.store.write().await?;
        let mut task = tx.task(&task.id).await?;
        let target = task.workspace.target.clone();
        let event = match outcome {
            Outcome::Proposed(address) => Event::Proposed { address },
            _ if !self.is_first(&mut tx).await? => return Ok(()),
            Outcome::Landed(commit) => Event::TargetMoved { commit },
            Outcome::Unfit { cause, .. } => {
                task.leave_review();
                // Its private git folder knows nothing of the merge. The next run's will.
                if task.composition.confinement().is_some() {
                    task.end_agent();
                }
                Event::Unfit { cause, advice: merge_note }
            }
            Outcome::Rewritten => Event::TargetRewritten { target },
            Outcome::Refused(error) => Event::LandingRefused { target, error },
            Outcome::Again => return Ok(()),
        };
        tx.advance(&mut task, event).await?;
        if let Some((error, plan)) = unmarked.zip(task.plan.as_ref()) {
            let text =
                format!("It landed, but {plan} could not be marked as done: {error}. Mark it yourself.");
            tx.raise(&task, InboxKind::Notice, &text).await?;
        }
        tx.commit().await
    }
}

/// Starts the merge for the agent, which may be in a sandbox that lets it edit but not run git.
async fn bring_target_in(engine: &Engine, task: &TaskRow, tip: &str) -> String {
    let worktree = task.tree();
    let tip = tip.to_owned();
    let target = &task.workspace.target;
    let begin = move || worktree.uncommitted()?.is_empty().then(|| worktree.begin_merge(&tip)).transpose();
    let Some(Some(Conflicts { marked, unmarked })) =
        engine.git_for(task, begin).await.or_warn("start a merge for an agent")
    else {
        return format!("Merge {target} into your branch and fix this.");
    };
    if marked.is_empty() && unmarked.is_empty() {
        return format!("{target} has been merged into your worktree. Make the check pass there.");
    }
    let mut note = format!("A merge of {target} has been started in your worktree.");
    if !marked.is_empty() {
        note += &format!(" Resolve the conflict markers in {}.", marked.join(", "));
    }
    if !unmarked.is_empty() {
        note += &format!(
            " Git wrote no markers in {}, so each holds one side alone. `git diff HEAD...MERGE_HEAD -- PATH` shows what {target} did to one. Make each hold the work of both sides.",
            unmarked.join(", ")
        );
    }
    note + " Coppice will commit."
}
