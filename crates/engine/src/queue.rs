//! Turns rows into the scheduler's question. The reconciler acts on the answer, and views
//! quote it, so a task's stated reason for waiting is the real one.

use std::collections::HashMap;

use coppice_api::Slots;
use coppice_core::schedule::{self, Decision, Pool, Queued, Running};
use coppice_core::{Activity, Result, Role, State};

use crate::config::Config;
use crate::store::{Checkout, Db, TaskRow, now};

pub struct Queue {
    pub active: Vec<TaskRow>,
    pub decision: Decision,
    /// When a wait that depends only on time ends.
    pub next_change: Option<i64>,
    limits: HashMap<Pool, u32>,
    paused: Vec<Pool>,
}

pub fn pools(task: &TaskRow) -> Vec<Pool> {
    let owners = task.owners.iter().cloned().map(Pool::Coordinator);
    task.batch.iter().cloned().map(Pool::Batch).chain(owners).chain([Pool::Machine]).collect()
}

fn slots_taken(task: &TaskRow) -> Vec<Pool> {
    if task.role == Role::Worker { pools(task) } else { Vec::new() }
}

/// A dialog does not count: the human may answer it in the terminal, where no queue can hold the agent.
pub fn waits_on_human(task: &TaskRow) -> bool {
    let idle = matches!(task.activity, Some(Activity::Idle | Activity::Parked)) && task.seen.raised;
    task.state == State::Running && (task.asking.is_some() || idle)
}

impl Queue {
    /// With no usable config nothing starts, since the limits are unknown.
    pub async fn survey(db: &mut Db, config: &Result<Config>) -> Result<Self> {
        let active = db.active_tasks().await?;
        let mut queue = Self {
            active: Vec::new(),
            decision: Decision::default(),
            next_change: None,
            limits: HashMap::new(),
            paused: Vec::new(),
        };
        for pool in active.iter().flat_map(pools) {
            queue.learn(db, pool, config).await?;
        }
        let limited: Vec<_> =
            active.iter().filter(|task| task.retry_at.is_some_and(|at| at > now())).collect();
        queue.next_change = limited.iter().filter_map(|task| task.retry_at).min();
        let review_limit = config.as_ref().ok().and_then(|config| config.max_unreviewed);
        let review_limit = match review_limit {
            Some(limit) => (db.unreviewed().await? >= limit.get()).then_some(limit),
            None => None,
        };

        let mut queued = Vec::new();
        for task in active.iter().filter(|task| task.state == State::Queued) {
            let is_new = task.run == 0 && task.role == Role::Worker;
            let held = if let Err(error) = config {
                Some(error.message.clone())
            } else if task.ending.is_some() {
                Some("waiting for its last agent to end".into())
            } else if task.checkout == Checkout::Away {
                Some("waiting for its worktree to be restored".into())
            } else if pools(task).iter().any(|pool| queue.paused.contains(pool)) {
                Some("paused".into())
            } else if let Some(reason) = dependency(db, task).await? {
                Some(reason)
            } else if !task.has_process() && limited.iter().any(|other| other.agent == task.agent) {
                Some(format!("waiting out a rate limit on {}", task.agent))
            } else {
                review_limit
                    .filter(|_| is_new)
                    .map(|limit| format!("waiting for reviews: {limit} may be unreviewed (max_unreviewed)"))
            };
            queued.push(Queued { id: task.id.clone(), pools: slots_taken(task), held });
        }
        // A stopped task's slot is free only once its processes are confirmed gone.
        let holds_slot = |task: &&TaskRow| {
            task.state == State::Running
                || (task.has_process() && matches!(task.state, State::Stopped | State::Failed))
        };
        let running: Vec<_> = active
            .iter()
            .filter(holds_slot)
            .map(|task| Running {
                pools: slots_taken(task),
                waits_on_human: task.role == Role::Worker && waits_on_human(task),
            })
            .collect();
        let max_waiting = config.as_ref().map_or(0, |config| config.max_waiting);
        queue.decision = schedule::decide(&queue.limits, max_waiting, &running, &queued);
        queue.active = active;
        Ok(queue)
    }

    async fn learn(&mut self, db: &mut Db, pool: Pool, config: &Result<Config>) -> Result<()> {
        if self.limits.contains_key(&pool) {
            return Ok(());
        }
        let (limit, paused) = match &pool {
            Pool::Machine => (config.as_ref().ok().map(|config| config.max_agents.get()), false),
            Pool::Batch(id) => {
                db.batch(id).await?.map_or((None, false), |batch| (Some(batch.max_parallel), batch.paused))
            }
            Pool::Coordinator(id) => db.task(id).await.map(|task| (task.max_parallel, task.paused))?,
        };
        self.paused.extend(paused.then(|| pool.clone()));
        self.limits.insert(pool, limit.unwrap_or(u32::MAX));
        Ok(())
    }

    pub fn slots(&self, pool: Pool, limit: Option<u32>, paused: bool) -> Slots {
        Slots { used: self.decision.in_use.get(&pool).copied().unwrap_or(0), limit, paused }
    }
}

/// Only a task that has yet to choose its base waits for others.
async fn dependency(db: &mut Db, task: &TaskRow) -> Result<Option<String>> {
    let mut waiting = None;
    for id in task.after.iter().filter(|_| task.checkout == Checkout::Unmade) {
        let other = db.task(id).await?;
        if other.is_discarded() || matches!(other.state, State::Failed | State::Stopped) {
            let how = if other.reverted.is_some() {
                "which was reverted".into()
            } else {
                format!("whose state is {}", other.state)
            };
            return Ok(Some(format!("blocked: it comes after {}, {how}", other.name)));
        } else if !other.is_complete() {
            waiting = waiting.or(Some(format!("waiting for {} to land", other.name)));
        }
    }
    Ok(waiting)
}
