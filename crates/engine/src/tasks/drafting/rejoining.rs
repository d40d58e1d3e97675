//! A folder that is imported again adds to its unfinished batch, so that one limit holds for all of its plans.

use std::collections::HashSet;
use std::path::Path;

use coppice_api::calls::Spawn;
use coppice_core::{Join, Result, State};

use super::Drafter;
use super::import::Import;
use crate::store::{BatchRow, TaskRow, Tx};
use crate::tasks::batches::set_batch;
use crate::tasks::caller::Context;
use crate::tasks::editing;

/// The batch that the import belongs to, if it has one. A limit or a check that the request gives is applied to it.
pub async fn join(
    cx: &Context,
    tx: &mut Tx,
    drafter: &Drafter<'_>,
    request: &Spawn,
    import: &Import,
) -> Result<Option<BatchRow>> {
    let has_rules = request.join.unwrap_or_default() != Join::All
        || request.budget_usd.is_some()
        || request.deadline_s.is_some();
    // A coordinator's own limit covers all of its batches.
    if import.plans.is_empty()
        || has_rules
        || request.chain
        || request.gather
        || request.reduce.is_some()
        || cx.caller.is_some()
    {
        return Ok(None);
    }
    let folders: HashSet<_> = import.plans.iter().map(|entry| Path::new(&entry.path).parent()).collect();
    let is_sibling = |task: &&TaskRow| {
        let is_unfinished =
            !matches!(task.state(), State::Proposed | State::Landed | State::Done | State::Closed);
        let is_in_folder = task.plan.as_ref().is_some_and(|plan| folders.contains(&Path::new(plan).parent()));
        is_unfinished && is_in_folder && task.workspace.target == drafter.start.target
    };
    let tasks = tx.recent_tasks(&drafter.project.id, 0).await?;
    let Some(id) = tasks.iter().rev().filter(is_sibling).find_map(|task| task.batch.as_ref()) else {
        return Ok(None);
    };
    if !tx.batch(id).await?.is_some_and(|batch| batch.rules.is_plain()) {
        return Ok(None);
    }
    if request.max_parallel.is_some() {
        set_batch(cx, tx, id, request.max_parallel, None).await?;
    }
    if let Some(check) = &request.check {
        let members: Vec<_> = tx
            .tasks_of_batch(id)
            .await?
            .into_iter()
            .filter(|task| !task.has_passed() && task.state() != State::Closed)
            .collect();
        for member in members {
            let mut task = tx.task(&member.id).await?;
            editing::set_check(tx, &mut task, check).await?;
        }
    }
    tx.batch(id).await
}
