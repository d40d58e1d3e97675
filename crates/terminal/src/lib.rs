//! The holder: a small process that owns one program's PTY, so that the program outlives
//! whoever started it. It knows nothing of tasks, git or SQL.

mod client;
mod draft;
pub mod holder;
mod log;
pub mod mirror;
pub mod protocol;
mod record;
mod scan;
mod screen;
mod scrollback;
mod snapshot;
mod status;
pub mod tree;

pub use client::{Holder, Watch};
/// For the fuzzer, which must reach the parsers without a PTY.
#[doc(hidden)]
pub use record::digest;
pub use record::{Record, Signal};
pub use status::{Phase, Status};

/// Holds the holder's socket in the program's environment. Every process that inherits it
/// belongs to that holder, whatever session it moves to.
pub const HOLDER_VARIABLE: &str = "COPPICE_HOLDER";
