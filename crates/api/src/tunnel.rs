//! Carries connections from sockets in a container to sockets on the host, over one pair of pipes.
//!
//! The pipes carry yamux. The inside opens a stream for each connection, whose first byte is the number of its
//! socket. The host has the list of sockets, so the inside can reach no other.

use std::io;

use futures_util::StreamExt;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, copy_bidirectional};
use tokio::net::{UnixListener, UnixStream};
use tokio::task::JoinSet;
use tokio_yamux::{Config, Control, Session};

/// A pipe closes when its process ends, and a ping would only time out while the machine sleeps.
fn config() -> Config {
    Config { enable_keepalive: false, ..Config::default() }
}

/// The host's end. Returns when the pipes close.
pub async fn serve<F>(
    pipes: impl AsyncRead + AsyncWrite + Unpin,
    connect: impl Fn(u8) -> F + Clone + Send + 'static,
) where
    F: Future<Output = io::Result<UnixStream>> + Send,
{
    let mut session = Session::new_server(pipes, config());
    let mut connections = JoinSet::new();
    while let Some(Ok(mut stream)) = session.next().await {
        while connections.try_join_next().is_some() {}
        let connect = connect.clone();
        connections.spawn(async move {
            let number = stream.read_u8().await?;
            copy_bidirectional(&mut stream, &mut connect(number).await?).await
        });
    }
}

/// The container's end. Returns when the pipes close.
pub async fn offer(pipes: impl AsyncRead + AsyncWrite + Unpin, listeners: Vec<UnixListener>) {
    let mut session = Session::new_client(pipes, config());
    let mut accepting = JoinSet::new();
    for (number, listener) in (0..).zip(listeners) {
        accepting.spawn(accept(listener, number, session.control()));
    }
    while let Some(Ok(_)) = session.next().await {}
}

async fn accept(listener: UnixListener, number: u8, control: Control) {
    let mut connections = JoinSet::new();
    while let Ok((mut connection, _)) = listener.accept().await {
        while connections.try_join_next().is_some() {}
        let mut control = control.clone();
        connections.spawn(async move {
            let mut stream = control.open_stream().await.map_err(io::Error::other)?;
            stream.write_u8(number).await?;
            copy_bidirectional(&mut connection, &mut stream).await
        });
    }
}
