//! From "approved" to "landed", and keeping that true when a target is moved by someone else.
//!
//! Each target has one job, `line::run`. It stacks the approved tasks as trial commits, has the stack checked as
//! `coppice_core::train` plans, and only then makes real commits of what has passed and moves the target.

mod ahead;
mod audit;
mod car;
mod checking;
mod commits;
mod following;
mod land;
mod line;
mod marks;
mod merging;
mod outcomes;
mod pull_request;
mod rework;
mod stack;
mod train;
pub mod undone;
mod waking;

pub use audit::{WATCHING, watch_target};
pub use following::follow_pull_requests;
pub use line::run;
