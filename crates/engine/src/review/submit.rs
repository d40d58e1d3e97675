//! Freezes a finished task's work as a submission, and puts it through its check and its gate.

use coppice_api::DiffStat;
use coppice_core::{Grade, InboxKind, Mode, Purpose, Result, Sender, State, text};
use coppice_git::{Change, Repo};
use sqlx::types::Json;

use crate::compose::{gather, judging};
use crate::engine::Engine;
use crate::lanes;
use crate::run::transcript;
use crate::store::*;
use crate::{command, results, workspace};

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
    Passed,
    Rejected(String),
    Broken(String),
}

pub async fn submit(engine: &Engine, task: TaskRow) -> Result<()> {
    let project = engine.store.read().await?.project(&task.project).await?;
    // A stop, or a newer report, makes the rest of this pointless.
    let is_current = |now: &TaskRow| now.state == State::Checking && now.finishes == task.finishes;
    let gave_up = task.part.report.as_ref().is_some_and(|said| said.failed);
    let mut frozen = freeze(engine, &project, &task).await?;
    // An entrant that changed nothing has nothing to submit, and must still not win with the check red.
    if task.part.purpose == Purpose::Entrant && matches!(frozen, Ok(None)) {
        let commit = engine.store.task(&task.id).await?.part.0.result.map(|result| result.commit);
        frozen = Ok(commit.map(|head| SubmissionRow { head, ..SubmissionRow::default() }));
    }
    let outcome = match frozen {
        Err(outcome) => outcome,
        Ok(Some(submission)) if task.part.may_land() && !gave_up => tokio::select! {
            outcome = run_check(engine, &project, &task, submission) => outcome?,
            _ = engine.store.until(&task.id, |now| !is_current(now)) => {
                command::abandon(engine, &task, command::OWN).await;
                return Ok(());
            }
        },
        Ok(_) => Outcome::Passed,
    };
    let now = engine.store.task(&task.id).await?;
    let stays_open =
        now.submission.is_some() && now.part.may_land() && !matches!(outcome, Outcome::Broken(_));
    lanes::tidy(engine, &project, &task.id, stays_open).await?;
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
        Outcome::Rejected(why) => super::reject(engine, &mut tx, task, &why).await?,
        Outcome::Broken(why) => tx.fail(task, &why).await?,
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
        Outcome::Passed => meet_gate(&mut tx, task).await?,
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

/// Returns the submission, if it changed anything. The inner error is an outcome that needs no check.
async fn freeze(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
) -> Result<Result<Option<SubmissionRow>, Outcome>> {
    if task.result().is_some() {
        return engine.store.read().await?.submission(&task.id, task.submission).await.map(Ok);
    }
    let mut task = task.clone();
    // Nothing has made the worktree of a task in which no agent has run.
    if task.checkout == Checkout::Unmade {
        let make = async {
            let is_ungathered = task.part.gathers && task.fork.is_none();
            let task =
                if is_ungathered { gather::merge(engine, project, &task).await? } else { task.clone() };
            workspace::make(engine, project, task).await
        };
        task = match make.await {
            Ok(made) => TaskRow { finishes: task.finishes, ..made },
            Err(error) => return Ok(Err(Outcome::Broken(error.sentence()))),
        };
    }
    crate::failpoint::reach(engine, "before-submission");
    crate::sandbox::commits::bring_back(engine, &task).await?;
    let number =
        engine.store.read().await?.submissions(&task.id).await?.pop().map_or(1, |last| last.number + 1);
    let (repo, row) = (project.repo(), task.clone());
    let frozen = engine.blocking(move || {
        // What a look-up leaves lying about is not worth a hook's time, or its refusal.
        let head = match row.part.is_read_only() && !row.tree().uncommitted()?.is_empty() {
            true => row.tree().snapshot()?,
            false => row.tree().commit_all(&commit_message(&row, row.summary.as_deref()))?,
        };
        let base = row
            .base
            .clone()
            .filter(|_| row.part.is_read_only())
            .map_or_else(|| own_base(&repo, &row, &head), Ok)?;
        let changes = repo.changes(&base, &head)?;
        let mut left_out = Vec::new();
        if !row.part.is_read_only() {
            row.tree().check_links(&changes)?;
            left_out = row.tree().edited_submodules()?;
        }
        if !changes.is_empty() {
            repo.pin(&format!("refs/coppice/{}/submission-{number}", row.id), &head)?;
        }
        Ok((head, base, stat(&changes), left_out))
    });
    let (head, base, stat, left_out) = match frozen.await? {
        Ok(frozen) => frozen,
        Err(error @ (coppice_git::Error::Missing(_) | coppice_git::Error::NoGit(_))) => {
            return Ok(Err(Outcome::Broken(crate::engine::explain(error).sentence())));
        }
        Err(error @ (coppice_git::Error::Embedded(_) | coppice_git::Error::Unpushed(_))) => {
            return Ok(Err(Outcome::Rejected(crate::engine::explain(error).sentence())));
        }
        // Its agent could do nothing about that. The reconciler comes back to it.
        Err(error)
            if [&task.worktree, &project.common].iter().any(|path| crate::files::is_full(path.as_ref())) =>
        {
            return Err(coppice_core::Error::storage("commit a task's work", error));
        }
        Err(_) if !project.repo().common.exists() => {
            let missing = coppice_git::Error::Missing(project.repo().root);
            return Ok(Err(Outcome::Broken(crate::engine::explain(missing).sentence())));
        }
        Err(error) => {
            let why = format!("The work could not be committed. {}", text::tail(&error.to_string(), 6000));
            return Ok(Err(Outcome::Rejected(why)));
        }
    };
    let (finish, hash) = (task.finishes, results::keep(engine, &task).await?);
    crate::failpoint::reach(engine, "after-submission");
    let result = Frozen { finish, run: task.run, commit: head.clone(), hash };
    let submission = (stat.files > 0).then(|| SubmissionRow {
        task: task.id.clone(),
        number,
        finish,
        head,
        base,
        summary: task.summary.clone(),
        stat: Json(stat),
        checked: Json(None),
        created_at: now(),
    });
    let mut tx = engine.store.write().await?;
    if let Some(submission) = &submission {
        submission.put(&mut tx).await?;
    }
    let mut task = tx.task(&task.id).await?;
    (task.submission, task.part.result) = (submission.as_ref().map(|_| number), Some(result));
    tx.save(&mut task).await?;
    if !left_out.is_empty() {
        let notice = format!(
            "Its changes inside {} will not land, because a commit cannot hold a submodule's files. They are still in its worktree.",
            left_out.join(", ")
        );
        tx.raise(&task, InboxKind::Notice, &notice, Vec::new()).await?;
    }
    tx.commit().await?;
    Ok(Ok(submission))
}

async fn run_check(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
    mut submission: SubmissionRow,
) -> Result<Outcome> {
    if task.settings.check.is_none() || submission.checked.0.as_ref().is_some_and(|checked| checked.passed) {
        return Ok(Outcome::Passed);
    }
    let lane = lanes::for_check(engine, project, task).await;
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
    if submission.number == 0 {
        return Ok(outcome);
    }
    submission.checked = Json(Some(checked.result));
    let mut tx = engine.store.write().await?;
    submission.put(&mut tx).await?;
    tx.commit().await?;
    Ok(outcome)
}
