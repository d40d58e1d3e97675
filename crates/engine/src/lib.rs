//! The engine: the store, the reconciler and the API server. It is a library with two hosts,
//! the window and `coppice serve`.
//!
//! A handler only records intent, in one transaction. The reconciler then makes worktrees and
//! processes match the rows, in steps that are safe to repeat; start-up is the same reconciler.

#![deny(clippy::print_stderr, clippy::print_stdout, clippy::let_underscore_must_use)]

// A task walks these in order.
mod server;

mod tasks;

mod scheduler;

mod workspace;

mod runner;

mod verify;

mod landing;

// They share these.
pub mod agents;
mod compose;
mod config;
mod engine;
mod environment;
mod forge;
mod host;
mod jobs;
mod logging;
mod project;
mod sandbox;
mod store;
mod support;

pub use config::{config_schema, remote_host, remote_hosts, web_hosts};
pub use environment::login_search_path;
pub use host::{Hosted, STACK_BYTES, host};
