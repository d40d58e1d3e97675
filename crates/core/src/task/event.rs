//! What can happen to a task: a request, or the outcome of one of the engine's jobs.

use super::{Action, Cause};

#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// `seen` is the submission that the human was shown, if they were shown one.
    Approve {
        seen: Option<u32>,
        note: Option<Cause>,
    },
    RequestChanges {
        text: String,
    },
    Withdraw,
    Revert,
    /// A running task that `needs_slot` has given its own up while it waited on the human.
    Send {
        text: String,
        is_answer: bool,
        needs_slot: bool,
    },
    /// It `restarts` if its agent is to be replaced.
    Edit {
        what: String,
        restarts: bool,
    },
    Prioritize,
    /// With `only_judge`, its work stands and is judged again.
    Resume {
        only_judge: bool,
    },
    Stop,
    Finish,
    Close,
    Restore,
    Report {
        failed: bool,
    },
    Ask {
        question: String,
    },

    /// The scheduler has given it a slot.
    Start,
    /// Its agent was not launched after all.
    StartCancelled,
    /// It was created from a branch whose work is finished.
    Adopted,
    /// Its agent has finished in a way that counts as a report: by exiting in print mode, or by replying.
    AgentFinished,
    /// It needs a slot and an agent again, through no fault of its own.
    Requeue(Cause),
    /// Coppice stops it.
    Halt(Cause),
    /// Its batch's budget or deadline stops it. The batch gets the `notice` once.
    AllowanceEnded {
        cause: Cause,
        notice: String,
    },
    /// Trying again would not help.
    Fail(Cause),
    /// It tries again if it has `attempts` left.
    AttemptFailed(Cause),

    /// Its work must be frozen and checked afresh.
    Resubmit(Cause),
    /// Its agent can fix this, and is asked to up to `retries` times in a row.
    Rejected {
        cause: Cause,
        retries: u32,
    },
    /// It goes back to its agent with advice, which counts as no failure.
    Advised(Cause),
    /// One of the project's commands cannot run.
    Blocked(Cause),
    Unblocked,
    AwaitGate,
    AwaitOpinion,
    /// Its gate's verdict, or its second opinion, has come.
    GateAnswered,
    Verified,
    Won,
    Lost {
        winner: String,
    },
    /// Its pipeline's next step depends on a verdict that it has not given.
    VerdictWanted {
        request: String,
    },
    /// Its pipeline will submit again.
    Superseded,

    /// Its approval waits for this, or no longer waits.
    Hold(Option<Cause>),
    /// Whether Coppice is now moving the target to it.
    TargetMoving(bool),
    /// The target is at this commit, which lands the task or reverts it.
    TargetMoved {
        commit: String,
        note: Option<Cause>,
    },
    Proposed {
        address: String,
    },
    /// Its pull request's work is on the target.
    Merged {
        commit: String,
    },
    /// Its pull request was closed without being merged.
    Declined,
    /// Its pull request needs more work. The `message` is for its agent.
    ReworkWanted {
        cause: Cause,
        message: String,
    },
    /// It is approved or in review, and does not fit on the target. `advice` is for its agent.
    Unfit {
        cause: Cause,
        advice: String,
    },
    /// The human must do something before it can land, or be reverted.
    LandingRefused {
        target: String,
        error: String,
    },
    TargetRewritten {
        target: String,
    },
    /// The target no longer has the last change that Coppice made to it for this task.
    ChangeLost {
        target: String,
    },
    /// It has a lost landing again.
    ChangeFound,

    WorktreeRestored,
    RestoreFailed(Cause),
    CloseFailed,
}

impl Event {
    /// What someone has asked to do. Every other event is Coppice's own.
    pub fn action(&self) -> Option<Action> {
        Some(match self {
            Self::Approve { .. } => Action::Approve,
            Self::RequestChanges { .. } => Action::RequestChanges,
            Self::Withdraw => Action::Withdraw,
            Self::Revert => Action::Revert,
            Self::Send { .. } => Action::Send,
            Self::Edit { .. } => Action::Edit,
            Self::Prioritize => Action::Prioritize,
            Self::Resume { .. } => Action::Resume,
            Self::Stop => Action::Stop,
            Self::Finish => Action::Finish,
            Self::Close => Action::Close,
            Self::Restore => Action::Restore,
            Self::Report { .. } => Action::Report,
            Self::Ask { .. } => Action::Ask,
            _ => return None,
        })
    }
}
