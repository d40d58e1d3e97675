//! Puts a finished task's submission through its check and its gate.

use coppice_core::task::{Cause, Event};
use coppice_core::{Grade, Mode, Occasion, Purpose, Result, Sender, State};
use sqlx::types::Json;

use super::freeze::{Problem, freeze};
use crate::compose::judging;
use crate::engine::Engine;
use crate::jobs::Job;
use crate::runner::transcript;
use crate::store::*;
use crate::workspace::{self, Scratch};

pub async fn submit(engine: &Engine, task: TaskRow) -> Result<()> {
    let job = Job::begin(engine, &task).await?;
    // A stop, or a newer report, makes the rest of this pointless.
    let is_current =
        |now: &TaskRow| now.state() == State::Checking && now.life.finishes == task.life.finishes;
    let gave_up = task.composition.report.as_ref().is_some_and(|report| report.failed == Some(true));
    let outcome = job.until(|now| !is_current(now), Box::pin(verify(&job, gave_up))).await;
    if job.control.is_stopped() {
        return Ok(());
    }
    let outcome = outcome?;
    let now = engine.store.task(&task.id).await?;
    let stays_open =
        now.submission.is_some() && now.facts().may_land() && !matches!(outcome, Err(Problem::Broken(_)));
    workspace::tidy(engine, &job.project, std::slice::from_ref(&task.id), stays_open).await?;
    let has_heard =
        engine.store.read().await?.messages(&task.id).await?.iter().any(|message| message.reply.is_none());
    let reply = match now.summary {
        None if has_heard => Some(transcript::screen_reply(engine, &task).await?),
        summary => summary,
    };

    let mut tx = engine.store.write().await?;
    let mut task = Some(tx.task(&task.id).await?).filter(is_current);
    let Some(task) = &mut task else { return Ok(()) };
    transcript::give_reply(&mut tx, task, &reply.unwrap_or_default()).await?;
    // A follow-up that came meanwhile goes first, unless it could never be typed unasked.
    let can_take_mail = task.mode == Mode::Print || !task.has_process() || !task.run.observed.status.guessed;
    let has_mail = tx
        .queued_messages(&task.id)
        .await?
        .iter()
        .any(|message| message.is_unsent() && message.sender != Sender::Coppice);
    let event = match outcome {
        Err(Problem::Rejected(cause)) => Event::Rejected { cause, retries: engine.config()?.check_retries },
        Err(Problem::Broken(cause)) => Event::Fail(cause),
        _ if has_mail && can_take_mail => Event::Requeue(Cause::MessageWaiting),
        _ if gave_up => {
            Event::AttemptFailed(Cause::GaveUp { summary: task.summary.clone().unwrap_or_default() })
        }
        Ok(()) => meet_gate(&mut tx, task).await?,
    };
    tx.advance(task, event).await?;
    tx.commit().await
}

/// A task whose gate has yet to give a verdict is held, and comes here again when it has.
async fn meet_gate(tx: &mut Tx, task: &mut TaskRow) -> Result<Event> {
    let Some(gate) = task.composition.gate.clone() else { return Ok(Event::Verified) };
    task.composition.verdict = judging::request(tx, task, &gate, true, false).await?;
    let Some(verdict) = &task.composition.verdict else { return Ok(Event::AwaitGate) };
    let cause = Cause::GateRefused { grade: verdict.grade, explanation: verdict.explanation() };
    Ok(match verdict.grade {
        Grade::Valid => Event::Verified,
        // Trying again would not fix a judge.
        Grade::Unknown => Event::Fail(cause),
        Grade::Invalid | Grade::Partial => Event::AttemptFailed(cause),
    })
}

async fn verify(job: &Job<'_>, gave_up: bool) -> Result<Result<(), Problem>> {
    let Job { engine, task, .. } = job;
    let mut submission = match freeze(job).await? {
        Ok(submission) => submission,
        Err(problem) => return Ok(Err(problem)),
    };
    // An entrant that changed nothing has nothing to submit, and must still not win with the check red.
    if task.composition.purpose == Purpose::Entrant && submission.is_none() {
        let commit = engine.store.task(&task.id).await?.composition.0.result.map(|result| result.commit);
        submission = commit.map(|head| SubmissionRow { head, ..SubmissionRow::default() });
    }
    match submission.zip(task.settings.check.as_ref()) {
        Some((submission, check)) if task.facts().may_land() && !gave_up => {
            run_check(job, check, submission).await
        }
        _ => Ok(Ok(())),
    }
}

async fn run_check(job: &Job<'_>, check: &str, mut submission: SubmissionRow) -> Result<Result<(), Problem>> {
    if submission.checked.0.as_ref().is_some_and(|checked| checked.passed) {
        return Ok(Ok(()));
    }
    let scratch = Scratch::for_check(job).await?;
    let ran = match scratch
        .check(&submission.head, check, job.task.place.check_folder(), Occasion::Submission)
        .await
    {
        Ok(ran) => ran,
        Err(error) => {
            return Ok(Err(Problem::Broken(Cause::told(format!(
                "Its check could not be run. {}",
                error.sentence()
            )))));
        }
    };
    // Setup passed where the task began, so if it has failed, the submission has broken it.
    let outcome = match ran.result.passed {
        true => Ok(()),
        false => Err(Problem::Rejected(Cause::CheckFailed {
            command: ran.result.command.clone(),
            is_setup: ran.is_setup,
            log: ran.log_tail(),
        })),
    };
    if submission.number > 0 {
        submission.checked = Json(Some(ran.result));
        let mut tx = job.engine.store.write().await?;
        submission.put(&mut tx).await?;
        tx.commit().await?;
    }
    Ok(outcome)
}
