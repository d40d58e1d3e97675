//! Starts, shows and resumes pipelines' runs. `compose::pipeline` walks them.

use std::path::Path;

use coppice_api::calls::{GetPipeline, ResumePipeline, RunPipeline};
use coppice_api::{PipelineRun, RunStep};
use coppice_core::pipeline::{Cursor, Move, Pipeline};
use coppice_core::task::Event;
use coppice_core::{
    BatchId, Error, ErrorCode, InboxKind, Result, RunState, json, limits, names, sandbox, text,
};
use sqlx::types::Json;

use crate::compose::pipeline;
use crate::project;
use crate::project::library::{Author, Entry, Library, Shelf};
use crate::store::*;
use crate::tasks::batches::{batch_with, new_batch, scoped_key, set_allowance};
use crate::tasks::caller::Context;
use crate::tasks::drafting::{Drafter, script};
use crate::tasks::view;

pub async fn run_pipeline(cx: &Context, request: RunPipeline) -> Result<PipelineRun> {
    limits::check_budget(request.budget_usd, request.deadline_s)?;
    let mut drafter = Drafter::new(cx, request.target.clone(), None).await?;
    drafter.is_dry = request.dry_run;
    let (pipeline, author) = load(&mut drafter, &request).await?;
    // An agent may tighten the allowance that a person's file sets, and not loosen it.
    let is_bound = author != Author::Agent && !cx.is_human();
    let budget = request
        .budget_usd
        .filter(|usd| !is_bound || pipeline.budget.is_none_or(|most| *usd < most))
        .or(pipeline.budget);
    let deadline = request
        .deadline_s
        .filter(|seconds| !is_bound || pipeline.deadline_seconds.is_none_or(|most| *seconds < most));
    drafter.is_budgeted = budget.is_some();
    let (mut script, mut template) = script::write(&mut drafter, &pipeline, &request).await?;
    script.warnings = std::mem::take(&mut drafter.warnings);
    let project = &drafter.project;
    let key = scoped_key(cx, &request.key);
    let mut batch =
        new_batch(cx, project, script.name.clone(), key, budget, deadline.or(pipeline.deadline_seconds));
    batch.rules.is_agents_own &= !is_bound;
    if request.dry_run {
        return Ok(PipelineRun { id: None, ..describe(&script, &batch, &Cursor::default()) });
    }

    drafter.keep_environment()?;
    let mut tx = cx.store.write().await?;
    if let Some(batch) = batch_with(&mut tx, project, &batch.key).await? {
        return show(&mut tx, &batch.id).await;
    }
    project.put(&mut tx).await?;
    batch.put(&mut tx).await?;
    ScriptRow { batch: batch.id.clone(), script: Json(script.clone()) }.put(&mut tx).await?;
    template.batch = Some(batch.id.clone());
    template.workspace.branch = drafter.branch_prefix().into();
    let mut run = PipelineRunRow { batch: batch.id.clone(), ..PipelineRunRow::default() };
    run.progress.commit = drafter.start.tip.clone();
    let first = run.progress.cursor.begin(&script.graph);
    pipeline::make(cx, &mut tx, &mut run, &script, &template, first).await?;
    let shown = show(&mut tx, &batch.id).await?;
    tx.commit().await.map(|()| shown)
}

