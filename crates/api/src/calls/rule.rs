//! Who may make a request, from where, and whether it changes anything.

use coppice_core::task::{Action, Who};

#[derive(Debug, Clone, Copy)]
pub struct Rule {
    pub who: Who,
    /// What the request does, in words that follow "Only the human can".
    pub does: &'static str,
    /// It changes nothing, or is as good as never made once its caller has gone.
    pub only_looks: bool,
    /// It waits for something, and so ends when its caller goes.
    pub waits: bool,
    /// A task may make it from inside a sandbox.
    pub in_sandbox: bool,
}

fn rule(who: Who, does: &'static str) -> Rule {
    Rule { who, does, only_looks: false, waits: false, in_sandbox: false }
}

pub(super) fn anyone() -> Rule {
    rule(Who::Anyone, "")
}

pub(super) fn supervisors(does: &'static str) -> Rule {
    rule(Who::Supervisor, does)
}

pub(super) fn human(does: &'static str) -> Rule {
    rule(Who::Human, does)
}

/// For whoever the lifecycle's table lets take this action.
pub(super) fn action(action: Action, does: &'static str) -> Rule {
    rule(action.who(), does)
}

impl Rule {
    pub(super) fn looks(self) -> Self {
        Self { only_looks: true, ..self }
    }

    pub(super) fn waits(self) -> Self {
        Self { waits: true, ..self.looks() }
    }

    pub(super) fn in_sandbox(self) -> Self {
        Self { in_sandbox: true, ..self }
    }
}
