//! The rules of Coppice that need no I/O and no clock: states, scheduling, plans and names.

mod error;
mod ids;
pub mod limits;
pub mod names;
pub mod order;
pub mod plan;
pub mod review;
pub mod schedule;
mod state;
pub mod template;
pub mod text;

pub use error::{Error, ErrorCode, Result};
pub use ids::{BatchId, ProjectId, TaskId};
pub use state::{Activity, InboxKind, LandMethod, Mode, Receipt, Role, Sender, State};