/// Reads the pipeline, and settles whether it may do what it asks on this machine.
async fn load(drafter: &mut Drafter<'_>, request: &RunPipeline) -> Result<(Pipeline, Author)> {
    let (entry, is_handed_over) = match (&request.pipeline, &request.definition) {
        (Some(reference), None) => open(drafter, reference).await?,
        (None, Some(definition)) => {
            let bytes =
                definition.as_str().map_or_else(|| definition.to_string(), str::to_owned).into_bytes();
            let author = if drafter.cx.is_human() { Author::User } else { Author::Agent };
            (Entry { file: "pipeline".into(), bytes, author }, false)
        }
        _ => {
            return Err(Error::invalid(
                "It is not clear which pipeline to run",
                "Give either `pipeline` or `definition`.",
            ));
        }
    };
    let (mut pipeline, warnings) = Pipeline::from_json(&entry.file, json::parse(&entry.file, &entry.bytes)?)?;
    drafter.warnings = warnings;
    let stem = Path::new(&entry.file).file_stem().unwrap_or_default().to_string_lossy();
    pipeline.name = text::one_line(if pipeline.name.trim().is_empty() { &stem } else { &pipeline.name }, 60);
    let powers = pipeline.powers(&drafter.check_names());
    match entry.author {
        // Its commands are weighed one by one, with its gates.
        Author::Agent => script::refuse_powers(&pipeline)?,
        // Whoever hands a file over has chosen its variables, as they would a script's.
        Author::Repository
            if !(is_handed_over && powers.iter().all(|power| power.starts_with(sandbox::SETS))) =>
        {
            let trusted = project::require_trust(drafter.cx, &drafter.project, &entry.file, powers).await;
            drafter.needs(trusted)?;
        }
        _ => {}
    }
    drafter.may_command |= entry.author != Author::Agent;
    Ok((pipeline, entry.author))
}

/// The file, and whether the human named it by its path.
async fn open(drafter: &mut Drafter<'_>, reference: &str) -> Result<(Entry, bool)> {
    let is_human = drafter.cx.is_human();
    let reference = reference.to_owned();
    let root = drafter.project.repo().root;
    let path = root.join(&reference);
    let is_path = !names::is_plain(&reference) || reference.to_lowercase().ends_with(".json");
    if is_path && !is_human && !path.canonicalize().is_ok_and(|real| real.starts_with(&root)) {
        let hint = "Name one from `catalog`, or give its `definition`.";
        return Err(Error::new(
            ErrorCode::NotFound,
            format!("There is no file {reference} in the user's checkout"),
            hint,
        ));
    }
    if is_path && is_human {
        drafter.library.beside(&path);
    }
    let look = move |library: &Library| match is_path {
        true => library.open(&path),
        false => library
            .find(Shelf::Pipelines, &reference)?
            .ok_or_else(|| library.missing(Shelf::Pipelines, &reference, Vec::new())),
    };
    let mut entry = drafter.consult(look).await?;
    // No person has vouched for a file that an agent picked out of the repository.
    if is_path && !is_human {
        entry.author = Author::Repository;
    }
    Ok((entry, is_path && is_human))
}

pub async fn pipeline(cx: &Context, request: GetPipeline) -> Result<PipelineRun> {
    let id = find(cx, &request.run).await?;
    show(&mut cx.store.read().await?, &id).await
}

/// A run is named by its batch, or by any of its tasks.
async fn find(cx: &Context, reference: &str) -> Result<BatchId> {
    let batch = match cx.find_batch(reference).await? {
        Some((batch, _)) => Some(batch.id),
        None => cx.find(reference).await.ok().and_then(|task| task.batch),
    };
    let run = cx.store.read().await?.pipeline_run(&batch.unwrap_or_default()).await?;
    run.map(|run| run.batch).ok_or_else(|| {
        let message = format!("There is no pipeline run `{}`", text::one_line(reference, 60));
        Error::new(ErrorCode::NotFound, message, "`coppice list` shows each run's batch.")
    })
}

