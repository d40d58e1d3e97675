//! A task's part in a composition: what it waits for, what it must pass, and where its work goes.

use coppice_core::gate::{Gate, Verdict};
use coppice_core::sandbox::Sandbox;
use coppice_core::{Mode, Purpose, TaskId};
use serde::{Deserialize, Serialize};

/// What opens the id of a share, and of no task.
pub const SHARE: &str = "share-";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Composition {
    pub purpose: Purpose,
    /// A commit that Coppice landed, and a tip of the target that was found to have its change under another.
    pub found_in: Option<(String, String)>,
    /// The tip that it was sent back from review to merge. It is sent back once for each.
    pub sent_to_merge: Option<String>,
    /// Its approval is left alone until then.
    pub undoable_until: Option<i64>,
    pub pull_request: Heard,
    /// Ids of tasks and shares.
    pub inputs: Vec<String>,
    pub from: Option<TaskId>,
    /// It takes over the worktree of `from`, instead of starting from its commit.
    pub takes_over: bool,
    /// It starts even if its inputs failed.
    pub tolerant: bool,
    /// The commit to start from, in place of the target's tip.
    pub start: Option<String>,
    /// It begins by merging the work of its inputs.
    pub gathers: bool,
    /// Another task has taken this piece's commit, so any more work on it needs a review of its own.
    pub is_taken: bool,
    /// The human has asked it for more, which no budget or deadline binds.
    pub is_exempt: bool,
    /// A run's number, and the dollars of its batch's budget that were set aside for it.
    pub allowance: Option<(u32, f64)>,
    /// No agent runs unless it is sent a message.
    pub agentless: bool,

    pub writes: Option<Vec<String>>,
    pub needs_human: bool,
    pub resources: Vec<String>,
    /// Settings with no `engine` run on the host.
    pub sandbox: Option<Sandbox>,
    pub sandbox_name: Option<String>,
    /// Why it is queued until its cluster has a pod for it.
    pub pod_wait: Option<String>,

    /// With its check's command and its type's criteria filled in.
    pub gate: Option<Gate>,
    pub attempts: Option<u32>,
    /// Its next or current run only asks questions.
    pub interview: Option<Interview>,
    /// How many of its runs were interviews.
    pub interview_runs: u32,
    /// Its conversation has yet to be told to build.
    pub needs_briefing: bool,
    /// It was resumed, so its next run starts with today's settings.
    pub retry: Option<Retry>,
    /// Who takes over once its agent has ended.
    pub successor: Option<Successor>,
    /// Each of these sends it back only once.
    pub was_sent_evidence: bool,
    pub was_sent_findings: bool,
    /// The human has submitted it as it is, even if that is with no change.
    pub is_accepted: bool,
    /// What its agent said with `report`, until that is acted on.
    pub report: Option<AgentReport>,
    /// It is a step, and ended without saying how it went.
    pub was_asked_for_verdict: bool,
    pub result: Option<TaskResult>,
    pub verdict: Option<Verdict>,
}

/// What has been acted on about its pull request, so that nothing is twice.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Heard {
    /// By their ids.
    pub comments: Vec<String>,
    /// The last commits of its branch for which each was done.
    pub failure: Option<String>,
    pub conflict: Option<String>,
    pub auto_merge: Option<String>,
    /// The human has been told that the forge cannot be asked.
    pub is_cut_off: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Interview {
    /// A real CLI is interviewed in print mode, where it asks for no permission and ends by itself.
    pub build_mode: Mode,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Retry {
    AfterStop,
    /// It is brought up to its target too.
    AfterFailure,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Successor {
    pub agent: String,
    pub model: Option<String>,
    pub mode: Mode,
    /// The mode for an interview.
    pub unattended_mode: Mode,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AgentReport {
    pub summary: Option<String>,
    /// `None` if it did not say.
    pub failed: Option<bool>,
}

/// A result. Its text is in the task's folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskResult {
    /// The task's `finishes` when this was frozen.
    pub finish: u32,
    pub run: u32,
    pub commit: String,
    pub hash: String,
}

impl Composition {
    pub fn is_read_only(&self) -> bool {
        self.writes.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn input_tasks(&self) -> Vec<TaskId> {
        self.inputs.iter().filter(|id| !id.starts_with(SHARE)).cloned().map(TaskId).collect()
    }

    pub fn runs_in_pods(&self) -> bool {
        self.sandbox.as_ref().is_some_and(Sandbox::is_pod)
    }

    /// Its sandbox, if it does not run on the host.
    pub fn confinement(&self) -> Option<&Sandbox> {
        self.sandbox.as_ref().filter(|sandbox| sandbox.engine.is_some())
    }
}
