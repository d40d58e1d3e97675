//! Which tasks a dependency may name, and who stands in for one that was thrown away.

use std::collections::HashMap;

use coppice_core::order::{Index, Node};
use coppice_core::{Error, ProjectId, Result, TaskId, text};

use crate::store::{TaskRow, Tx};
use crate::tasks::caller::Context;

pub fn node(task: &TaskRow) -> Node {
    Node {
        id: Some(task.id.clone()),
        name: task.name.clone(),
        title: task.title.clone(),
        plan: task.plan.clone(),
        alias: None,
    }
}

/// Those of a project's tasks that the caller may wait for.
pub fn known_tasks(cx: &Context, tasks: &[TaskRow]) -> Vec<Node> {
    let may_name = |task: &&TaskRow| {
        task.plan.is_some() || cx.caller.as_ref().is_none_or(|caller| task.owners.contains(&caller.id))
    };
    tasks.iter().filter(|task| !task.phase().is_discarded()).filter(may_name).map(node).collect()
}

/// Turns each name of the form `PROJECT:TASK` into an id, and adds the tasks of other projects that are named to `known`.
pub async fn with_other_projects(
    cx: &Context,
    tx: &mut Tx,
    own: &ProjectId,
    names: Vec<String>,
    known: &mut Vec<Node>,
) -> Result<Vec<String>> {
    let mut resolved = Vec::new();
    for name in names {
        let other = match name.split_once(':') {
            _ if !cx.is_human() => None,
            Some((project, task)) => find_in(tx, project.trim(), task.trim()).await?,
            None => tx
                .find_task(&TaskId(name.clone()))
                .await?
                .filter(|task| task.project != *own)
                .map(|task| task.id),
        };
        resolved.push(other.as_ref().map_or(name, |id| id.0.clone()));
        if other.is_some() && !known.iter().any(|node| node.id == other) {
            known.push(Node { id: other, ..Node::default() });
        }
    }
    Ok(resolved)
}

/// `None` if there is no such project, since a title may have a colon too.
async fn find_in(tx: &mut Tx, project: &str, name: &str) -> Result<Option<TaskId>> {
    let mut projects = tx.projects().await?;
    projects.retain(|row| row.path == project || row.name().eq_ignore_ascii_case(project));
    let mut nodes = Vec::new();
    for row in &projects {
        nodes.extend(tx.tasks(&row.id).await?.iter().filter(|task| !task.phase().is_discarded()).map(node));
    }
    match Index::new(nodes.iter(), |_| true).find(name) {
        [place] => Ok(nodes[*place].id.clone()),
        _ if projects.is_empty() => Ok(None),
        found => Err(Error::invalid(
            format!(
                "`{}` names {} of the project {project}",
                text::one_line(name, 60),
                if found.is_empty() { "no task" } else { "more than one task" }
            ),
            "Give the task's id. `coppice list` shows it there.",
        )),
    }
}

/// Has whatever waits for one of the keys, in any project, wait for its heir instead.
pub async fn pass_on_dependants(tx: &mut Tx, heirs: &HashMap<&TaskId, &TaskRow>) -> Result<()> {
    if heirs.is_empty() {
        return Ok(());
    }
    for mut task in tx.unsubmitted().await?.into_iter().filter(|task| !task.has_begun()) {
        let id = task.id.clone();
        for earlier in task.after.iter_mut() {
            if let Some(heir) = heirs.get(earlier).filter(|heir| !heir.after.contains(&id)) {
                *earlier = heir.id.clone();
            }
        }
        tx.save(&mut task).await?;
    }
    Ok(())
}
