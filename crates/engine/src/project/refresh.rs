//! Brings a task up to date with the project's settings and with its plan's file.

use std::path::Path;

use coppice_api::ProjectSettings;
use coppice_core::gate::Gate;
use coppice_core::plan::{self, Plan};
use coppice_core::{Result, limits, template};
use sha2::{Digest, Sha256};

use super::Layers;
use crate::engine::Engine;
use crate::store::{PlanRow, ProjectRow, PromptRow, TaskRow, Tx};
use crate::support::{OrWarn, files};

pub async fn tip_of(engine: &Engine, project: &ProjectRow, task: &TaskRow) -> Result<Option<String>> {
    let repo = project.repo();
    let task = task.clone();
    engine.git(move || task.target_tip(&repo)).await
}

/// The settings that the task would get today. Where those are broken or not yet trusted, it keeps its own.
pub async fn settings_at(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
    tip: &str,
) -> ProjectSettings {
    let own_check = (!task.place.has_projects_check).then(|| task.settings.check.clone().unwrap_or_default());
    let read = async { Layers::read(engine, &engine.config()?, project, tip).await?.resolve(own_check) };
    read.await.or_warn("read a project's settings").unwrap_or_else(|| task.settings.0.clone())
}

pub async fn settings(engine: &Engine, task: &TaskRow) -> Result<ProjectSettings> {
    let project = engine.store.read().await?.project(&task.project).await?;
    Ok(match tip_of(engine, &project, task).await? {
        Some(tip) => settings_at(engine, &project, task, &tip).await,
        None => task.settings.0.clone(),
    })
}

/// `None` if the file has gone or cannot be read as a plan, as for a moment while an editor saves it.
pub fn read_plan(plan: &PlanRow) -> Option<Plan> {
    let file = Path::new(plan.file.as_ref()?);
    let bytes = files::read_bounded(file, "a plan").ok()?;
    let read = plan::parse(&file.file_stem()?.to_string_lossy(), &bytes).ok()?;
    (read.text.len() <= limits::PROMPT_BYTES).then_some(read)
}

pub fn hash(plan: &str) -> String {
    format!("{:x}", Sha256::digest(plan))
}

/// Makes the prompt of a task that has not begun afresh, if its plan or its instruction has changed.
pub async fn prompt(
    engine: &Engine,
    project: &ProjectRow,
    task: &TaskRow,
    settings: &ProjectSettings,
    tip: &str,
) -> Result<()> {
    if task.plan.is_none() {
        return Ok(());
    }
    let Some(known) = engine.store.read().await?.plan(&task.id).await?.filter(|plan| plan.file.is_some())
    else {
        return Ok(());
    };
    let edited = read_plan(&known).filter(|plan| plan.text != known.text);
    if edited.is_none() && settings.instruction == task.settings.instruction {
        return Ok(());
    }
    let instruction = match &known.template {
        Some(template) => template.clone(),
        None => super::instruction(engine, project, settings, tip).await?,
    };
    let mut tx = engine.store.write().await?;
    let mut task = tx.task(&task.id).await?;
    let text = match edited {
        Some(plan) => {
            task.title = plan.title;
            plan.text
        }
        None => known.text.clone(),
    };
    let prompt =
        template::for_plan(&instruction, &task.title, task.plan.as_deref().unwrap_or_default(), &text);
    set_prompt(&mut tx, &task, prompt).await?;
    task.plan_hash = Some(hash(&text));
    tx.save(&mut task).await?;
    PlanRow { text, ..known }.put(&mut tx).await?;
    tx.commit().await
}

pub async fn set_prompt(tx: &mut Tx, task: &TaskRow, prompt: String) -> Result<()> {
    let text = prompt + &task.composition.gate.as_ref().map(Gate::notice).unwrap_or_default();
    tx.touch(task);
    PromptRow { task: task.id.clone(), text }.put(tx).await
}
