//! The engine: the store, the reconciler and the API server. It is a library with two hosts,
//! the window and `coppice serve`.
//!
//! A handler only records intent, in one transaction. The reconciler then makes worktrees and
//! processes match the rows, in steps that are safe to repeat; start-up is the same reconciler.

#![deny(clippy::print_stderr, clippy::print_stdout)]

pub mod agents;
mod close;
mod command;
mod compose;
mod config;
mod context;
mod drafting;
mod due;
mod engine;
mod environment;
mod failpoint;
pub mod fence;
mod files;
mod handlers;
mod holder;
mod host;
mod job;
mod library;
mod log;
mod project;
mod queue;
mod reconcile;
mod relocate;
mod replies;
mod reserve;
mod results;
mod review;
mod run;
mod sandbox;
mod server;
mod shell;
mod spare;
mod store;
mod turns;
mod view;
mod waits;
mod watch;
mod workspace;

pub use config::{config_schema, remote_host, remote_hosts};
pub use host::{Hosted, host};
