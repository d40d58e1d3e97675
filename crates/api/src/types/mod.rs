//! What the engine tells its clients. Times are milliseconds since the Unix epoch.

mod changes;
mod machine;
mod project;
mod settings;
mod talk;
mod task;

pub use changes::*;
pub use machine::*;
pub use project::*;
pub use settings::*;
pub use talk::*;
pub use task::*;
