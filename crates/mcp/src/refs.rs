//! A task as a model sees it: small, with nothing that is not known.

use std::collections::{BTreeMap, HashSet};

use coppice_api::{InboxItem, Overview, RunProgress, Slots, Task};
use coppice_core::task::Action;
use coppice_core::{Activity, BatchId, Grade, InboxKind, NewTests, OldTests, Purpose, State, TaskId, text};
use serde::Serialize;

/// Stands for an object whose fields the tool list leaves out, to stay small.
pub type Opaque = serde_json::Map<String, serde_json::Value>;

const MOST_INPUTS: usize = 5;

#[derive(Serialize)]
pub struct Ref {
    pub id: TaskId,
    title: String,
    state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    activity: Option<Activity>,
    /// Seconds since its agent last did anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    quiet_s: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// For a task that has failed or stopped: whether `send` would set it going again.
    #[serde(skip_serializing_if = "Option::is_none")]
    can_send: Option<bool>,
    /// A question that is the coordinator's to answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    asks_you: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diffstat: Option<String>,
    /// Whether its tests prove its change, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost_usd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_s: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    purpose: Option<Purpose>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<Grade>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attempt: Option<u32>,
    /// The start of its result's SHA-256.
    #[serde(skip_serializing_if = "Option::is_none")]
    hash: Option<String>,
    /// The first few, and then how many more there are.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inputs: Vec<String>,
}

/// What a coordinator would do about a task, the most pressing first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    NeedsYou,
    Failed,
    NeedsHuman,
    Running,
    Queued,
    Review,
    Finished,
}

pub fn group(task: &Task, inbox: &[InboxItem]) -> Group {
    let mut items = inbox.iter().filter(|item| item.task == task.id);
    match task.state {
        // Its race or its pipeline has dealt with it.
        State::Failed | State::Stopped
            if matches!(task.purpose, Purpose::Loser | Purpose::Judge | Purpose::Step)
                && items.clone().next().is_none() =>
        {
            Group::Finished
        }
        State::Failed | State::Stopped => Group::Failed,
        State::Queued if task.blocked => Group::Failed,
        State::Interviewing => Group::NeedsHuman,
        State::Checking if task.blocked => Group::NeedsHuman,
        _ if items.clone().any(|item| item.for_parent || item.kind == InboxKind::Idle) => Group::NeedsYou,
        State::Queued | State::Running
            if items.any(|item| {
                !matches!(item.kind, InboxKind::Notice | InboxKind::Unapproved | InboxKind::PlanChanged)
            }) =>
        {
            Group::NeedsHuman
        }
        State::Running | State::Checking => Group::Running,
        State::Queued => Group::Queued,
        State::Review | State::Landing | State::Proposed => Group::Review,
        State::Landed | State::Done | State::Closed => Group::Finished,
    }
}

impl Ref {
    pub fn of(task: &Task, overview: &Overview) -> Self {
        let now = coppice_api::now();
        let item = overview.inbox.iter().find(|item| item.task == task.id);
        let asks_you = item.filter(|item| item.for_parent).map(|item| match item.options.is_empty() {
            true => text::one_line(&item.text, 600),
            false => format!(
                "{} Options: {}",
                text::one_line(&item.text, 600),
                text::one_line(&item.options.join(" / "), 300)
            ),
        });
        let reason = task.reason.as_ref().or(item.map(|item| &item.text)).filter(|_| asks_you.is_none());
        let stat = task.submission.as_ref().map(|submission| submission.stat);
        let more = task.inputs.len().checked_sub(MOST_INPUTS + 1).map(|more| format!("+{}", more + 1));
        Self {
            id: task.id.clone(),
            title: text::one_line(&task.title, 60),
            state: task.state,
            activity: task.activity.filter(|_| task.state.is_busy()),
            quiet_s: task
                .active_at
                .filter(|_| task.state == State::Running)
                .map(|at| (now - at).max(0) / 1000),
            reason: reason.map(|reason| text::one_line(reason, 160)),
            can_send: matches!(task.state, State::Failed | State::Stopped)
                .then(|| task.actions.contains(&Action::Send)),
            asks_you,
            summary: task
                .summary
                .as_ref()
                .filter(|_| !task.state.is_busy())
                .map(|summary| text::one_line(summary, 140)),
            diffstat: stat.map(|stat| {
                format!(
                    "{} +{} -{}",
                    text::count(stat.files as usize, "file"),
                    stat.additions,
                    stat.deletions
                )
            }),
            evidence: task
                .evidence
                .as_ref()
                .filter(|evidence| {
                    (evidence.new_tests, evidence.old_tests) != (NewTests::None, OldTests::Unchanged)
                })
                .map(|evidence| {
                    format!("new tests: {}, old tests: {}", evidence.new_tests, evidence.old_tests)
                }),
            cost_usd: task.usage.cost_usd,
            duration_s: task.finished_at.zip(task.started_at).map(|(end, start)| (end - start) / 1000),
            exit_code: task.exit_code,
            purpose: Some(task.purpose).filter(|purpose| *purpose != Purpose::Work),
            verdict: task.verdict.as_ref().map(|verdict| verdict.grade),
            score: task.verdict.as_ref().and_then(|verdict| verdict.score),
            attempt: task.attempt,
            hash: task.result_hash.as_ref().map(|hash| format!("{hash:.12}")),
            inputs: task.inputs.iter().take(MOST_INPUTS).cloned().chain(more).collect(),
        }
    }

    pub fn size(&self) -> usize {
        serde_json::to_string(self).map_or(0, |json| json.len() + 1)
    }
}

/// How many tasks are in each state.
pub fn counts(tasks: &[&Task]) -> BTreeMap<String, u32> {
    let mut counts = BTreeMap::new();
    tasks.iter().for_each(|task| *counts.entry(task.state.to_string()).or_default() += 1);
    counts
}

/// Whether anything more will happen to the tasks unless someone acts.
pub fn are_at_work(tasks: &[&Task], overview: &Overview) -> bool {
    let is_at_work = |task: &&Task| {
        matches!(task.state, State::Interviewing | State::Queued | State::Running | State::Checking)
            && !task.blocked
    };
    tasks.iter().any(|task| is_at_work(task) || overview.goes_on_after(task))
}

/// What has come of a batch as a whole.
#[derive(Serialize)]
pub struct BatchRef {
    id: BatchId,
    title: String,
    slots: Slots,
    cost_usd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    budget_usd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub winner: Option<TaskId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pipeline: Option<RunProgress>,
}

/// The batches of `tasks`, the newest first.
pub fn batches(tasks: &[&Task], overview: &Overview) -> impl Iterator<Item = BatchRef> {
    let named: HashSet<_> = tasks.iter().filter_map(|task| task.batch.as_ref()).collect();
    overview.batches.iter().rev().filter(move |batch| named.contains(&batch.id)).map(|batch| BatchRef {
        id: batch.id.clone(),
        title: text::one_line(&batch.title, 60),
        slots: batch.slots,
        cost_usd: batch.usage.cost_usd,
        budget_usd: batch.budget_usd,
        winner: batch.winner.clone(),
        pipeline: batch.pipeline.clone(),
    })
}
