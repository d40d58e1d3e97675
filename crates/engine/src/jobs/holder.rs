//! Starts and ends holders.

use std::path::PathBuf;
use std::process::Stdio;

use coppice_api::env;
use coppice_core::{Error, Result};
use coppice_terminal::Holder;
use coppice_terminal::protocol::{Reply, Request, Spec};
use coppice_terminal::tree::{self, Ended};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use crate::engine::Engine;
use crate::environment::is_inherited_by_mistake;

/// A holder may start an engine, which must not take itself for part of a task.
fn scrub(command: &mut Command) {
    for name in env::variables().into_keys().filter(|name| is_inherited_by_mistake(name)) {
        command.env_remove(name);
    }
}

pub async fn start(engine: &Engine, spec: &Spec) -> Result<()> {
    let mut command = Command::new(&engine.program);
    scrub(command.arg("hold").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()));
    // It adopts what a check leaves behind, which must still be known as part of a task.
    if spec.revive.is_empty() {
        command.envs(
            spec.env.iter().filter(|(name, _)| [env::HOME, env::TASK].contains(&name.as_str())).cloned(),
        );
    }
    let start = async {
        let mut holder = command.spawn()?;
        let mut complaint = String::new();
        if let (Some(mut input), Some(mut output)) = (holder.stdin.take(), holder.stdout.take()) {
            input.write_all(&serde_json::to_vec(spec)?).await?;
            drop(input);
            // The holder closes its output once it is listening.
            output.read_to_string(&mut complaint).await?;
        }
        if complaint.is_empty() { Ok(()) } else { Err(std::io::Error::other(complaint)) }
    };
    start.await.map_err(|cause| Error::storage("start a holder", cause))
}

/// Ends the processes that carry `mark` as their holder variable.
pub async fn end_leftovers(engine: &Engine, mark: PathBuf) -> Result<Ended> {
    engine
        .blocking(move || tree::end(&mark, None))
        .await?
        .map_err(|cause| Error::storage("list processes", cause))
}

pub fn revive_command(engine: &Engine) -> Vec<String> {
    vec![engine.program.display().to_string(), "serve".into(), "--detach".into()]
}

/// Ends a holder's program, if it is running, and waits for that. Returns how many processes that was.
pub async fn end(holder: Holder) -> u32 {
    let Ok(mut watch) = holder.watch().await else { return 0 };
    let reply = holder.ask(Request::Stop).await;
    while watch.grew().await {}
    if let Ok(Reply::Stopped(tree)) = reply { tree.ended } else { 0 }
}
