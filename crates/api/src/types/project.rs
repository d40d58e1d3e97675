//! A project, its batches and its plans.

use std::collections::{HashMap, HashSet};

use coppice_core::{BatchId, Join, ProjectId, RunState, State, TaskId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{InboxItem, RunProgress, Slots, Task, Usage};

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    /// The main checkout, or a bare repository's own folder.
    pub path: String,
}

/// Where new tasks would start from and land.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Branches {
    pub target: String,
    /// The target's tip.
    pub commit: String,
    pub all: Vec<String>,
    /// Null unless the target lacks commits that its upstream had at the last fetch.
    pub behind: Option<Behind>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Behind {
    pub upstream: String,
    pub commits: u32,
}

/// Everything about one project at one moment.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Overview {
    pub project: Project,
    /// In the order that they were created or moved to, with the queued ones in the order that they will start.
    pub tasks: Vec<Task>,
    pub batches: Vec<Batch>,
    /// Open items, the one that unblocks most first.
    pub inbox: Vec<InboxItem>,
    /// One for each target that has approvals waiting, or a check running ahead of them.
    pub trains: Vec<Train>,
    /// Across all projects.
    pub machine: Slots,
    /// The last event that this overview includes.
    pub cursor: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Train {
    pub target: String,
    /// The approved tasks, the oldest approval first.
    pub tasks: Vec<TaskId>,
    pub check: Option<TrainCheck>,
}

/// A check that is running on a target with some tasks merged into it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct TrainCheck {
    pub command: String,
    /// Empty when it is the target by itself that is checked.
    pub tasks: Vec<TaskId>,
    /// Those tasks are in review, and are checked ahead of their approval.
    pub is_ahead: bool,
    pub started_at: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Batch {
    pub id: BatchId,
    pub title: String,
    pub slots: Slots,
    pub usage: Usage,
    pub join: Join,
    pub winner: Option<TaskId>,
    pub budget_usd: Option<f64>,
    pub deadline_at: Option<i64>,
    /// If it is a pipeline's run.
    pub pipeline: Option<RunProgress>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct PlanPreview {
    /// In natural order.
    pub plans: Vec<PlanEntry>,
    /// The other files: those that cannot be read, are not Markdown, or are in a subfolder.
    pub rejected: Vec<Skipped>,
    /// The template that was applied.
    pub template: String,
    /// The prompt that the first plan would get.
    pub example: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct PlanEntry {
    pub path: String,
    pub title: String,
    /// The plans and tasks that it waits for.
    pub after: Vec<String>,
    /// What is doubtful about a plan that will run.
    pub warnings: Vec<String>,
    /// Why importing would leave it out.
    pub skip: Option<String>,
    /// The state of the task that an earlier import made of it.
    pub state: Option<State>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, schemars::JsonSchema)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
    /// The task that an earlier import made of it.
    pub task: Option<TaskId>,
    /// The file has changed since then.
    pub changed: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Spawned {
    /// Null when every plan was skipped.
    pub batch: Option<Batch>,
    pub coordinator: Option<Task>,
    pub tasks: Vec<Task>,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<String>,
}

impl Behind {
    pub fn warning(&self, target: &str) -> String {
        let commits = coppice_core::text::count(self.commits as usize, "commit");
        format!(
            "{target} is {commits} behind {}. Tasks start from your {target}, so pull to include the newer work.",
            self.upstream
        )
    }
}

impl Overview {
    /// The queued tasks that can start only after the human has answered another task's interview.
    pub fn behind_interviews(&self) -> HashSet<&TaskId> {
        self.behind(State::Interviewing, |task| task.after.iter().chain(&task.from).collect())
    }

    /// The queued tasks that can start only after the human has approved another task.
    pub fn behind_reviews(&self) -> HashSet<&TaskId> {
        self.behind(State::Review, |task| task.after.iter().collect())
    }

    /// The queued tasks that need a task in `state`, directly or through each other.
    fn behind(&self, state: State, needs: fn(&Task) -> Vec<&TaskId>) -> HashSet<&TaskId> {
        let mut dependants: HashMap<_, Vec<_>> = HashMap::new();
        for task in self.tasks.iter().filter(|task| task.state == State::Queued && !task.interview) {
            for earlier in needs(task) {
                dependants.entry(earlier).or_default().push(&task.id);
            }
        }
        let mut next: Vec<_> =
            self.tasks.iter().filter(|task| task.state == state).map(|task| &task.id).collect();
        let mut behind = HashSet::new();
        while let Some(id) = next.pop() {
            next.extend(dependants.remove(id).into_iter().flatten().filter(|id| behind.insert(*id)));
        }
        behind
    }

    /// Whether the task's pipeline is running, and so has more tasks to come.
    pub fn goes_on_after(&self, task: &Task) -> bool {
        let batch = self.batches.iter().find(|batch| task.batch.as_ref() == Some(&batch.id));
        !task.state.is_busy()
            && batch
                .and_then(|batch| batch.pipeline.as_ref())
                .is_some_and(|run| run.state == RunState::Running)
    }
}
