//! Finds a project's commands for `coppice init`, and tries them just as a check would run them.

use std::sync::Arc;

use coppice_api::calls::Inspect;
use coppice_api::{Inspection, ProjectSettings, Trial, TrialOutcome};
use coppice_core::{Error, ErrorCode, Occasion, Result, TaskId, commands, limits, text};
use sqlx::types::Json;

use super::caller::Context;
use super::drafting::Start;
use crate::engine::Engine;
use crate::environment::Environment;
use crate::jobs::Job;
use crate::jobs::command::Ran;
use crate::project::{self, Layers};
use crate::store::{Place, ProjectRow, TaskRow, WorkspaceRow};
use crate::support::{files, random_id};
use crate::workspace::Scratch;

pub async fn inspect(cx: &Context, request: Inspect) -> Result<Inspection> {
    let config = cx.fresh_config()?;
    let project = cx.project().await?;
    let start = Start::find(cx, &project, request.target).await?;
    let layers = Layers::read(cx, &config, &project, &start.tip).await?;
    let has_workflow = |layer: &ProjectSettings| {
        let commands = [&layer.setup, &layer.check, &layer.test];
        commands.iter().any(|command| command.is_some()) || layer.interview.is_some() || layer.agent.is_some()
    };
    let is_set_up = has_workflow(&layers.own) || has_workflow(&layers.repository);
    let settings = match layers.resolve(None) {
        Err(error) if error.code == ErrorCode::Untrusted && request.try_them != Some(true) => {
            ProjectSettings::default()
        }
        settings => settings?,
    };
    let repo = project.repo();
    let tip = start.tip.clone();
    let find = move || {
        let read = |name: &str| {
            repo.file(&tip, name)
                .ok()
                .flatten()
                .and_then(|bytes| text::decode(&bytes).ok())
                .unwrap_or_default()
        };
        Ok(commands::find(&repo.names_in(&tip, "")?.unwrap_or_default(), read))
    };
    let found = cx.git(find).await?;

    // What was typed outranks what is saved, and that outranks what is found.
    let is_command = |command: &String| !command.trim().is_empty();
    let setup = request
        .setup
        .clone()
        .or(settings.setup.clone())
        .or(Some(found.setup.join(" && ")))
        .filter(is_command);
    let given_check = request.check.clone().or(settings.check.clone());
    let found_test = Some(found.test.join(" && ")).filter(|_| given_check.is_none());
    let test = request.test.clone().or(settings.test.clone()).or(found_test).filter(is_command);
    let checks = match &given_check {
        Some(check) => Some(check.clone()).filter(is_command).into_iter().collect(),
        None => found.lint.into_iter().chain(test.clone()).collect(),
    };
    let mut inspection = Inspection {
        target: start.target.clone(),
        is_set_up,
        setup,
        checks,
        test,
        trials: None,
        agent: settings.agent.clone().unwrap_or(config.default_agent),
        max_parallel: settings.max_parallel.unwrap_or(limits::DEFAULT_MAX_PARALLEL),
        instruction: project::instruction(cx, &project, &settings, &start.tip).await?,
        interview: settings.interview,
        second_opinion: settings.second_opinion.clone(),
    };
    if request.try_them == Some(true) {
        let trials = try_all(cx, project, start, settings, &inspection).await?;
        // A check that is red on the target would send every task back. One that the user chose is theirs to keep.
        let is_fit = |command: &String| match trials
            .iter()
            .find(|trial| trial.command == *command)
            .map(|trial| trial.outcome)
        {
            Some(TrialOutcome::Passed) => true,
            Some(TrialOutcome::Failed) => [&given_check, &request.test].contains(&&Some(command.clone())),
            Some(TrialOutcome::CannotRun) | None => false,
        };
        inspection.setup = inspection.setup.filter(is_fit);
        inspection.test = inspection.test.filter(is_fit);
        inspection.checks.retain(is_fit);
        inspection.trials = Some(trials);
    }
    Ok(inspection)
}

async fn try_all(
    cx: &Context,
    project: ProjectRow,
    start: Start,
    settings: ProjectSettings,
    inspection: &Inspection,
) -> Result<Vec<Trial>> {
    let mut tx = cx.store.write().await?;
    project.put(&mut tx).await?;
    tx.commit().await?;
    // A job works for a task, so here is one that is never stored.
    let task = TaskRow {
        id: TaskId(random_id(7)),
        project: project.id.clone(),
        place: Json(Place {
            checkout: Some(cx.checkout(&project).await?.display().to_string()),
            ..Place::default()
        }),
        settings: Json(ProjectSettings { setup: inspection.setup.clone(), ..settings }),
        workspace: WorkspaceRow { target: start.target, ..WorkspaceRow::default() },
        ..TaskRow::default()
    };
    let mut commands = inspection.checks.clone();
    commands.extend(inspection.test.clone().filter(|test| !commands.contains(test)));
    let environment = Arc::new(cx.environment(Some(&project)).await?);

    // If the caller goes, this future is dropped. The commands must then be stopped, and not just forgotten.
    let (sender, receiver) = tokio::sync::oneshot::channel();
    let engine = cx.engine.clone();
    cx.spawn(async move {
        let mut sender = sender;
        let job = job_for(&engine, project, task, environment);
        let mut work = Box::pin(run(&job, &start.tip, commands));
        let trials = tokio::select! {
            trials = &mut work => trials,
            () = sender.closed() => {
                job.control.stop();
                work.await
            }
        };
        files::discard(&engine.home.task(&job.task.id));
        // It fails only if the caller has gone.
        sender.send(trials).ok();
    });
    receiver
        .await
        .map_err(|_| Error::new(ErrorCode::EngineUnavailable, "The engine stopped meanwhile", "Try again."))?
}

fn job_for(engine: &Engine, project: ProjectRow, task: TaskRow, environment: Arc<Environment>) -> Job<'_> {
    Job { engine, project, environment, control: engine.jobs.begin(&task.id), task }
}

/// If setup fails, nothing else is tried.
async fn run(job: &Job<'_>, tip: &str, commands: Vec<String>) -> Result<Vec<Trial>> {
    let scratch = Scratch::for_check(job).await?;
    let mut trials = Vec::new();
    let mut commands = commands.into_iter();
    // Setup runs before each command, so it is tried together with the first.
    if let Some(setup) = job.task.settings.setup.clone() {
        let first = commands.next();
        let began = crate::store::now();
        let ran = scratch.check(tip, first.as_deref().unwrap_or("true"), None, Occasion::Trial).await?;
        if ran.is_setup {
            return Ok(vec![Trial { command: setup, ..trial(&ran) }]);
        }
        trials.push(Trial {
            command: setup,
            outcome: TrialOutcome::Passed,
            duration_ms: crate::store::now() - began - ran.result.duration_ms,
            log: String::new(),
        });
        trials.extend(first.map(|command| Trial { command, ..trial(&ran) }));
    }
    for command in commands {
        trials.push(Trial {
            command: command.clone(),
            ..trial(&scratch.check(tip, &command, None, Occasion::Trial).await?)
        });
    }
    Ok(trials)
}

fn trial(ran: &Ran) -> Trial {
    let outcome = match ran.result.passed {
        true => TrialOutcome::Passed,
        false if ran.cannot_run() => TrialOutcome::CannotRun,
        false => TrialOutcome::Failed,
    };
    let log = if ran.result.passed { "" } else { text::tail(ran.log.trim(), 1500) };
    Trial {
        command: ran.result.command.clone(),
        outcome,
        duration_ms: ran.result.duration_ms,
        log: log.into(),
    }
}
