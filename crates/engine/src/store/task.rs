//! A task's row, and the changes of state that several callers make.

use std::path::PathBuf;

use coppice_api::{ProjectSettings, Usage};
use coppice_core::{Activity, BatchId, Mode, ProjectId, Purpose, Result, Role, State, TaskId};
use coppice_git::Worktree;
use coppice_terminal::Status;
use coppice_terminal::tree::Ended;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::rows::table;
use super::{Db, Part, failed, now};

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
        part: Json<Part>,

        agent: String,
        model: Option<String>,
        mode: Mode,
        /// Names the file that holds the variables of whoever created it.
        environment: Option<String>,
        /// Their `PATH`, which outlasts that file.
        search_path: Option<String>,
        place: Json<Place>,
        /// The project's, as they were when it was created.
        settings: Json<ProjectSettings>,
        timeout_s: Option<u32>,
        /// A coordinator's limit, and the most that it may raise it to.
        max_parallel: Option<u32>,
        ceiling: Option<u32>,
        paused: bool,

        state: State,
        reason: Option<String>,
        state_since: i64,
        closed_from: Option<State>,
        position: i64,
        /// Set while it is queued again after an answer or a rejection, which puts it first.
        returned_at: Option<i64>,
        /// When to try again after a rate limit, and how many there have been in a row.
        retry_at: Option<i64>,
        rate_limits: u32,
        /// How often its holder has vanished since it last finished a turn.
        interruptions: u32,
        /// It failed before its agent did anything.
        false_start: bool,

        branch: String,
        worktree: String,
        checkout: Checkout,
        target: String,
        base: Option<String>,
        fork: Json<Option<Fork>>,
        port: Option<u16>,
        /// Files may have been checked out at its worktree's path, ahead of its start.
        has_spare: bool,

        run: u32,
        process: Process,
        /// Its agent is to be ended.
        ending: Option<Ending>,
        seen: Json<Seen>,
        activity: Option<Activity>,
        /// The open question that it asked with `ask`.
        asking: Option<String>,
        /// The CLI's own id for the conversation, and where the CLI keeps it.
        session: Option<String>,
        transcript: Option<String>,
        /// The agent's last words.
        reply: Option<String>,
        usage: Json<Spent>,

        /// How often it has said that it is finished.
        finishes: u32,
        summary: Option<String>,
        /// It is `checking`, and waits for a verdict or for its rivals.
        held: bool,
        submission: Option<u32>,
        /// The submission whose diff the human was last shown.
        reviewed: Option<u32>,
        /// The one that they had been shown before that, or that was sent back.
        judged: Option<u32>,
        /// How often in a row Coppice has sent it back.
        rejections: u32,
        landed: Option<String>,
        reverted: Option<String>,
        pull_request: Option<String>,
        flag: Option<String>,

        created_at: i64,
        started_at: Option<i64>,
        finished_at: Option<i64>,
        /// Names this content of the row, and no other of any row.
        version: i64,
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "snake_case")]
pub enum Checkout {
    /// No agent has had the worktree, so a half-made one can be thrown away.
    #[default]
    Unmade,
    Ready,
    /// To be cleared away, since nobody will look at it.
    Leaving,
    Away,
    /// To be brought back from the trash, or from its refs.
    Returning,
    /// The next task of its chain or pipeline has it.
    HandedOn,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "snake_case")]
pub enum Process {
    #[default]
    None,
    Starting,
    Live,
}

#[derive(Debug, Clone, Copy, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "snake_case")]
pub enum Ending {
    Stop,
    Park,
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
}

impl Place {
    pub fn check_folder(&self) -> Option<&str> {
        self.folder.as_deref().filter(|_| self.checks_in_folder)
    }
}

/// Where a forked task starts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fork {
    /// The other task's HEAD, and a snapshot of its files.
    pub head: String,
    pub files: String,
    /// What the conversation had used by then.
    pub usage: Usage,
    pub session: Option<String>,
    pub transcript: Option<String>,
}

/// What is known of the latest run, from its holder's record.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    /// How much of the record has been applied.
    pub offset: u64,
    pub started_at: i64,
    pub status: Status,
    pub status_since: i64,
    /// The agent has said that it is working.
    pub worked: bool,
    /// It was started with no prompt, to be typed one once it has loaded its conversation.
    pub loading: bool,
    pub loaded_at: Option<i64>,
    /// A turn has begun, and its end has not been dealt with.
    pub turn_open: bool,
    /// The holder refused to type over a draft.
    pub draft: bool,
    /// Messages that the next turn will confirm.
    pub awaiting: Vec<i64>,
    /// The human typed the last prompt.
    pub human_turn: bool,
    pub reminded: bool,
    /// The human has been told of this spell of idleness, or of this dialog.
    pub raised: bool,
    /// The last turn left background work running.
    pub background: bool,
    /// The last turn ended in this error.
    pub error: Option<String>,
    pub exit: Option<Exit>,
    /// Words to follow "it", if it ran out of memory.
    pub starved: Option<String>,
    pub ended: Ended,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    NotStarted(String),
    Code(i32),
    Signal(Option<i32>),
}

/// Usage so far. A transcript's total replaces `conversation`; a turn's own figures add to `turns`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spent {
    pub conversation: Usage,
    pub turns: Usage,
}

impl Spent {
    pub fn total(&self) -> Usage {
        [self.conversation, self.turns].into_iter().sum()
    }
}

