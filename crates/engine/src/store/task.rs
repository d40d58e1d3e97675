//! A task's row, with its workspace and its latest run.

use std::path::PathBuf;

use coppice_api::{ProjectSettings, Usage};
use coppice_core::task::{Facts, Lifecycle, Phase};
use coppice_core::{
    Activity, BatchId, Checkout, LandMethod, Mode, ProjectId, Result, Role, State, TaskId, backlog,
};
use coppice_git::{Repo, Worktree};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::rows::table;
use super::{Composition, Db, Ending, Fork, Process, RunRow, TaskResult, WorkspaceRow, failed};

table! {
    TaskRow in "tasks" by "id" {
        id: TaskId,
        project: ProjectId,
        name: String,
        title: String,
        role: Role,
        batch: Option<BatchId>,
        parent: Option<TaskId>,
        /// The coordinators whose limits it counts against. Closing one does not free it of that limit.
        owners: Json<Vec<TaskId>>,
        after: Json<Vec<TaskId>>,
        /// The plan's path, relative to the project if it is inside it. Importing is keyed on this.
        plan: Option<String>,
        plan_hash: Option<String>,
        /// Each reply of its agent finishes it.
        conversation: bool,
        token: String,
        composition: Json<Composition>,

        agent: String,
        model: Option<String>,
        mode: Mode,
        /// Names the file that holds the variables of whoever created it.
        environment: Option<String>,
        /// Their `PATH`, which outlasts that file.
        search_path: Option<String>,
        place: Json<Place>,
        /// The project's, as they were when it was created, last started afresh or retried.
        settings: Json<ProjectSettings>,
        timeout_s: Option<u32>,
        /// A coordinator's limit, and the most that it may raise it to.
        max_parallel: Option<u32>,
        ceiling: Option<u32>,
        paused: bool,

        /// Only `Tx::apply` stores a change to this.
        life: Json<Lifecycle>,
        position: i64,
        /// When to try again after a rate limit, and how many there have been in a row.
        retry_at: Option<i64>,
        rate_limits: u32,
        /// How often its holder has vanished since it last finished a turn.
        interruptions: u32,
        /// It failed before its agent did anything.
        false_start: bool,

        /// The first of the open questions that it asked with `ask`.
        asking: Option<String>,
        /// The CLI's own id for the conversation, and where the CLI keeps it.
        session: Option<String>,
        transcript: Option<String>,
        /// The agent's last words.
        reply: Option<String>,
        usage: Json<Spent>,

        summary: Option<String>,
        submission: Option<u32>,
        /// The submission whose diff the human was last shown.
        reviewed: Option<u32>,
        /// The one that they had been shown before that, or that was sent back.
        reviewed_before: Option<u32>,
        /// Commits of it reached the target without an approval.
        flag: Option<String>,

        created_at: i64,
        /// Names this content of the row, and no other of any row.
        version: i64,
    }
    with { workspace: WorkspaceRow, run: RunRow }
}

/// Where a task was asked for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    /// The top of the user's checkout.
    pub checkout: Option<String>,
    /// The folder below the top that its agent starts in.
    pub folder: Option<String>,
    /// Its check was typed in that folder, and runs there. A project's own check runs at the top.
    pub checks_in_folder: bool,
    /// Nobody gave it a check of its own, so it follows the project's setting.
    pub has_projects_check: bool,
}

impl Place {
    pub fn check_folder(&self) -> Option<&str> {
        self.folder.as_deref().filter(|_| self.checks_in_folder)
    }
}

/// Usage so far. A transcript's total replaces `conversation`; a turn's own figures add to `turns`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spent {
    pub conversation: Usage,
    pub turns: Usage,
    /// By the agents that had the task before this one.
    pub earlier: Usage,
}

impl Spent {
    pub fn total(&self) -> Usage {
        [self.earlier, self.conversation, self.turns].into_iter().sum()
    }
}

impl TaskRow {
    pub fn tree(&self) -> Worktree {
        Worktree {
            path: PathBuf::from(&self.workspace.path),
            guarded: self.composition.confinement().is_some(),
        }
    }

    /// Where its agent starts. Its folder may have been deleted, or made a link to some other place.
    pub fn working_folder(&self) -> PathBuf {
        let top = PathBuf::from(&self.workspace.path);
        let folder = self
            .place
            .folder
            .as_ref()
            .filter(|folder| crate::support::files::is_plain_folder(&top, folder.as_ref()));
        folder.map_or(top.clone(), |folder| top.join(folder))
    }

