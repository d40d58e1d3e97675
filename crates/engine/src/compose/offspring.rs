//! Makes the tasks that nobody asks for by name: judges, and a pipeline's steps.

use coppice_core::{Result, TaskId, names, text};
use sqlx::types::Json;

use crate::engine::{Engine, random_id};
use crate::store::{Blueprint, PromptRow, TaskRow, Tx, now};

/// Queues a task beside `kin`: in its project, batch and tree, under its limits, and ahead of new work.
pub async fn queue(
    engine: &Engine,
    tx: &mut Tx,
    kin: &TaskRow,
    title: &str,
    blueprint: Blueprint,
) -> Result<TaskRow> {
    let Blueprint { prompt, agent, model, mode, timeout_s, part } = blueprint;
    let (id, folder) = (TaskId(random_id(7)), engine.home.data().join("worktrees").join(&kin.project.0));
    let mut name = names::slug(title);
    if tx.name_is_taken(&kin.project, &name).await? || folder.join(&name).exists() {
        name = format!("{name}-{id}");
    }
    let prefix = if kin.branch.starts_with("coppice-") { "coppice-" } else { "coppice/" };
    let mut task = TaskRow {
        project: kin.project.clone(),
        title: text::one_line(title, 200),
        batch: kin.batch.clone(),
        parent: kin.parent.clone(),
        owners: kin.owners.clone(),
        token: random_id(40),
        part: Json(part),
        environment: kin.environment.clone(),
        place: kin.place.clone(),
        search_path: kin.search_path.clone(),
        settings: kin.settings.clone(),
        position: tx.positions().await?.1 + 1,
        returned_at: Some(now()),
        branch: format!("{prefix}{name}"),
        worktree: folder.join(&name).display().to_string(),
        target: kin.target.clone(),
        state_since: now(),
        created_at: now(),
        id,
        name,
        agent,
        model,
        mode,
        timeout_s,
        ..TaskRow::default()
    };
    // With no agent to say anything, its prompt stands as its result.
    task.summary = task.part.agentless.then(|| prompt.clone());
    tx.save(&mut task).await?;
    PromptRow { task: task.id.clone(), text: prompt }.put(tx).await?;
    Ok(task)
}
