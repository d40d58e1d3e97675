//! One function for each API method, named as the method is.

mod changes;
mod converse;
mod create;
mod draft;
mod inbox;
mod look;
mod machine;
mod messages;
mod plans;
mod queue;
mod read;
mod review;
mod sample;
mod steer;

pub use changes::{changes, patch};
pub use converse::*;
pub use create::{new_task, spawn};
pub use inbox::*;
pub use look::*;
pub use machine::*;
pub use messages::{deliver, send, withdraw};
pub use plans::preview_plans;
pub use queue::{adopt, set_limits};
pub use read::read;
pub use review::*;
pub use sample::*;
pub use steer::*;