    /// A plan outside the repository has an absolute path, and is never edited.
    pub fn plan_to_mark(&self) -> Option<backlog::Place<'_>> {
        let is_in_repository = |plan: &&str| !plan.starts_with('/') && !backlog::issues::is_address(plan);
        self.plan
            .as_deref()
            .filter(|_| self.settings.mark_done != Some(false))
            .filter(is_in_repository)
            .map(backlog::Place::of)
    }

    /// The address of the issue that it is for.
    pub fn issue(&self) -> Option<&str> {
        self.plan.as_deref().filter(|plan| backlog::issues::is_address(plan))
    }

    pub fn goes_by_pull_request(&self) -> bool {
        self.settings.land == Some(LandMethod::PullRequest)
    }

    /// The commit of its target that new work builds on. Pull requests are merged elsewhere, and Coppice fetches them.
    pub fn target_tip(&self, repo: &Repo) -> coppice_git::Result<Option<String>> {
        let target = &self.workspace.target;
        if self.goes_by_pull_request() { repo.newest_tip(target) } else { repo.tip(target) }
    }

    pub fn phase(&self) -> &Phase {
        &self.life.phase
    }

    pub fn state(&self) -> State {
        self.life.phase.state()
    }

    /// What the lifecycle's rules need, but for `has_rivals_at_work`, which takes a query.
    pub fn facts(&self) -> Facts {
        Facts {
            mode: self.mode,
            purpose: self.composition.purpose,
            is_read_only: self.composition.is_read_only(),
            is_conversation: self.conversation,
            is_tolerant: self.composition.tolerant,
            is_agentless: self.composition.agentless,
            has_gate: self.composition.gate.is_some(),
            attempts: self.composition.attempts,
            has_rivals_at_work: false,
            needs_interview: self.is_interview(),
            is_asking: self.asking.is_some(),
            has_run: self.builds() > 0,
            has_process: self.has_process(),
            is_ending: self.run.ending.is_some(),
            checkout: self.workspace.checkout,
            submission: self.submission,
        }
    }

    pub fn is_interview(&self) -> bool {
        self.composition.interview.is_some()
    }

    /// How often an agent has been started to build it.
    pub fn builds(&self) -> u32 {
        if self.is_interview() { 0 } else { self.run.number.saturating_sub(self.composition.interview_runs) }
    }

    /// Whether it has a worktree to build in, or has had one.
    pub fn has_begun(&self) -> bool {
        let is_fresh = matches!(self.workspace.checkout, Checkout::Unmade | Checkout::Discarding);
        !self.is_interview() && !is_fresh
    }

    /// Gives the task to its successor, if it has one and no agent is running.
    pub fn hand_over(&mut self) {
        let is_free = !self.has_process();
        let Some(next) = self.composition.successor.take_if(|_| is_free) else { return };
        if next.agent != self.agent {
            self.forget_conversation();
            self.retry_at = None;
        }
        self.agent = next.agent;
        self.model = next.model;
        self.mode = next.mode;
        if let Some(interview) = &mut self.composition.interview {
            interview.build_mode = next.mode;
            self.mode = next.unattended_mode;
        }
    }

    /// Its next run begins a new conversation.
    pub fn forget_conversation(&mut self) {
        self.session = None;
        self.transcript = None;
        self.usage.0 = Spent { earlier: self.usage.total(), ..Spent::default() };
        if let Some(fork) = &mut self.workspace.fork.0 {
            *fork = Fork { session: None, transcript: None, usage: Usage::default(), ..fork.clone() };
        }
    }

    /// Why it is where it is, in words.
    pub fn reason(&self) -> Option<String> {
        let own = self.phase().reason(&self.workspace.target).filter(|reason| !reason.is_empty());
        own.into_iter()
            .chain(self.workspace.problem.clone())
            .reduce(|own, problem| format!("{own}\n{problem}"))
    }

    /// The human is no longer looking at the latest submission.
    pub fn leave_review(&mut self) {
        self.reviewed_before = self.reviewed.take().or(self.reviewed_before);
    }

    pub fn has_process(&self) -> bool {
        self.run.process != Process::None
    }

    /// An open question outranks what the terminal says, unless that is a dialog.
    pub fn shown_activity(&self) -> Option<Activity> {
        match self.run.activity {
            activity if self.asking.is_none() || activity.is_some_and(Activity::is_blocked) => activity,
            _ => Some(Activity::Question),
        }
    }

    pub fn end_agent(&mut self) {
        match self.run.process {
            Process::None => self.run.activity = None,
            _ => self.run.ending = Some(Ending::Stop),
        }
    }

    /// Has its worktree cleared away.
    pub fn clear_worktree(&mut self) {
        if self.workspace.checkout == Checkout::Ready {
            self.workspace.checkout = Checkout::Leaving;
        }
    }

    /// Its latest result, unless it has been at work since.
    pub fn result(&self) -> Option<&TaskResult> {
        let is_at_work = matches!(self.state(), State::Queued | State::Running);
        self.composition.result.as_ref().filter(|result| result.finish == self.life.finishes && !is_at_work)
    }

    /// The human has reviewed it, so no budget or deadline binds what they ask of it.
    pub fn is_in_human_hands(&self) -> bool {
        self.composition.is_exempt || self.reviewed_before.is_some() || self.reviewed.is_some()
    }

    pub fn is_put_away(&self) -> bool {
        !self.has_process()
            && !self.workspace.is_prewarmed
            && !matches!(
                self.workspace.checkout,
                Checkout::Ready | Checkout::Discarding | Checkout::Leaving | Checkout::Returning
            )
    }

    pub fn has_passed(&self) -> bool {
        self.phase().has_passed()
    }
}
