//! What the rules need to know about a task besides its phase. Only an [`super::Effect`] changes these.

use crate::{Checkout, Mode, Purpose};

#[derive(Debug, Clone, Copy, Default)]
pub struct Facts {
    pub mode: Mode,
    pub purpose: Purpose,
    pub is_read_only: bool,
    pub is_conversation: bool,
    /// It starts even if its inputs failed.
    pub is_tolerant: bool,
    /// No agent runs unless it is sent a message.
    pub is_agentless: bool,
    pub has_gate: bool,
    pub attempts: Option<u32>,
    /// It is an entrant, and another may yet win.
    pub has_rivals_at_work: bool,

    /// Its next or current run only asks questions.
    pub needs_interview: bool,
    /// It has a question open.
    pub is_asking: bool,
    /// An agent has been started to build it.
    pub has_run: bool,
    pub has_process: bool,
    /// Its agent is being ended.
    pub is_ending: bool,
    pub checkout: Checkout,
    /// Its latest. `None` if it changed nothing.
    pub submission: Option<u32>,
}

impl Facts {
    /// Whether its own changes may come before the human.
    pub fn may_land(&self) -> bool {
        matches!(self.purpose, Purpose::Work | Purpose::Entrant | Purpose::Gather) && !self.is_read_only
    }

    /// Something other than the human acts on its result.
    pub fn is_composed(&self) -> bool {
        self.purpose != Purpose::Work || self.has_gate || self.is_read_only || self.is_tolerant
    }
}
