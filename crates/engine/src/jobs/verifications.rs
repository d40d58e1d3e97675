//! Keeps each run of a check or of the setup command, with its own output.

use std::path::PathBuf;

use coppice_api::CheckResult;
use coppice_core::{Error, ErrorCode, Occasion, Result, TaskId};

use crate::engine::Engine;
use crate::store::{Tx, VerificationRow, now};
use crate::support::files;

/// How many runs [`latest_output`] shows.
const MOST_SHOWN: usize = 5;

fn path(engine: &Engine, task: &TaskId, id: i64) -> PathBuf {
    engine.home.task(task).join("checks").join(format!("{id}.log"))
}

fn latest_path(engine: &Engine, task: &TaskId) -> PathBuf {
    engine.home.task(task).join("check.log")
}

/// Returns the id that it was given.
pub async fn keep(
    engine: &Engine,
    tx: &mut Tx,
    task: &TaskId,
    occasion: Occasion,
    result: &CheckResult,
    is_setup: bool,
    output: &str,
) -> Result<i64> {
    let task = tx.task(task).await?;
    let row = VerificationRow {
        id: tx.next_verification().await?,
        task: task.id.clone(),
        occasion,
        submission: task.submission,
        is_setup,
        command: result.command.clone(),
        passed: result.passed,
        duration_ms: result.duration_ms,
        created_at: now(),
    };
    files::write(&path(engine, &task.id, row.id), output)?;
    row.put(tx).await?;
    tx.touch(&task);

    if is_for_evidence(occasion) {
        return Ok(row.id);
    }
    let mut latest = tx.verifications(&task.id).await?;
    latest.retain(|other| {
        other.id == row.id
            || (other.submission == row.submission && !other.is_setup && !is_for_evidence(other.occasion))
    });
    let mut whole = String::new();
    for other in &latest[latest.len().saturating_sub(MOST_SHOWN)..] {
        let output = self::output(engine, &task.id, other.id)?;
        whole += &if latest.len() == 1 {
            output
        } else {
            format!("{}\n{}\n\n", heading(other), output.trim_end())
        };
    }
    files::write(&latest_path(engine, &task.id), whole)?;
    Ok(row.id)
}

pub fn is_for_evidence(occasion: Occasion) -> bool {
    matches!(occasion, Occasion::NewTests | Occasion::OldTests | Occasion::Baseline)
}

pub fn heading(row: &VerificationRow) -> String {
    let when = match row.occasion {
        Occasion::Worktree => "in its worktree",
        Occasion::Submission => "on its submission",
        Occasion::Gate => "as its pass condition",
        Occasion::NewTests => "with its new tests, on the old code",
        Occasion::OldTests => "with the old tests, on its code",
        Occasion::Baseline | Occasion::Trial => "for comparison",
        Occasion::Landing => "once merged with its target",
    };
    format!("── `{}` {} {when} ──", row.command, if row.passed { "passed" } else { "failed" })
}

pub fn output(engine: &Engine, task: &TaskId, id: i64) -> Result<String> {
    std::fs::read_to_string(path(engine, task, id)).map_err(|cause| {
        let message = format!("The output of verification {id} cannot be read: {cause}");
        Error::new(ErrorCode::NotFound, message, "`coppice show` lists a task's checks.")
    })
}

/// The output of the checks of the task's latest submission, each under a heading if there are several.
pub fn latest_output(engine: &Engine, task: &TaskId) -> Result<String> {
    match std::fs::read_to_string(latest_path(engine, task)) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
        read => read.map_err(|cause| Error::storage("read a check's output", cause)),
    }
}
