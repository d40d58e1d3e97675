//! Runs the check on a submission, and says whose fault a failure is.

use coppice_core::task::Cause;
use coppice_core::{Error, Occasion, Result, text};
use sqlx::types::Json;

use super::freeze::Problem;
use crate::jobs::Job;
use crate::jobs::command::Ran;
use crate::store::SubmissionRow;
use crate::workspace::Scratch;

pub(super) async fn run(job: &Job<'_>, submission: &mut SubmissionRow) -> Result<Result<(), Problem>> {
    let Some(check) = &job.task.settings.check else { return Ok(Ok(())) };
    if submission.checked.0.as_ref().is_some_and(|checked| checked.passed && checked.command == *check) {
        return Ok(Ok(()));
    }
    let scratch = Scratch::for_check(job).await?;
    let within = job.task.place.check_folder();
    let attempt = async {
        let ran = scratch.check(&submission.head, check, within, Occasion::Submission).await?;
        // The task may have broken the command. If it has, the command can still run on the files that it began with.
        let base =
            Some(&submission.base).filter(|base| !base.is_empty()).or(job.task.workspace.base.as_ref());
        let is_wrong = match base.filter(|_| ran.cannot_run()) {
            Some(base) if !scratch.has_passed(base, check, within).await? => {
                scratch.check(base, check, within, Occasion::Baseline).await?.cannot_run()
            }
            _ => false,
        };
        Ok::<_, Error>((ran, is_wrong))
    };
    let ran = match attempt.await {
        Ok((ran, true)) => return Ok(Err(cannot_run("check", &ran))),
        Ok((ran, false)) => ran,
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

pub(super) fn cannot_run(setting: &str, ran: &Ran) -> Problem {
    Problem::Blocked(Cause::CannotRun {
        setting: if ran.is_setup { "setup" } else { setting }.into(),
        command: ran.result.command.clone(),
        log: text::tail(ran.log.trim(), 1000).into(),
    })
}
