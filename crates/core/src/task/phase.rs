//! The phases. Each holds only the data that is valid in it.

use serde::{Deserialize, Serialize};

use super::Cause;
use crate::State;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Phase {
    /// Its interview has ended, and some of its questions are open.
    Interviewing,
    Queued {
        returned: Option<Return>,
    },
    Running,
    Checking {
        stage: Stage,
    },
    Review {
        submission: u32,
        note: Option<Cause>,
    },
    /// Once the target `is_moving`, the approval can no longer be withdrawn. A `hold` is what it waits for.
    Landing {
        submission: u32,
        is_moving: bool,
        note: Option<Cause>,
        hold: Option<Cause>,
    },
    /// Its pull request is open.
    Proposed {
        submission: u32,
        address: String,
    },
    Landed {
        submission: u32,
        commit: String,
        pull_request: Option<String>,
        note: Option<Cause>,
    },
    Reverting {
        submission: u32,
        commit: String,
        is_moving: bool,
        hold: Option<Cause>,
    },
    Reverted {
        submission: u32,
        commit: String,
        by: String,
    },
    /// It passed, and has nothing for review.
    Done {
        note: Option<Cause>,
    },
    Failed {
        cause: Cause,
    },
    Stopped {
        cause: Cause,
    },
    Closed {
        from: Box<Phase>,
        is_restoring: bool,
    },
}

