//! Puts a finished task's submission through each step before review, and records where that leaves it.

use coppice_core::task::{Cause, Event};
use coppice_core::{Grade, InboxKind, Mode, Purpose, Result, Sender, State};
use sqlx::types::Json;

use super::freeze::{Problem, freeze};
use super::{check, evidence, opinion, unchanged};
use crate::compose::{judging, pausing};
use crate::engine::Engine;
use crate::jobs::Job;
use crate::project::refresh;
use crate::runner::{false_start, transcript};
use crate::store::*;
use crate::workspace;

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
    // The setting may have been corrected since the task began. The reconciler then comes back to it.
    if matches!(outcome, Err(Problem::Blocked(_))) && take_corrections(engine, &task).await? {
        return Ok(());
    }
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
        Err(Problem::Blocked(cause)) => {
            block(&mut tx, task, cause).await?;
            return tx.commit().await;
        }
        _ if has_mail && can_take_mail => Event::Requeue(Cause::MessageWaiting),
        _ if gave_up => {
            Event::AttemptFailed(Cause::GaveUp { summary: task.summary.clone().unwrap_or_default() })
        }
        Ok(submission) => match unchanged::explain(engine, task) {
            Some(cause @ Cause::Refused { .. }) => {
                false_start::fail(&mut tx, task, cause, false).await?;
                return tx.commit().await;
            }
            Some(cause) => Event::Halt(cause),
            None => {
                unchanged::mention_refusals(engine, &mut tx, task).await?;
                next_step(engine, &mut tx, task, submission).await?
            }
        },
    };
    tx.advance(task, event).await?;
    tx.commit().await
}

async fn take_corrections(engine: &Engine, task: &TaskRow) -> Result<bool> {
    let stored = engine.store.task(&task.id).await?;
    let settings = refresh::settings(engine, &stored).await?;
    let is_new = settings != task.settings.0;
    if is_new {
        engine.store.update(&task.id, |task| task.settings.0 = settings).await?;
    }
    Ok(is_new)
}

/// Its work is kept as it is, and its agent hears nothing.
async fn block(tx: &mut Tx, task: &mut TaskRow, cause: Cause) -> Result<()> {
    let Cause::CannotRun { setting, .. } = &cause else { return Ok(()) };
    let fix = match setting.as_str() {
        "check" if !task.place.has_projects_check => {
            format!(
                "coppice edit {} --check COMMAND",
                task.batch.as_ref().map_or(&task.name, |batch| &batch.0)
            )
        }
        setting => format!("coppice config project.{setting} COMMAND"),
    };
    let text = format!("{cause}\n\nCorrect it with `{fix}`, and the work goes on.");
    tx.advance(task, Event::Blocked(cause)).await?;
    match tx.batch(&task.batch.clone().unwrap_or_default()).await? {
        Some(batch) => pausing::pause(tx, batch, task, &format!("a command is wrong. {text}")).await,
        None => {
            tx.raise_with(task, InboxKind::Held, &text, vec!["Check again".into()]).await?;
            tx.call_attention(task, &text).await
        }
    }
}

/// For work that has passed its check. `submission` is one that is on its way to review.
async fn next_step(
    engine: &Engine,
    tx: &mut Tx,
    task: &mut TaskRow,
    submission: Option<SubmissionRow>,
) -> Result<Event> {
    let Some(submission) = submission else { return meet_gate(tx, task).await };
    submission.put(tx).await?;
    let objection = submission.evidence.as_ref().and_then(|evidence| evidence.objection());
    let is_required = task.settings.require_evidence == Some(true) && !task.composition.was_sent_evidence;
    if let Some(why) = objection.filter(|_| is_required && takes_advice(task)) {
        task.composition.was_sent_evidence = true;
        return Ok(Event::Advised(Cause::WeakEvidence { why: why.into() }));
    }
    match meet_gate(tx, task).await? {
        Event::Verified if task.composition.purpose != Purpose::Entrant => {
            opinion::hear(engine, tx, task, submission).await
        }
        event => Ok(event),
    }
}

/// Once the human has looked at a task, it is theirs to send back.
pub(super) fn takes_advice(task: &TaskRow) -> bool {
    task.builds() > 0 && task.composition.purpose != Purpose::Entrant && !task.is_in_human_hands()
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

async fn verify(job: &Job<'_>, gave_up: bool) -> Result<Result<Option<SubmissionRow>, Problem>> {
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
    let Some(mut submission) = submission.filter(|_| task.facts().may_land() && !gave_up) else {
        return Ok(Ok(None));
    };
    if let Err(problem) = Box::pin(check::run(job, &mut submission)).await? {
        return Ok(Err(problem));
    }
    if submission.number == 0 {
        return Ok(Ok(None));
    }
    if submission.evidence.is_none() {
        match Box::pin(evidence::gather(job, &submission)).await? {
            Ok(evidence) => submission.evidence = Some(Json(evidence)),
            Err(problem) => return Ok(Err(problem)),
        }
    }
    Ok(Ok(Some(submission)))
}
