//! Runs a task's programs in a sandbox.

use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, ErrorCode, Result};

use crate::agents::Agent;
use crate::engine::Engine;
use crate::store::ProjectRow;

/// Asking for a sandbox must never lead to a run on the host.
pub fn choose_engine(_: &mut Sandbox, _: Option<&str>) -> Result<()> {
    Err(Error::new(
        ErrorCode::Unsupported,
        "This version cannot run a sandbox",
        "Leave it out to run on the host.",
    ))
}

pub async fn check_ready(_: &Engine, _: &ProjectRow, _: &Sandbox, _: Option<&str>) -> Result<()> {
    Ok(())
}

pub fn check_agent(_: &Sandbox, _: &Agent) -> Result<()> {
    Ok(())
}
