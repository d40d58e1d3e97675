//! The programs that run in a pod.

mod cache;
mod git;
mod keeper;
mod runner;

use std::io;
use std::time::Duration;

pub use keeper::keep;
pub use runner::run;
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;

use crate::wire::{GREETING, VERSION};

/// On a volume that the program's container does not have.
const KEEPER_SOCKET: &str = "/coppice-link/keeper.sock";
const RUNNER_SOCKET: &str = "/coppice/runner.sock";

/// A container counts as running a moment before its program listens.
async fn connect(socket: &str) -> io::Result<UnixStream> {
    for _ in 0..1000 {
        if let Ok(stream) = UnixStream::connect(socket).await {
            return Ok(stream);
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    UnixStream::connect(socket).await
}

/// What `kubectl exec` runs: joins its standard input and output to the keeper.
pub async fn link() -> io::Result<()> {
    let (mut from_keeper, mut to_keeper) = connect(KEEPER_SOCKET).await?.into_split();
    let mut input = tokio::io::stdin();
    let mut output = tokio::io::stdout();
    let lack = if git::is_installed() { "" } else { " git" };
    output.write_all(format!("\n{GREETING} {VERSION}{lack}\n").as_bytes()).await?;
    output.flush().await?;
    tokio::select! {
        copied = tokio::io::copy(&mut input, &mut to_keeper) => copied.map(drop),
        copied = tokio::io::copy(&mut from_keeper, &mut output) => copied.map(drop),
    }
}
