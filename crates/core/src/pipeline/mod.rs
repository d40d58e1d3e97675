//! Pipelines as data: the file, the graph that it describes, and the cursor that walks it.

mod cursor;
mod file;
mod graph;
pub mod status;

pub use cursor::{Cursor, Move, Outcome, Ruling};
pub use file::{Governor, Pipeline, SandboxChoice, Step, Target};
pub use graph::{Edge, EdgeKind, Graph};
