//! A run that ended well and changed nothing has not always done its task.

use coppice_core::task::Cause;
use coppice_core::{InboxKind, Purpose, Result, Role};

use crate::engine::Engine;
use crate::runner;
use crate::store::{TaskRow, Tx};

fn how_to_allow(engine: &Engine, task: &TaskRow) -> String {
    let cli = runner::agent_of(engine, task).ok().and_then(|agent| agent.driver());
    let own_way = cli.map_or("change its settings", |cli| cli.about().to_allow);
    format!("To allow that, run it with --unattended or without --print, or {own_way}.")
}

/// Why the task cannot count as done, if it cannot.
pub fn explain(engine: &Engine, task: &TaskRow) -> Option<Cause> {
    let composition = &task.composition;
    let was_to_change_files = task.role == Role::Worker
        && task.builds() > 0
        && !task.conversation
        && !composition.is_read_only()
        && !matches!(composition.purpose, Purpose::Judge | Purpose::Loser);
    if task.submission.is_some() || composition.is_accepted || !was_to_change_files {
        return None;
    }
    let words = task.summary.clone().or(task.reply.clone()).unwrap_or_default();
    let what = task.run.observed.refusals.clone();
    if !what.is_empty() {
        return Some(Cause::Refused { what, how: how_to_allow(engine, task), words });
    }
    (task.plan.is_some() && composition.purpose == Purpose::Work).then_some(Cause::ChangedNothing { words })
}

/// For work that goes to review all the same.
pub async fn mention_refusals(engine: &Engine, tx: &mut Tx, task: &TaskRow) -> Result<()> {
    let refusals = &task.run.observed.refusals;
    if refusals.is_empty() || task.submission.is_none() || !task.facts().may_land() {
        return Ok(());
    }
    let mut text = format!(
        "Its work may be incomplete, because in print mode its agent cannot ask, and was refused: {}. {}",
        refusals.join(", "),
        how_to_allow(engine, task)
    );
    if let Some(open) = tx.open_items(&task.id).await?.into_iter().find(|item| item.kind == InboxKind::Notice)
    {
        text = if open.text.contains(&text) { open.text } else { format!("{}\n\n{text}", open.text) };
    }
    tx.raise(task, InboxKind::Notice, &text).await.map(drop)
}