pub async fn resume_pipeline(cx: &Context, request: ResumePipeline) -> Result<PipelineRun> {
    let id = find(cx, &request.run).await?;
    let first = cx.store.read().await?.tasks_of_batch(&id).await?.into_iter().next().unwrap_or_default();
    let _lease = cx.renew_environment(&first).await?;
    let mut tx = cx.store.write().await?;
    let mut run = tx.pipeline_run(&id).await?.unwrap_or_default();
    let script = tx.script(&id).await?.script.0;
    let tasks = tx.tasks_of_batch(&id).await?;
    let refuse = |why: &str, hint: &str| {
        Err(Error::new(ErrorCode::WrongState, format!("Cannot resume {id}: {why}"), hint))
    };
    if run.state == RunState::Running || tasks.iter().any(|task| task.state().is_busy()) {
        return refuse("it is still running", &format!("Let it end, or run `coppice stop {id}`."));
    }
    let from = request.from.unwrap_or_else(|| run.progress.step.clone());
    let next = match script.graph.find(&from) {
        Some(step) => {
            run.progress.cursor.step = step;
            Move::Step
        }
        None if from.eq_ignore_ascii_case("end") => Move::Finished,
        None => {
            let steps: Vec<_> = (0..script.steps.len().min(20)).map(|step| script.graph.id(step)).collect();
            let message = format!("The pipeline has no step `{}`", text::one_line(&from, 60));
            return Err(Error::invalid(message, format!("Use one of {}, or end.", steps.join(", "))));
        }
    };
    set_allowance(cx, &mut tx, &id, request.budget_usd, request.deadline_s).await?;
    let rules = tx.batch(&id).await?.unwrap_or_default().rules.0;
    let spent = tx.spent(&id).await?.cost_usd.unwrap_or(0.0);
    if next == Move::Step && rules.budget_usd.is_some_and(|budget| spent >= budget - 1e-9) {
        return refuse(
            &format!("it has spent ${spent:.2}, which is all of its budget"),
            "Give a larger total with --budget.",
        );
    } else if next == Move::Step && rules.deadline_at.is_some_and(|deadline| deadline <= now()) {
        return refuse("its deadline has passed", "Give it more time with --deadline.");
    }
    let last = run.progress.visits.last().map(|visit| &visit.task);
    let last = tasks.iter().find(|task| Some(&task.id) == last).or(tasks.last()).cloned().unwrap_or_default();
    pipeline::take_stock(&mut run, &last);
    if let Some(mut result) =
        tasks.iter().find(|task| Some(&task.id) == run.progress.result.as_ref()).cloned()
    {
        pipeline::take_stock(&mut run, &result);
        if let Some(commit) = result.phase().landed() {
            run.progress.keeper = None;
            run.progress.commit = commit.into();
        } else {
            tx.advance(&mut result, Event::Superseded).await?;
        }
    }
    for task in &tasks {
        tx.clear(task, |kind| {
            matches!(kind, InboxKind::Failed | InboxKind::Notice | InboxKind::Idle | InboxKind::Stalled)
        })
        .await?;
    }
    run.progress.result = None;
    pipeline::make(cx, &mut tx, &mut run, &script, &last, next).await?;
    let shown = show(&mut tx, &id).await?;
    tx.commit().await.map(|()| shown)
}

async fn show(db: &mut Db, id: &BatchId) -> Result<PipelineRun> {
    let batch = db.batch(id).await?.unwrap_or_default();
    let run = db.pipeline_run(id).await?.unwrap_or_default();
    Ok(PipelineRun {
        progress: Some(view::progress(&run)),
        visits: run.progress.visits.clone(),
        usage: db.spent(id).await?,
        ..describe(&db.script(id).await?.script, &batch, &run.progress.cursor)
    })
}

fn describe(script: &Script, batch: &BatchRow, cursor: &Cursor) -> PipelineRun {
    let step = |(index, step): (usize, &Blueprint)| {
        let check = step
            .composition
            .gate
            .as_ref()
            .and_then(|gate| gate.check.as_deref())
            .filter(|_| step.composition.agentless);
        RunStep {
            id: script.graph.id(index).into(),
            agent: (!step.composition.agentless).then(|| step.agent.clone()),
            about: text::one_line(check.or(step.prompt.trim().lines().next()).unwrap_or_default(), 120),
            is_handler: script.graph.is_handler(index),
            retries: cursor.retries.get(&index).copied().unwrap_or(0),
            max_retries: script.graph.max_retries(index),
        }
    };
    PipelineRun {
        id: Some(batch.id.clone()),
        name: script.name.clone(),
        description: script.description.clone(),
        progress: None,
        steps: script.steps.iter().enumerate().map(step).collect(),
        edges: script.graph.edges(),
        visits: Vec::new(),
        usage: Default::default(),
        budget_usd: batch.rules.budget_usd,
        deadline_at: batch.rules.deadline_at,
        warnings: script.warnings.clone(),
    }
}
