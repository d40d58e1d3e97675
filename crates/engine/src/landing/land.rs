//! Moves a target. Each approval records its commit first, so a crash lands nothing twice and loses no landing.

use coppice_core::task::{Cause, Event};
use coppice_core::{ErrorCode, InboxKind, Occasion, Result};
use coppice_git::{Advance, Obstacle};

use super::car::Car;
use super::stack::Placed;
use super::{commits, marks, outcomes};
use crate::engine::Engine;
use crate::jobs::command::Ran;
use crate::jobs::{Job, verifications};
use crate::store::{ApprovalRow, ProjectRow};
use crate::support::{OrWarn, failpoint};
use crate::workspace;

/// The check that let a train through.
#[derive(Default)]
pub struct Pass {
    /// `None` if it ran under an earlier engine, or for a submission.
    pub ran: Option<Ran>,
    /// It had failed on the same files.
    pub was_flaky: bool,
}

pub enum Landing {
    Done,
    /// The target has moved meanwhile.
    Missed,
    Blocked(Obstacle),
    /// A car was refused or withdrawn. The rows say what is next.
    Changed,
}

pub async fn land(job: &Job<'_>, tip: &str, placed: &[Placed], pass: Pass) -> Result<Landing> {
    let commits = match commits::make(job, tip, placed).await {
        Ok(commits) => commits,
        Err((_, error)) if error.code == ErrorCode::Storage => return Err(error),
        Err((index, error)) => {
            outcomes::refuse(
                job.engine,
                &job.project,
                std::slice::from_ref(&placed[index].car),
                &error.sentence(),
            )
            .await?;
            return Ok(Landing::Changed);
        }
    };
    let mut cars = Vec::new();
    let mut below = tip;
    for (Placed { car, .. }, commit) in placed.iter().zip(&commits) {
        let onto = (commit != below).then(|| below.to_owned());
        let approval = car.approval.clone().map(|approval| ApprovalRow {
            onto,
            candidate: Some(commit.clone()),
            ..approval
        });
        cars.push(Car { approval, ..car.clone() });
        below = commit;
    }
    if !record_intent(job.engine, &cars).await? {
        return Ok(Landing::Changed);
    }
    failpoint::reach(&job.engine.home, "before-landing");
    move_target(job, tip, &cars, pass).await
}

/// Finishes a landing that an earlier engine had begun, if there is one. Returns whether there was.
pub async fn recover(engine: &Engine, tip: &str, cars: &[Car]) -> Result<bool> {
    let begun: Vec<_> = cars.iter().filter(|car| candidate(car).is_some()).cloned().collect();
    let Some(last) = begun.last() else { return Ok(false) };
    let job = Job::begin(engine, &last.task).await?;
    let repo = job.project.repo();
    let ends = (tip.to_owned(), candidate(last).unwrap_or_default().to_owned());
    if job.git(move || repo.contains(&ends.0, &ends.1)).await? {
        record_landed(engine, &job.project, &begun, Pass::default()).await?;
    } else if begun.iter().find_map(|car| car.approval.as_ref()?.onto.as_deref()) == Some(tip) {
        move_target(&job, tip, &begun, Pass::default()).await?;
    } else {
        take_back(engine, &begun).await?;
    }
    Ok(true)
}

fn candidate(car: &Car) -> Option<&str> {
    car.approval.as_ref()?.candidate.as_deref()
}

/// While it has a candidate, an approval cannot be withdrawn. False if one already has been.
async fn record_intent(engine: &Engine, cars: &[Car]) -> Result<bool> {
    let mut tx = engine.store.write().await?;
    for car in cars {
        let (Some(mut task), Some(approval)) = (car.current(&mut tx).await?, &car.approval) else {
            return Ok(false);
        };
        approval.put(&mut tx).await?;
        tx.advance(&mut task, Event::TargetMoving(approval.candidate.is_some())).await?;
    }
    tx.commit().await.map(|()| true)
}

async fn take_back(engine: &Engine, cars: &[Car]) -> Result<()> {
    let without = |car: &Car| Car {
        approval: car.approval.clone().map(|approval| ApprovalRow {
            onto: None,
            candidate: None,
            ..approval
        }),
        ..car.clone()
    };
    record_intent(engine, &cars.iter().map(without).collect::<Vec<_>>()).await.map(drop)
}

async fn move_target(job: &Job<'_>, tip: &str, cars: &[Car], pass: Pass) -> Result<Landing> {
    let Job { engine, project, task, .. } = job;
    let repo = project.repo();
    let branch = task.workspace.target.clone();
    let old = tip.to_owned();
    let new = cars.last().and_then(candidate).unwrap_or(tip).to_owned();
    if new != old {
        let advance = {
            let repo = repo.clone();
            let branch = branch.clone();
            let old = old.clone();
            move || repo.advance(&branch, &old, &new)
        };
        // Not the job's git: nothing may stop this half done.
        let advanced = engine.git_for(task, advance).await;
        if advanced != Ok(Advance::Done) {
            take_back(engine, cars).await?;
        }
        match advanced {
            Ok(Advance::Done) => {
                job.git(move || repo.after_advance(&branch, &old)).await.or_warn("finish the post-merge hook")
            }
            Ok(Advance::Moved) => return Ok(Landing::Missed),
            Ok(Advance::Blocked(obstacle)) => return Ok(Landing::Blocked(obstacle)),
            Err(error) => {
                return outcomes::refuse(engine, project, cars, &error.sentence())
                    .await
                    .map(|()| Landing::Changed);
            }
        };
    }
    record_landed(engine, project, cars, pass).await.map(|()| Landing::Done)
}

async fn record_landed(engine: &Engine, project: &ProjectRow, cars: &[Car], pass: Pass) -> Result<()> {
    failpoint::reach(&engine.home, "after-landing");
    let ids: Vec<_> = cars.iter().map(|car| car.id().clone()).collect();
    workspace::tidy(engine, project, &ids, false).await?;
    let mut unmarked = Vec::new();
    for car in cars {
        if car.reverts() {
            marks::take_back(engine, project, &car.task);
        }
        let marked = marks::mark_in_place(engine, project, &car.task, candidate(car).unwrap_or_default());
        unmarked.push(if car.reverts() { None } else { marked.await.err() });
    }
    let mut tx = engine.store.write().await?;
    for (car, unmarked) in cars.iter().zip(unmarked) {
        if let Some(ran) = &pass.ran {
            verifications::keep(engine, &mut tx, car.id(), Occasion::Landing, &ran.result, false, &ran.log)
                .await?;
        }
        let is_last = ids.last() == Some(car.id());
        let note = car
            .check()
            .filter(|_| pass.was_flaky && is_last)
            .map(|command| Cause::Flaky { command: command.into() });
        let mut task = tx.task(car.id()).await?;
        tx.advance(&mut task, Event::TargetMoved { commit: candidate(car).unwrap_or_default().into(), note })
            .await?;
        if let Some((error, plan)) = unmarked.zip(car.plan_to_mark()) {
            let text = format!(
                "It landed, but {} could not be marked as done: {error}. Mark it yourself.",
                plan.file
            );
            tx.raise(&task, InboxKind::Notice, &text).await?;
        }
    }
    tx.commit().await
}
