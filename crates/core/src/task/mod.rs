//! A task's life: its phases, what may be done in each and by whom, and what each event leads to.
//!
//! [`transition`] is the only way from one phase to the next. It changes nothing itself. It returns the new
//! [`Lifecycle`], and the [`Effect`]s that the engine must carry out in the same transaction.

mod action;
mod cause;
mod effect;
mod event;
mod facts;
mod phase;
mod step;
#[cfg(test)]
mod tests;
mod transition;

pub use action::{Action, Refusal, Who, allowed_actions, permit};
pub use cause::Cause;
pub use effect::{Effect, Entry, Outcome, outdates};
pub use event::Event;
pub use facts::Facts;
pub use phase::{Lifecycle, Phase, Proposal, Return, Stage};
pub use transition::transition;
