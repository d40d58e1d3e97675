//! Freezes a finished task's work as a submission, and puts it through its check.

use coppice_api::DiffStat;
use coppice_core::{Mode, Result, State, text};
use coppice_git::{Change, Repo};
use sqlx::types::Json;

use crate::engine::Engine;
use crate::run::transcript;
use crate::store::*;
use crate::{command, workspace};

/// Where `head` left the target, so that a diff shows the task's own changes however the target has moved.
pub fn own_base(repo: &Repo, task: &TaskRow, head: &str) -> coppice_git::Result<String> {
    let shared = repo.tip(&task.target)?.map(|tip| repo.merge_base(&tip, head)).transpose()?.flatten();
    Ok(shared.or(task.base.clone()).unwrap_or_else(|| head.into()))
}

pub fn stat(changes: &[Change]) -> DiffStat {
    let lines = || changes.iter().filter_map(|change| change.lines);
    DiffStat {
        files: changes.len() as u32,
        additions: lines().map(|(added, _)| added).sum(),
        deletions: lines().map(|(_, deleted)| deleted).sum(),
    }
}

pub fn commit_message(task: &TaskRow, summary: Option<&str>) -> String {
    let summary = text::inert(summary.unwrap_or_default());
    format!(
        "{}\n\n{}\n\nCoppice-Task: {}\n",
        task.title,
        &summary[..summary.floor_char_boundary(8000)],
        task.id
    )
}

enum Outcome {
    NothingToLand,
    Passed,
    Rejected(String),
    Broken(String),
}

pub async fn submit(engine: &Engine, task: TaskRow) -> Result<()> {
    let project = engine.store.read().await?.project(&task.project).await?;
    // A stop, or a newer report, makes the rest of this pointless.
    let is_current = |now: &TaskRow| now.state == State::Checking && now.finishes == task.finishes;
    let outcome = match freeze(engine, &project, &task).await? {
        Err(outcome) => outcome,
        Ok(submission) => tokio::select! {
                   outcome = run_check(engine, &project, &task, submission) => outcome?,
                   _ = engine.store.until(&task.id, |now| !is_current(now)) => {
        command::abandon(engine, &task).await;
        return Ok(());
        }
               },
    };
    engine
        .lanes
        .tidy(engine, &project, &task.id, matches!(outcome, Outcome::Passed | Outcome::Rejected(_)))
        .await?;
    let has_heard =
        engine.store.read().await?.messages(&task.id).await?.iter().any(|message| message.reply.is_none());
    let reply = match task.summary.clone() {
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
        .any(|message| message.is_unsent() && message.sender != coppice_core::Sender::Coppice);
    match outcome {
        Outcome::Rejected(why) if task.run == 0 => tx.fail(task, &why).await?,
        Outcome::Rejected(why) => super::reject(engine, &mut tx, task, &why).await?,
        Outcome::Broken(why) => tx.fail(task, &why).await?,
        _ if has_mail && can_take_mail => task.requeue(),
        Outcome::NothingToLand => {
            task.submission = None;
            task.enter(State::Done, None);
        }
        Outcome::Passed => {
            task.rejections = 0;
            task.enter(State::Review, None);
        }
    }
    tx.save(task).await?;
    tx.commit().await
}

/// The inner error is an outcome that needs no check.
async fn freeze(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
) -> Result<Result<SubmissionRow, Outcome>> {
    // An adopted branch is submitted with no agent ever having run.
    if task.checkout == Checkout::Unmade
        && let Err(error) = workspace::make(engine, project, task.clone()).await
    {
        return Ok(Err(Outcome::Broken(error.sentence())));
    }
    let last = engine.store.read().await?.submissions(&task.id).await?.pop();
    if let Some(frozen) = last.clone().filter(|last| last.finish == task.finishes) {
        return Ok(Ok(frozen));
    }
    let (repo, row, number) = (project.repo(), task.clone(), last.map_or(1, |last| last.number + 1));
    let frozen = engine.blocking(move || {
        let head = row.tree().commit_all(&commit_message(&row, row.summary.as_deref()))?;
        let base = own_base(&repo, &row, &head)?;
        let changes = repo.changes(&base, &head)?;
        if !changes.is_empty() {
            repo.pin(&format!("refs/coppice/{}/submission-{number}", row.id), &head)?;
        }
        Ok((head, base, stat(&changes)))
    });
    let (head, base, stat) = match frozen.await? {
        Ok((_, _, stat)) if stat.files == 0 => return Ok(Err(Outcome::NothingToLand)),
        Ok(frozen) => frozen,
        Err(error @ (coppice_git::Error::Missing(_) | coppice_git::Error::NoGit(_))) => {
            return Ok(Err(Outcome::Broken(crate::engine::explain(error).sentence())));
        }
        Err(error) => {
            return Ok(Err(Outcome::Rejected(format!(
                "The work could not be committed. {}",
                text::tail(&error.to_string(), 6000)
            ))));
        }
    };
    let (finish, summary) = (task.finishes, task.summary.clone());
    let submission = SubmissionRow {
        task: task.id.clone(),
        number,
        finish,
        head,
        base,
        summary,
        stat: Json(stat),
        checked: Json(None),
        created_at: now(),
    };
    let mut tx = engine.store.write().await?;
    submission.put(&mut tx).await?;
    let mut task = tx.task(&task.id).await?;
    task.submission = Some(number);
    tx.save(&mut task).await?;
    tx.commit().await?;
    Ok(Ok(submission))
}

async fn run_check(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
    mut submission: SubmissionRow,
) -> Result<Outcome> {
    if task.settings.check.is_none() {
        return Ok(Outcome::Passed);
    }
    let lane = engine.lanes.for_check(engine, project).await;
    let checked = match async {
        lane.prepare(engine, &submission.head).await?;
        lane.check(engine, task).await
    }
    .await
    {
        Ok(Some(checked)) => checked,
        Ok(None) => return Ok(Outcome::Passed),
        Err(error) => {
            return Ok(Outcome::Broken(format!("Its check could not be run. {}", error.sentence())));
        }
    };
    let command = &checked.result.command;
    let outcome = match checked.result.passed {
        true => Outcome::Passed,
        false => Outcome::Rejected(format!(
            "The check `{command}` failed on a clean checkout of the submission:\n\n{}",
            checked.log_tail
        )),
    };
    submission.checked = Json(Some(checked.result));
    let mut tx = engine.store.write().await?;
    submission.put(&mut tx).await?;
    tx.commit().await?;
    Ok(outcome)
}