impl TaskRow {
    pub fn tree(&self) -> Worktree {
        Worktree { path: PathBuf::from(&self.worktree), guarded: self.part.confinement().is_some() }
    }

    /// Where its agent starts. Its folder may have been deleted, or made a link to some other place.
    pub fn working_folder(&self) -> PathBuf {
        let top = PathBuf::from(&self.worktree);
        let folder =
            self.place.folder.as_ref().filter(|folder| crate::files::is_plain_folder(&top, folder.as_ref()));
        folder.map_or(top.clone(), |folder| top.join(folder))
    }

    /// Its work is on its target, or it had none, so what comes after it may start.
    pub fn is_complete(&self) -> bool {
        let awaits_merge = self.pull_request.is_some() && self.landed.is_none();
        self.closed_from.unwrap_or(self.state).is_complete() && self.reverted.is_none() && !awaits_merge
    }

    /// It was closed unfinished, or reverted, so its plan may be imported again.
    pub fn is_discarded(&self) -> bool {
        self.reverted.is_some() || self.closed_from.is_some_and(|state| !state.is_complete())
    }

    /// The human is no longer looking at the latest submission.
    pub fn leave_review(&mut self) {
        self.judged = self.reviewed.take().or(self.judged);
    }

    pub fn has_process(&self) -> bool {
        self.process != Process::None
    }

    /// An open question outranks what the terminal says, unless that is a dialog.
    pub fn shown_activity(&self) -> Option<Activity> {
        match self.activity {
            activity if self.asking.is_none() || activity.is_some_and(Activity::is_blocked) => activity,
            _ => Some(Activity::Question),
        }
    }

    pub fn enter(&mut self, state: State, reason: Option<String>) {
        (self.state, self.reason, self.state_since) = (state, reason, now());
        (self.returned_at, self.held, self.part.passed_at) = (None, false, None);
        if !matches!(state, State::Queued | State::Running) {
            (self.asking, self.retry_at) = (None, None);
        }
        match state {
            State::Queued | State::Running => self.finished_at = None,
            _ => self.finished_at = self.finished_at.or(Some(now())),
        }
        if state.ends_agent() {
            self.end_agent();
        }
    }

    pub fn end_agent(&mut self) {
        match self.process {
            Process::None => self.activity = None,
            _ => self.ending = Some(Ending::Stop),
        }
    }

    /// Goes to the front of the queue, to take a slot again.
    pub fn requeue(&mut self) {
        // A print-mode agent that has reported takes no more input; the next run will.
        if self.mode == Mode::Print && !matches!(self.state, State::Queued | State::Running) {
            self.end_agent();
        }
        self.enter(State::Queued, None);
        self.recall();
        self.part.report = None;
        // It no longer waits on the human, so it must not be passed over for its next slot.
        self.seen.raised &= self.seen.status.phase.is_dialog();
        (self.returned_at, self.false_start) = (Some(now()), false);
    }

    /// Its work is to be frozen as a submission.
    pub fn finish(&mut self, summary: Option<String>) {
        self.enter(State::Checking, None);
        self.finishes += 1;
        (self.summary, self.part.verdict, self.part.undone) = (summary, None, None);
        (self.rate_limits, self.interruptions) = (0, 0);
        self.recall();
    }

    /// It has passed all that it had to.
    pub fn pass(&mut self) {
        self.rejections = 0;
        if self.submission.is_some() && self.part.may_land() {
            return self.enter(State::Review, None);
        }
        let strayed =
            self.submission.is_some() && self.part.is_read_only() && self.part.purpose != Purpose::Judge;
        let reason =
            "It is read-only, so its changes do not go to review. `coppice finish` sends them there.";
        self.enter(State::Done, strayed.then(|| reason.into()));
        match self.part.purpose {
            Purpose::Link | Purpose::Step => self.end_agent(),
            _ if self.conversation => {}
            Purpose::Work if !self.part.is_read_only() && !self.part.tolerant => {}
            _ => self.dismiss(),
        }
    }

    /// Ends its agent, and has its worktree cleared away.
    pub fn dismiss(&mut self) {
        self.end_agent();
        if self.checkout == Checkout::Ready {
            self.checkout = Checkout::Leaving;
        }
    }

    /// Has a worktree that was cleared away brought back.
    fn recall(&mut self) {
        if matches!(self.checkout, Checkout::Leaving | Checkout::Away) {
            self.checkout = Checkout::Returning;
        }
        if self.part.purpose == Purpose::Loser || (self.part.purpose == Purpose::Piece && self.part.is_taken)
        {
            self.part.purpose = Purpose::Work;
        }
    }

    /// Its latest result, unless it has been at work since.
    pub fn result(&self) -> Option<&super::Frozen> {
        let is_at_work = matches!(self.state, State::Queued | State::Running);
        self.part.result.as_ref().filter(|result| result.finish == self.finishes && !is_at_work)
    }

    /// The human has reviewed it, so no budget or deadline binds what they ask of it.
    pub fn is_in_human_hands(&self) -> bool {
        self.part.is_exempt || self.judged.is_some() || self.reviewed.is_some()
    }

    pub fn is_put_away(&self) -> bool {
        !self.has_process()
            && !self.has_spare
            && !matches!(self.checkout, Checkout::Ready | Checkout::Leaving | Checkout::Returning)
    }

    pub fn has_passed(&self) -> bool {
        self.closed_from.unwrap_or(self.state).has_passed()
    }
}
