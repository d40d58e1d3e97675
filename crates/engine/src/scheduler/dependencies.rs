//! Which queued tasks wait for other tasks, and which of them would wait for ever.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use coppice_core::{Purpose, Result, State, TaskId};

use crate::store::{Checkout, Db, TaskRow};

#[derive(Default)]
pub struct Waits {
    pub reasons: HashMap<TaskId, String>,
    pub blocked: HashSet<TaskId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Landed,
    Passed,
    /// However it went.
    Ended,
}

/// Only a task that has yet to choose its base waits for others. A judge's subject waits for it.
fn needs(task: &TaskRow) -> Vec<(TaskId, Need)> {
    if task.state() != State::Queued
        || task.is_interview()
        || task.has_begun()
        || task.composition.purpose == Purpose::Judge
    {
        return Vec::new();
    }
    let composition = &task.composition;
    let has_cursor = matches!(task.composition.purpose, Purpose::Step | Purpose::Gather);
    // A reducer does without a failed input, but not without the work that it continues.
    let need = |id: &TaskId| {
        if composition.tolerant && (has_cursor || composition.from.as_ref() != Some(id)) {
            Need::Ended
        } else {
            Need::Passed
        }
    };
    let results = composition
        .input_tasks()
        .into_iter()
        .chain(composition.from.clone())
        .map(|id| (id.clone(), need(&id)));
    task.after.iter().map(|id| (id.clone(), Need::Landed)).chain(results).collect()
}

pub async fn survey(db: &mut Db, active: &[Arc<TaskRow>]) -> Result<Waits> {
    let waiting: Vec<_> =
        active.iter().map(|task| (task, needs(task))).filter(|(_, needs)| !needs.is_empty()).collect();
    let mut waits = Waits::default();
    let mut at_rest = HashMap::new();
    if waiting.is_empty() {
        return Ok(waits);
    }
    let active: HashMap<_, _> = active.iter().map(|task| (&task.id, &**task)).collect();
    let mut behind: HashMap<&TaskId, Vec<&TaskId>> = HashMap::new();
    let mut stuck = Vec::new();
    for (task, needs) in &waiting {
        for (id, need) in needs {
            if !active.contains_key(id) && !at_rest.contains_key(id) {
                at_rest.insert(id, db.task(id).await?);
            }
            let other = active.get(id).copied().unwrap_or_else(|| &at_rest[id]);
            if *need == Need::Ended {
                if other.state() == State::Interviewing {
                    waits
                        .reasons
                        .entry(task.id.clone())
                        .or_insert_with(|| format!("waiting for the result of {}", other.name));
                }
                continue;
            }
            behind.entry(id).or_default().push(&task.id);
            if let Some(why) = obstacle(other, *need) {
                waits.reasons.insert(task.id.clone(), why);
                stuck.push(&task.id);
                break;
            } else if *need == Need::Landed && !other.phase().is_complete() {
                waits
                    .reasons
                    .entry(task.id.clone())
                    .or_insert_with(|| format!("waiting for {} to land", other.name));
            } else if *need == Need::Passed && !other.has_passed() {
                waits
                    .reasons
                    .entry(task.id.clone())
                    .or_insert_with(|| format!("waiting for the result of {}", other.name));
            }
        }
    }
    while let Some(id) = stuck.pop() {
        if waits.blocked.insert(id.clone()) {
            stuck.extend(behind.get(id).into_iter().flatten());
        }
    }
    for (task, needs) in &waiting {
        let is_at_work = |other: &&&TaskRow| {
            let has_the_worktree =
                task.composition.takes_over && task.composition.from.as_ref() == Some(&other.id);
            (other.phase().is_at_work() && !waits.blocked.contains(&other.id))
                || (has_the_worktree
                    && (other.has_process() || other.workspace.checkout == Checkout::Returning))
        };
        let mut others = needs
            .iter()
            .filter(|(_, need)| *need != Need::Landed)
            .filter_map(|(id, _)| active.get(id))
            .filter(is_at_work);
        if let Some(first) = others.next() {
            let reason = match others.filter(|other| other.id != first.id).count() {
                0 => format!("waiting for the result of {}", first.name),
                more => format!("waiting for the results of {} and {more} more", first.name),
            };
            waits.reasons.entry(task.id.clone()).or_insert(reason);
        }
    }
    Ok(waits)
}

/// Why `other` will never meet the need by itself.
fn obstacle(other: &TaskRow, need: Need) -> Option<String> {
    let is_lost = if need == Need::Landed {
        other.phase().is_discarded()
    } else {
        other.state() == State::Closed && !other.has_passed()
    };
    let how = if other.phase().reverted().is_some() {
        "which was reverted".into()
    } else {
        format!("whose state is {}", other.state())
    };
    (is_lost || matches!(other.state(), State::Failed | State::Stopped))
        .then(|| format!("blocked: it comes after {}, {how}", other.name))
}
