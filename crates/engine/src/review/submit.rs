//! Puts a finished task's submission through its check and its gate.

use coppice_core::{Grade, Mode, Purpose, Result, Sender, State, text};
use sqlx::types::Json;

use super::freeze::{Problem, freeze};
use crate::command;
use crate::compose::judging;
use crate::engine::Engine;
use crate::job::Job;
use crate::run::transcript;
use crate::store::*;
use crate::workspace::{self, Checked, Scratch};

pub async fn submit(engine: &Engine, task: TaskRow) -> Result<()> {
    let job = Job::begin(engine, &task).await?;
    // A stop, or a newer report, makes the rest of this pointless.
    let is_current = |now: &TaskRow| now.state == State::Checking && now.finishes == task.finishes;
    let gave_up = task.part.report.as_ref().is_some_and(|said| said.failed);
    let outcome = job.until(|now| !is_current(now), Box::pin(verify(&job, gave_up))).await;
    if job.control.is_stopped() {
        return Ok(());
    }
    let outcome = outcome?;
    let now = engine.store.task(&task.id).await?;
    let stays_open =
        now.submission.is_some() && now.part.may_land() && !matches!(outcome, Err(Problem::Broken(_)));
    workspace::tidy(engine, &job.project, &task.id, stays_open).await?;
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
    let can_take_mail = task.mode == Mode::Print || !task.has_process() || !task.seen.status.guessed;
    let has_mail = tx
        .queued_messages(&task.id)
        .await?
        .iter()
        .any(|message| message.is_unsent() && message.sender != Sender::Coppice);
    match outcome {
        Err(Problem::Rejected(why)) => super::reject(engine, &mut tx, task, &why).await?,
        Err(Problem::Broken(why)) => tx.fail(task, &why).await?,
        _ if has_mail && can_take_mail => {
            task.requeue();
            task.part.agentless = false;
        }
        _ if gave_up => {
            let why = format!(
                "It reported that it failed. {}",
                text::tail(task.summary.as_deref().unwrap_or_default(), 2000)
            );
            tx.fail_attempt(task, why.trim()).await?;
        }
        Ok(()) => meet_gate(&mut tx, task).await?,
    }
    tx.save(task).await?;
    tx.commit().await
}

/// A task whose gate has yet to give a verdict is held, and comes here again when it has.
async fn meet_gate(tx: &mut Tx, task: &mut TaskRow) -> Result<()> {
    if let Some(gate) = task.part.gate.clone() {
        task.part.verdict = judging::request(tx, task, &gate, true, false).await?;
        match task.part.verdict.clone() {
            None => {
                (task.held, task.reason) = (true, Some("waiting for its gate".into()));
                return Ok(());
            }
            Some(verdict) if !verdict.passes() => {
                let grade = verdict.grade.to_string().to_uppercase();
                let why =
                    format!("Its gate's verdict is {grade}. {}", text::tail(&verdict.explanation(), 8000));
                // Trying again would not mend a judge.
                return if verdict.grade == Grade::Unknown {
                    tx.fail(task, &why).await
                } else {
                    tx.fail_attempt(task, &why).await
                };
            }
            Some(_) => {}
        }
    }
    if task.part.purpose == Purpose::Entrant {
        (task.held, task.part.passed_at) = (true, Some(now()));
        task.reason = Some("it has passed, and waits to be compared".into());
    } else {
        task.pass();
    }
    Ok(())
}

async fn verify(job: &Job<'_>, gave_up: bool) -> Result<Result<(), Problem>> {
    let Job { engine, task, .. } = job;
    let mut submission = match freeze(job).await? {
        Ok(submission) => submission,
        Err(problem) => return Ok(Err(problem)),
    };
    // An entrant that changed nothing has nothing to submit, and must still not win with the check red.
    if task.part.purpose == Purpose::Entrant && submission.is_none() {
        let commit = engine.store.task(&task.id).await?.part.0.result.map(|result| result.commit);
        submission = commit.map(|head| SubmissionRow { head, ..SubmissionRow::default() });
    }
    match submission.zip(task.settings.check.as_ref()) {
        Some((submission, check)) if task.part.may_land() && !gave_up => {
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
    let (what, ran) =
        match scratch.check(&submission.head, check, job.task.place.check_folder(), command::OWN).await {
            Ok(Checked::Ran(ran)) => ("check", ran),
            // It passed where the task began, so the submission has broken it.
            Ok(Checked::SetupFailed(ran)) => ("setup command", ran),
            Err(error) => {
                return Ok(Err(Problem::Broken(format!("Its check could not be run. {}", error.sentence()))));
            }
        };
    let outcome = match ran.result.passed {
        true => Ok(()),
        false => Err(Problem::Rejected(format!(
            "The {what} `{}` failed on a clean checkout of the submission:\n\n{}",
            ran.result.command, ran.log_tail
        ))),
    };
    if submission.number > 0 {
        submission.checked = Json(Some(ran.result));
        let mut tx = job.engine.store.write().await?;
        submission.put(&mut tx).await?;
        tx.commit().await?;
    }
    Ok(outcome)
}
