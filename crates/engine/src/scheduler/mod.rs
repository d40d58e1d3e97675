//! Decides which tasks start, and sees to it that every row that calls for a job has one.

mod admission;
mod dependencies;
pub mod queue;
pub mod reconcile;
mod work;
