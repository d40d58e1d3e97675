//! The one API that serves the window, the CLI and MCP: its types, its wire format and its client.
//!
//! No rule lives here. `ui/src/api/generated.ts` is written from these types.

pub mod bridge;
pub mod calls;
mod client;
mod home;
mod link;
pub mod start;
pub mod tunnel;
mod types;
mod viewer;
pub mod wire;

pub use client::{Client, Events, Follower};
pub use coppice_core::{Error, ErrorCode, Result};
pub use home::Home;
pub use link::Link;
pub use types::*;
pub use viewer::Viewer;

pub const SKILL: &str = include_str!("../../../skills/coppice-dispatch/SKILL.md");

/// How to divide a request among agents: the text of the skill, without its front matter.
pub fn dispatch_rules() -> &'static str {
    SKILL.split_once("\n---\n").map_or(SKILL, |(_, body)| body).trim()
}

/// The variables that an agent is started with.
pub mod env {
    pub const HOME: &str = "COPPICE_HOME";
    pub const TASK: &str = "COPPICE_TASK";
    /// `interview` or `build`.
    pub const PHASE: &str = "COPPICE_PHASE";
    /// Scopes the agent's requests to its own subtree.
    pub const TOKEN: &str = "COPPICE_TOKEN";
    /// The folder of the results that it was given.
    pub const INPUTS: &str = "COPPICE_INPUTS";
    /// The folder that the steps of its pipeline share.
    pub const SHARED: &str = "COPPICE_SHARED";
    /// The socket of the agent's holder.
    pub const HOLDER: &str = coppice_terminal::HOLDER_VARIABLE;

    /// This process's variables, but for any that are not Unicode.
    pub fn variables() -> std::collections::BTreeMap<String, String> {
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            name.into_string().ok().zip(value.into_string().ok())
        };
        std::env::vars_os().filter_map(text).collect()
    }
}
