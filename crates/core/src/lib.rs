//! The rules of Coppice that need no I/O and no clock: states, scheduling, plans and names.

pub mod anchor;
pub mod backlog;
pub mod commands;
pub mod commit_message;
mod error;
pub mod evidence;
pub mod gate;
mod ids;
pub mod install;
pub mod json;
pub mod limits;
pub mod merging;
pub mod names;
pub mod opinion;
pub mod order;
pub mod paths;
pub mod permission;
pub mod pipeline;
pub mod plan;
pub mod pull_request;
pub mod questions;
pub mod review;
pub mod sandbox;
pub mod schedule;
mod state;
pub mod task;
pub mod template;
pub mod text;
pub mod train;
pub mod writes;

pub use error::{Error, ErrorCode, Result};
pub use ids::{BatchId, ProjectId, TaskId};
pub use state::*;
