//! The far end of a link: carries each of its streams to this machine's engine.
//!
//! After one line of greeting, standard input and output carry yamux. A stream opens with one byte,
//! which says whether to start an engine if none is running, and is then an ordinary connection.

use std::time::Duration;

use futures_util::StreamExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_yamux::{Config, Session, StreamHandle};

use crate::wire::{self, Response};
use crate::{Client, Result};

pub(crate) const GREETING: &str = "coppice-bridge";

/// A link that has gone silent, as when a laptop sleeps, is given up about 30 s after a ping.
pub(crate) fn config() -> Config {
    Config { keepalive_interval: Duration::from_secs(5), ..Config::default() }
}

/// Returns when the link ends.
pub async fn serve(client: Client) -> Result<()> {
    let mut link = tokio::io::join(tokio::io::stdin(), tokio::io::stdout());
    let greeting = format!("\n{GREETING} {} {}\n", wire::VERSION, env!("CARGO_PKG_VERSION"));
    link.write_all(greeting.as_bytes()).await.and(link.flush().await).map_err(wire::disconnected)?;
    let mut session = Session::new_server(link, config());
    while let Some(Ok(stream)) = session.next().await {
        tokio::spawn(carry(client.clone(), stream));
    }
    Ok(())
}

async fn carry(client: Client, mut stream: StreamHandle) -> std::io::Result<()> {
    match (Client { on_demand: stream.read_u8().await? == 1, ..client }).connect().await {
        Ok(mut engine) => tokio::io::copy_bidirectional(&mut stream, &mut engine).await.map(drop),
        Err(error) => {
            let _ = wire::write(&mut stream, &Response::<()>::Error(error)).await;
            stream.shutdown().await?;
            tokio::io::copy(&mut stream, &mut tokio::io::sink()).await.map(drop)
        }
    }
}
