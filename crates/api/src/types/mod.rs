//! What the engine tells its clients. Times are milliseconds since the Unix epoch.

mod attachments;
mod changes;
mod compose;
mod machine;
mod project;
mod settings;
mod talk;
mod task;

pub use attachments::*;
pub use changes::*;
pub use compose::*;
pub use machine::*;
pub use project::*;
pub use settings::*;
pub use talk::*;
pub use task::*;

/// The time as the API gives times.
pub fn now() -> i64 {
    millis(std::time::SystemTime::now())
}

pub fn millis(time: std::time::SystemTime) -> i64 {
    time.duration_since(std::time::UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}
