//! A task as a model sees it: small, with nothing that is not known.

use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

use coppice_api::{InboxItem, Overview, Task};
use coppice_core::{Activity, InboxKind, State, TaskId, text};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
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
    /// A question that is the coordinator's to answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    asks_you: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diffstat: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost_usd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_s: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<i32>,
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
        State::Failed | State::Stopped => Group::Failed,
        _ if items.clone().any(|item| item.for_parent || item.kind == InboxKind::Idle) => Group::NeedsYou,
        State::Queued | State::Running
            if items.any(|item| !matches!(item.kind, InboxKind::Notice | InboxKind::Unapproved)) =>
        {
            Group::NeedsHuman
        }
        State::Running | State::Checking => Group::Running,
        State::Queued => Group::Queued,
        State::Review | State::Landing => Group::Review,
        State::Landed | State::Done | State::Closed => Group::Finished,
    }
}

impl Ref {
    pub fn of(task: &Task, overview: &Overview) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64);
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
            cost_usd: task.usage.cost_usd,
            duration_s: task.finished_at.zip(task.started_at).map(|(end, start)| (end - start) / 1000),
            exit_code: task.exit_code,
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
