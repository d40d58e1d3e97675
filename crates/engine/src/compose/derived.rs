//! Makes the tasks that nobody asks for by name: judges, and a pipeline's steps.

use coppice_core::{Actor, Result, TaskId, names, text};
use sqlx::types::Json;

use crate::engine::Engine;
use crate::store::{Blueprint, PromptRow, TaskRow, Tx, WorkspaceRow, now};
use crate::support::random_id;

/// Queues a task beside `template`: in its project, batch and tree, under its limits, and ahead of new work.
pub async fn queue(
    engine: &Engine,
    tx: &mut Tx,
    template: &TaskRow,
    title: &str,
    blueprint: Blueprint,
) -> Result<TaskRow> {
    let Blueprint { prompt, agent, model, mode, timeout_s, composition } = blueprint;
    let id = TaskId(random_id(7));
    let folder = engine.home.data().join("worktrees").join(&template.project.0);
    let mut name = names::slug(title);
    if tx.name_is_taken(&template.project, &name).await? || folder.join(&name).exists() {
        name = format!("{name}-{id}");
    }
    let prefix = if template.workspace.branch.starts_with("coppice-") { "coppice-" } else { "coppice/" };
    let mut task = TaskRow {
        project: template.project.clone(),
        title: text::one_line(title, 200),
        batch: template.batch.clone(),
        parent: template.parent.clone(),
        owners: template.owners.clone(),
        token: random_id(40),
        composition: Json(composition),
        environment: template.environment.clone(),
        place: template.place.clone(),
        search_path: template.search_path.clone(),
        settings: template.settings.clone(),
        position: tx.positions().await?.1 + 1,
        workspace: WorkspaceRow {
            branch: format!("{prefix}{name}"),
            path: folder.join(&name).display().to_string(),
            target: template.workspace.target.clone(),
            ..WorkspaceRow::default()
        },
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
    task.summary = task.composition.agentless.then(|| prompt.clone());
    tx.insert(&mut task, Actor::Coppice).await?;
    PromptRow { task: task.id.clone(), text: prompt }.put(tx).await?;
    Ok(task)
}
