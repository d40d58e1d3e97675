//! Turns rows into the scheduler's question. The reconciler acts on the answer, and views
//! quote it, so a task's stated reason for waiting is the real one.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use coppice_api::Slots;
use coppice_core::schedule::{self, Claim, Decision, Pool, Queued, Running, Writes};
use coppice_core::task::Cause;
use coppice_core::{Activity, Purpose, Result, Role, State, TaskId};

use super::dependencies::{self, Waits};
use crate::config::Config;
use crate::runner::limit;
use crate::store::{Checkout, Db, Process, TaskRow, now};

const MOST_PREWARMED: usize = 5;

pub struct Queue {
    pub active: Vec<Arc<TaskRow>>,
    pub decision: Decision,
    /// Queued tasks that wait on one that has failed, or on one of these.
    pub blocked: HashSet<TaskId>,
    /// Queued tasks that wait for any other task.
    pub waiting_on_others: HashSet<TaskId>,
    /// The next few tasks to start, which wait only for a slot.
    pub next_up: Vec<TaskId>,
    /// When a wait that depends only on time ends.
    pub next_change: Option<i64>,
    limits: HashMap<Pool, u32>,
    paused: Vec<Pool>,
}

pub fn pools(task: &TaskRow) -> Vec<Pool> {
    let owners = task.owners.iter().cloned().map(Pool::Coordinator);
    let machine = (!task.composition.runs_in_pods()).then_some(Pool::Machine);
    task.batch.iter().cloned().map(Pool::Batch).chain(owners).chain(machine).collect()
}

fn claim(task: &TaskRow) -> Claim {
    if task.role == Role::Coordinator {
        return Claim::default();
    }
    if task.is_interview() {
        return Claim { pools: pools(task), writes: None };
    }
    let composition = &task.composition;
    let mut pools = if task.composition.agentless { Vec::new() } else { pools(task) };
    pools.extend(
        composition
            .resources
            .iter()
            .cloned()
            .map(Pool::Named)
            .chain(composition.needs_human.then_some(Pool::Human)),
    );
    let writes = composition.writes.clone().filter(|paths| !paths.is_empty()).map(|paths| Writes {
        project: task.project.clone(),
        paths,
        rivals: task.batch.clone().filter(|_| composition.purpose == Purpose::Entrant),
    });
    Claim { pools, writes }
}

/// Of two such tasks in one batch, the later never starts before the earlier.
fn asks_only_for_a_slot(task: &TaskRow) -> bool {
    let composition = &task.composition;
    (task.state(), task.role, composition.purpose) == (State::Queued, Role::Worker, Purpose::Work)
        && task.builds() == 0
        && !task.has_process()
        && task.retry_at.is_none()
        && task.workspace.checkout == Checkout::Unmade
        && !task.workspace.is_prewarmed
        && composition.writes.is_none()
        && composition.resources.is_empty()
        && !composition.needs_human
        && !composition.agentless
        && !composition.runs_in_pods()
}

/// A dialog does not count: the human may answer it in the terminal, where no queue can hold the agent.
pub fn waits_on_human(task: &TaskRow) -> bool {
    let idle =
        matches!(task.run.activity, Some(Activity::Idle | Activity::Parked)) && task.run.observed.raised;
    task.state() == State::Running && !task.is_interview() && (task.asking.is_some() || idle)
}

/// It runs nothing, and queues for a slot again when the human replies.
fn is_parked_for_human(task: &TaskRow) -> bool {
    task.run.activity == Some(Activity::Parked) && task.run.observed.raised
}

fn describe_limit(task: &TaskRow) -> String {
    match (task.phase().cause(), task.retry_at) {
        (Some(Cause::UsageLimit { .. }), Some(until)) => {
            format!("paused until {}, by {}'s usage limit", limit::clock_time(until), task.agent)
        }
        _ => format!("waiting out a rate limit on {}", task.agent),
    }
}

/// While one task of a batch waits for a pod, those that have not asked for one would only wait too.
fn pod_wait_ahead(without_pods: &[&Arc<TaskRow>], task: &TaskRow) -> Option<String> {
    let has_asked = matches!(task.phase().cause(), Some(Cause::NoPod));
    let is_alike = |other: &&&Arc<TaskRow>| {
        other.batch == task.batch && other.composition.sandbox == task.composition.sandbox
    };
    without_pods.iter().filter(|_| !has_asked).find(is_alike)?.composition.pod_wait.clone()
}

impl Queue {
    /// With no usable config nothing starts, since the limits are unknown.
    pub async fn survey(db: &mut Db, config: &Result<Config>) -> Result<Self> {
        let active = db.active_tasks().await?;
        let waits = dependencies::survey(db, &active).await?;
        Self::decide(db, config, active, waits).await
    }

    /// The same, but leaves out the far end of a long queue, where nothing can start or be made ready.
    pub async fn survey_front(db: &mut Db, config: &Result<Config>, active: &[Arc<TaskRow>]) -> Result<Self> {
        let waits = dependencies::survey(db, active).await?;
        let most = config.as_ref().map_or(0, |config| config.max_agents.get()) as usize + MOST_PREWARMED;
        let is_plain = |task: &TaskRow| asks_only_for_a_slot(task) && !waits.reasons.contains_key(&task.id);
        let mut front = Vec::new();
        for alike in active.chunk_by(|left, right| {
            (&left.batch, &left.agent, &left.owners, left.is_interview())
                == (&right.batch, &right.agent, &right.owners, right.is_interview())
                && is_plain(left)
                && is_plain(right)
        }) {
            front.extend(alike.iter().take(most).cloned());
        }
        Self::decide(db, config, front, waits).await
    }

