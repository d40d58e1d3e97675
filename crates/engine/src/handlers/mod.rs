//! One function for each API method, named as the method is.

mod changes;
mod converse;
mod create;
mod disk;
mod draft;
mod inbox;
mod look;
mod machine;
mod messages;
mod notes;
mod plans;
mod queue;
mod radar;
mod read;
mod review;
mod sample;
mod settings;
mod steer;

pub use changes::*;
pub use converse::*;
pub use create::{new_task, spawn};
pub use disk::*;
pub use inbox::*;
pub use look::*;
pub use machine::*;
pub use messages::{deliver, send, withdraw};
pub use notes::*;
pub use plans::preview_plans;
pub use queue::{adopt, set_limits};
pub use radar::*;
pub use read::read;
pub use review::*;
pub use sample::*;
pub use settings::*;
pub use steer::*;