/// A task that has been in the queue before goes ahead of new ones.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Return {
    pub at: i64,
    pub cause: Option<Cause>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// It is being committed and checked.
    Verifying,
    /// One of the project's commands cannot run, which is not the task's fault.
    Blocked {
        cause: Cause,
    },
    AwaitingGate,
    AwaitingOpinion,
    AwaitingRivals {
        passed_at: i64,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lifecycle {
    pub phase: Phase,
    /// When it entered that phase.
    pub since: i64,
    pub started_at: Option<i64>,
    pub finished_at: Option<i64>,
    /// How often it has said that it is finished.
    pub finishes: u32,
    /// How often in a row Coppice has sent it back.
    pub rejections: u32,
    pub failed_attempts: u32,
    /// Why Coppice last sent it back, until it is approved. A failed check is forgotten once that passes.
    pub sent_back: Option<Cause>,
    /// Its pull request, which stays open while the task goes back to work on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposal>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    /// The last that was approved and pushed.
    pub submission: u32,
    pub address: String,
}

impl Lifecycle {
    pub fn new(now: i64) -> Self {
        Self {
            phase: Phase::Queued { returned: None },
            since: now,
            started_at: None,
            finished_at: None,
            finishes: 0,
            rejections: 0,
            failed_attempts: 0,
            sent_back: None,
            proposal: None,
        }
    }

    pub fn open_proposal(&self) -> Option<Proposal> {
        match self.phase.unclosed().clone() {
            Phase::Proposed { submission, address } => Some(Proposal { submission, address }),
            _ => self.proposal.clone(),
        }
    }
}

impl Default for Lifecycle {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Phase {
    /// The word that the API shows. The `state` column of `tasks` is computed in the same way.
    pub fn state(&self) -> State {
        match self {
            Self::Interviewing => State::Interviewing,
            Self::Queued { .. } => State::Queued,
            Self::Running => State::Running,
            Self::Checking { .. } => State::Checking,
            Self::Review { .. } => State::Review,
            Self::Landing { .. } | Self::Reverting { .. } => State::Landing,
            Self::Proposed { .. } => State::Proposed,
            Self::Landed { .. } | Self::Reverted { .. } => State::Landed,
            Self::Done { .. } => State::Done,
            Self::Failed { .. } => State::Failed,
            Self::Stopped { .. } => State::Stopped,
            Self::Closed { .. } => State::Closed,
        }
    }

    /// This phase or, for a closed task, the one that it was closed in.
    pub fn unclosed(&self) -> &Self {
        match self {
            Self::Closed { from, .. } => from,
            open => open,
        }
    }

    /// Its agent, or Coppice, has yet to produce its result.
    pub fn is_at_work(&self) -> bool {
        matches!(self, Self::Interviewing | Self::Queued { .. } | Self::Running | Self::Checking { .. })
    }

    /// Its work is on its target, or it had none, so what comes after it may start.
    pub fn is_complete(&self) -> bool {
        matches!(self.unclosed(), Self::Landed { .. } | Self::Done { .. })
    }

    /// It was closed unfinished, or reverted, so its plan may be imported again.
    pub fn is_discarded(&self) -> bool {
        match self.unclosed() {
            Self::Reverted { .. } => true,
            Self::Landed { .. } | Self::Proposed { .. } | Self::Done { .. } => false,
            _ => matches!(self, Self::Closed { .. }),
        }
    }

    /// Its pull request was closed without being merged.
    pub fn is_declined(&self) -> bool {
        matches!(self, Self::Failed { cause: Cause::PullRequestClosed { .. } })
    }

    pub fn has_passed(&self) -> bool {
        self.unclosed().state().has_passed()
    }

    pub fn is_blocked(&self) -> bool {
        matches!(self, Self::Checking { stage: Stage::Blocked { .. } })
    }

    /// It waits for a command to be corrected, for a verdict or for its rivals.
    pub fn is_held(&self) -> bool {
        matches!(self, Self::Checking { stage } if *stage != Stage::Verifying)
    }

    /// When it passed, for an entrant that waits to be compared.
    pub fn passed_at(&self) -> Option<i64> {
        match self {
            Self::Checking { stage: Stage::AwaitingRivals { passed_at } } => Some(*passed_at),
            _ => None,
        }
    }

    /// The commit that put its work on the target, even if that has been reverted.
    pub fn landed(&self) -> Option<&str> {
        match self.unclosed() {
            Self::Landed { commit, .. } | Self::Reverting { commit, .. } | Self::Reverted { commit, .. } => {
                Some(commit)
            }
            _ => None,
        }
    }

    pub fn reverted(&self) -> Option<&str> {
        match self.unclosed() {
            Self::Reverted { by, .. } => Some(by),
            _ => None,
        }
    }

    /// The commit that it had landed as, while its target no longer has that change.
    pub fn undone(&self) -> Option<&str> {
        match self.unclosed() {
            Self::Review { note: Some(Cause::LandingUndone { commit, .. }), .. } => Some(commit),
            _ => None,
        }
    }

    pub fn pull_request(&self) -> Option<&str> {
        match self.unclosed() {
            Self::Proposed { address, .. } => Some(address),
            Self::Landed { pull_request, .. } => pull_request.as_deref(),
            _ => None,
        }
    }

    /// What its approval waits for.
    pub fn hold(&self) -> Option<&Cause> {
        match self {
            Self::Landing { hold, .. } | Self::Reverting { hold, .. } => hold.as_ref(),
            _ => None,
        }
    }

    /// Why it is in this phase.
    pub fn cause(&self) -> Option<&Cause> {
        match self {
            Self::Queued { returned } => returned.as_ref()?.cause.as_ref(),
            Self::Landing { hold: Some(hold), .. } | Self::Reverting { hold: Some(hold), .. } => Some(hold),
            Self::Review { note, .. }
            | Self::Landing { note, .. }
            | Self::Landed { note, .. }
            | Self::Done { note } => note.as_ref(),
            Self::Failed { cause }
            | Self::Stopped { cause }
            | Self::Checking { stage: Stage::Blocked { cause } } => Some(cause),
            _ => None,
        }
    }

    /// The same in words, with whatever else there is to say about the phase.
    pub fn reason(&self, target: &str) -> Option<String> {
        match self {
            Self::Interviewing => Some("waiting for your answers".into()),
            Self::Checking { stage: Stage::AwaitingGate } => Some("waiting for its pass condition".into()),
            Self::Checking { stage: Stage::AwaitingOpinion } => Some("waiting for a second opinion".into()),
            Self::Checking { stage: Stage::AwaitingRivals { .. } } => {
                Some("it has passed, and waits to be compared".into())
            }
            Self::Proposed { address, .. } => {
                Some(format!("Opened as a pull request, and not yet on your {target}: {address}"))
            }
            Self::Reverting { hold: None, .. } => Some("Reverting.".into()),
            Self::Reverted { by, .. } => Some(format!("Reverted by {by:.10}.")),
            _ => self.cause().map(Cause::to_string),
        }
    }
}