    async fn decide(
        db: &mut Db,
        config: &Result<Config>,
        active: Vec<Arc<TaskRow>>,
        mut waits: Waits,
    ) -> Result<Self> {
        let mut queue = Self {
            active: Vec::new(),
            decision: Decision::default(),
            blocked: HashSet::new(),
            waiting_on_others: HashSet::new(),
            next_up: Vec::new(),
            next_change: None,
            limits: HashMap::new(),
            paused: Vec::new(),
        };
        let in_use: HashSet<_> =
            active.iter().flat_map(|task| pools(task).into_iter().chain(claim(task).pools)).collect();
        for pool in in_use {
            queue.learn(db, pool, config).await?;
        }
        let mut limited: Vec<_> =
            active.iter().filter(|task| task.retry_at.is_some_and(|at| at > now())).collect();
        limited.sort_by_key(|task| std::cmp::Reverse(task.retry_at));
        queue.next_change = limited.iter().filter_map(|task| task.retry_at).min();
        let review_limit = config.as_ref().ok().and_then(|config| config.max_unreviewed);
        let review_limit = match review_limit {
            Some(limit) => (db.unreviewed().await? >= limit.get()).then_some(limit),
            None => None,
        };

        let mut queued = Vec::new();
        let without_pods: Vec<_> = active
            .iter()
            .filter(|task| task.state() == State::Queued && task.composition.pod_wait.is_some())
            .collect();
        queue.waiting_on_others = waits.reasons.keys().cloned().collect();
        for task in active.iter().filter(|task| task.state() == State::Queued) {
            let is_new = task.builds() == 0
                && !task.is_interview()
                && task.role == Role::Worker
                && !task.composition.agentless
                && !task.composition.purpose.is_backstage();
            let held = if let Err(error) = config {
                Some(error.message.clone())
            } else if task.run.ending.is_some() {
                Some("waiting for its last agent to end".into())
            } else if task.workspace.checkout == Checkout::Discarding {
                Some("waiting for its interview's worktree to be removed".into())
            } else if matches!(
                task.workspace.checkout,
                Checkout::Away | Checkout::Returning | Checkout::Leaving
            ) {
                Some("waiting for its worktree to be restored".into())
            } else if let Some(reason) = &task.composition.pod_wait {
                Some(reason.clone())
            } else if pools(task).iter().any(|pool| queue.paused.contains(pool)) {
                Some("paused".into())
            } else if let Some(reason) = waits.reasons.remove(&task.id) {
                Some(reason)
            } else if let Some(limited) =
                limited.iter().find(|other| other.agent == task.agent && !task.has_process())
            {
                Some(describe_limit(limited))
            } else if let Some(reason) = pod_wait_ahead(&without_pods, task) {
                Some(reason)
            } else {
                review_limit
                    .filter(|_| is_new)
                    .map(|limit| format!("waiting for reviews: {limit} may be unreviewed (max_unreviewed)"))
            };
            queued.push(Queued { id: task.id.clone(), claim: claim(task), held });
        }
        // A stopped task's slot is free only once its processes are confirmed gone.
        let holds_slot = |task: &&Arc<TaskRow>| {
            task.state() == State::Running
                || (task.has_process() && matches!(task.state(), State::Stopped | State::Failed))
        };
        // A check may use the GPU or the database just as the agent did.
        let is_checked =
            |task: &&Arc<TaskRow>| task.state() == State::Checking && task.phase().passed_at().is_none();
        let checking = active.iter().filter(is_checked).map(|task| Running {
            claim: Claim {
                pools: task.composition.resources.iter().cloned().map(Pool::Named).collect(),
                writes: None,
            },
            waits_on_human: false,
        });
        let running: Vec<_> = active
            .iter()
            .filter(holds_slot)
            .map(|task| Running {
                claim: if is_parked_for_human(task) {
                    Claim { pools: Vec::new(), ..claim(task) }
                } else {
                    claim(task)
                },
                waits_on_human: task.role == Role::Worker
                    && waits_on_human(task)
                    && !is_parked_for_human(task),
            })
            .chain(checking)
            .collect();
        let max_waiting = config.as_ref().map_or(0, |config| config.max_waiting);
        queue.decision = schedule::decide(&queue.limits, max_waiting, &running, &queued);
        let waits_for_slot =
            |task: &&Queued| task.held.is_none() && queue.decision.waiting.contains_key(&task.id);
        let at_work = running.iter().filter(|task| task.claim.pools.contains(&Pool::Machine)).count();
        // A task that has its slot needs the disk more than one that has not.
        let is_starting = |task: &Arc<TaskRow>| {
            task.run.process == Process::Starting || queue.decision.start.contains(&task.id)
        };
        let to_prewarm = if active.iter().any(is_starting) { 0 } else { at_work.min(MOST_PREWARMED) };
        queue.next_up =
            queued.iter().filter(waits_for_slot).take(to_prewarm).map(|task| task.id.clone()).collect();
        queue.active = active;
        queue.blocked = waits.blocked;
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
            Pool::Named(name) => {
                (config.as_ref().ok().and_then(|config| config.pool_sizes().remove(name)).or(Some(1)), false)
            }
            Pool::Human => (Some(1), false),
        };
        self.paused.extend(paused.then(|| pool.clone()));
        self.limits.insert(pool, limit.unwrap_or(u32::MAX));
        Ok(())
    }

    pub fn slots(&self, pool: Pool, limit: Option<u32>, paused: bool) -> Slots {
        Slots { used: self.decision.in_use.get(&pool).copied().unwrap_or(0), limit, paused }
    }
}
