//! Runs a holder in a Kubernetes pod, and keeps its record and its files on this machine. It knows nothing of SQL.
//!
//! ```text
//! this machine                              the pod
//! engine ── Pods ── kubectl exec ─────────  container `files`:  the keeper
//!            ├─ a copy of the record                               │
//!            ├─ a stand-in for the holder   container `agent`:  the runner ── holder ── program
//!            └─ copies of the folders
//! ```
//!
//! This machine opens the one connection, and all else is a stream on it. The keeper has a container of its own so
//! that the work can still be fetched when the program's container has died. All that a pod sends is data.

mod cluster;
mod files;
mod frames;
pub mod inside;
mod link;
mod outside;
mod wire;

pub use cluster::{Cluster, Order, Trouble};
pub use files::Kind;
pub use outside::{Contents, Key, Loss, Notice, Outcome, Pods, Program, Reserved, Role};
pub use wire::{Job, SetUp};
