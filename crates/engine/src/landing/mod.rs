//! From "approved" to "landed", and keeping that true when a target is moved by someone else.

mod audit;
mod candidate;
mod land;
mod pull_request;
pub mod undone;

pub use audit::watch_target;
pub use land::land_next;
