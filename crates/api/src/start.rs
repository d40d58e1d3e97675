//! Starts an engine with no window, on demand.

use std::path::PathBuf;
use std::process::Stdio;

use coppice_core::{Error, ErrorCode, Result};
use coppice_terminal::Holder;

use crate::{Home, env, wire};

/// The `coppice` program: this one, its neighbour, or the one on `PATH`.
pub fn program() -> Result<PathBuf> {
    let beside = std::env::current_exe().ok().map(|own| own.with_file_name("coppice"));
    beside.filter(|path| path.is_file()).or_else(|| which::which("coppice").ok()).ok_or_else(|| {
        let hint = "Install it in the same folder as the app, or on PATH.";
        Error::new(ErrorCode::EngineUnavailable, "The `coppice` program was not found", hint)
    })
}

/// Returns once an engine is listening.
pub async fn engine(home: &Home) -> Result<()> {
    // Started from inside a task, the engine would inherit that agent's environment and end
    // with its process tree. The task's holder starts it outside both.
    if let Some(socket) = std::env::var_os(env::HOLDER).map(PathBuf::from)
        && [home.engine_socket().parent(), Some(home.data())].contains(&socket.parent())
    {
        return Holder::at(socket).revive().await.map_err(wire::disconnected);
    }
    let mut command = tokio::process::Command::new(program()?);
    command.args(["serve", "--detach", "--json"]).stdin(Stdio::null());
    let output = command.output().await.map_err(wire::disconnected)?;
    match serde_json::from_slice(&output.stdout) {
        _ if output.status.success() => Ok(()),
        Ok(wire::Response::<()>::Error(error)) => Err(error),
        _ => Err(wire::disconnected(format_args!("it did not start; see {}", home.engine_log().display()))),
    }
}
