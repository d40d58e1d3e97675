//! The hidden verbs, which Coppice runs itself.

pub mod acp;
pub mod confine;
pub mod hold;
pub mod hook;
pub mod man;
pub mod network;
pub mod pod;
pub mod port;
pub mod relay;
pub mod scripted;
pub mod tunnel;

use coppice_api::{Error, Result};
use coppice_engine::agents::{self, Cli, Heard, Note};
use coppice_terminal::Holder;
use coppice_terminal::protocol::Request;

/// Tells the process that started this one that it is ready.
pub fn close_output() {
    if let Ok(nowhere) = std::fs::File::options().write(true).open("/dev/null") {
        let _ = rustix::stdio::dup2_stdout(nowhere);
    }
}

fn cli(name: &str) -> Result<&'static dyn Cli> {
    agents::cli(name).ok_or_else(|| {
        Error::invalid(format!("There is no built-in agent `{name}`"), "This verb is for Coppice's own use.")
    })
}

/// Passes facts to the task's holder, which keeps them whether or not an engine is running.
async fn tell(Heard { phase, note, await_tools, .. }: Heard) {
    let Some(holder) = Holder::own() else { return };
    let note =
        Some(note).filter(|note| *note != Note::default()).and_then(|note| serde_json::to_value(note).ok());
    if phase.is_some() || note.is_some() {
        let _ = holder.ask(Request::Tell { phase, note }).await;
    }
    if await_tools {
        let _ = holder.ask(Request::Latch { open: false }).await;
        // The list has been sent, and nothing says when the CLI has taken it in.
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    }
}
