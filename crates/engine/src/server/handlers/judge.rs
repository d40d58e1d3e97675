//! Filters and ranks finished tasks' results.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Duration;

use coppice_api::calls::Judge;
use coppice_api::{Judged, Ranked};
use coppice_core::gate::{Gate, Verdict};
use coppice_core::{Grade, Purpose, Result};
use tokio::time::{Instant, timeout_at};

use crate::compose::judging;
use crate::store::TaskRow;
use crate::tasks::caller::Context;
use crate::tasks::drafting::Drafter;

pub async fn judge(cx: &Context, request: Judge) -> Result<Judged> {
    let mut drafter = Drafter::new(cx, None, None).await?;
    let mut subjects = Vec::new();
    let mut positions = HashMap::new();
    let mut leases = Vec::new();
    for task in cx.find_all(&request.tasks).await? {
        if task.composition.purpose != Purpose::Judge && !positions.contains_key(&task.id) {
            leases.push(cx.renew_environment(&task).await?);
            positions.insert(task.id.clone(), subjects.len());
            subjects.push((drafter.gate_for(request.gate.clone(), &task).await?, task));
        }
    }
    let mut commits = cx.store.commits();
    let deadline = Instant::now() + Duration::from_secs(request.timeout_s.into());
    let mut judged = Judged::default();
    let mut again = request.again;
    loop {
        commits.catch_up();
        subjects = collect(cx, subjects, std::mem::take(&mut again), &mut judged).await?;
        if subjects.is_empty() || timeout_at(deadline, commits.next()).await.is_err() {
            break;
        }
    }
    judged.pending = subjects.into_iter().map(|(_, task)| task.id).collect();
    for list in [&mut judged.passed, &mut judged.rejected] {
        list.sort_by_key(|ranked| (Reverse(ranked.verdict.rank()), positions.get(&ranked.id).copied()));
    }
    Ok(judged)
}

/// Adds the verdicts that are in, and returns the subjects that still wait for one.
async fn collect(
    cx: &Context,
    subjects: Vec<(Gate, TaskRow)>,
    again: bool,
    judged: &mut Judged,
) -> Result<Vec<(Gate, TaskRow)>> {
    let mut tx = cx.store.write().await?;
    let mut waiting = Vec::new();
    for (gate, task) in subjects {
        let task = tx.task(&task.id).await?;
        let verdict = match task.result().filter(|result| result.run == task.run.number) {
            _ if task.state().is_busy() => None,
            Some(_) => judging::request(&mut tx, &task, &gate, false, again).await?,
            None => Some(Verdict::new(
                Grade::Unknown,
                format!("It has no result: its state is {}.", task.state()),
            )),
        };
        match verdict {
            Some(verdict) => {
                let list = if verdict.passes() { &mut judged.passed } else { &mut judged.rejected };
                list.push(Ranked { id: task.id, title: task.title, verdict });
            }
            None => waiting.push((gate, task)),
        }
    }
    tx.commit().await.map(|()| waiting)
}
