//! Carries many streams, opened from either end, over one connection.

use std::io;
use std::time::Duration;

use futures_util::StreamExt;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::UnixStream;
use tokio_util::sync::CancellationToken;
use tokio_yamux::session::SessionType;
use tokio_yamux::{Config, Control, Session, StreamHandle};

#[derive(Clone)]
pub struct Link {
    control: Control,
    closed: CancellationToken,
}

impl Link {
    /// `accept` is given each stream that the other end opens. `keep` is dropped when the link ends.
    pub fn start(
        connection: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        side: SessionType,
        accept: impl Fn(UnixStream) + Send + 'static,
        keep: impl Send + 'static,
    ) -> Self {
        // A link that has gone silent, as when a laptop sleeps, is given up about 30 s after a ping.
        let config = Config {
            keepalive_interval: Duration::from_secs(5),
            max_stream_window_size: 4 * 1024 * 1024,
            max_stream_count: 256,
            ..Config::default()
        };
        let mut session = Session::new(connection, config, side);
        let link = Self { control: session.control(), closed: CancellationToken::new() };
        let closed = link.closed.clone();
        tokio::spawn(async move {
            let _closing = (closed.drop_guard_ref(), keep);
            while let Some(Some(Ok(stream))) = closed.run_until_cancelled(session.next()).await {
                match as_socket(stream, closed.clone()) {
                    Ok(socket) => accept(socket),
                    Err(cause) => tracing::warn!("Could not take a pod's stream: {cause}"),
                }
            }
        });
        link
    }

    pub async fn open(&self) -> io::Result<UnixStream> {
        let mut control = self.control.clone();
        let opened = self.closed.run_until_cancelled(control.open_stream()).await;
        let stream = opened.and_then(Result::ok).ok_or(io::ErrorKind::ConnectionAborted)?;
        as_socket(stream, self.closed.clone())
    }

    pub fn close(&self) {
        self.closed.cancel();
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_cancelled()
    }

    pub async fn closed(&self) {
        self.closed.cancelled().await;
    }
}

/// The socket is closed when the link is, so that nothing waits on a link that has gone.
fn as_socket(mut stream: StreamHandle, closed: CancellationToken) -> io::Result<UnixStream> {
    const BUFFER: usize = 64 * 1024;
    let (near, mut far) = UnixStream::pair()?;
    tokio::spawn(async move {
        let copy = tokio::io::copy_bidirectional_with_sizes(&mut far, &mut stream, BUFFER, BUFFER);
        closed.run_until_cancelled(copy).await
    });
    Ok(near)
}

/// Runs work that reads and writes files on a thread of its own.
pub async fn blocking<T: Send + 'static>(
    stream: UnixStream,
    work: impl FnOnce(&mut std::os::unix::net::UnixStream) -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    let mut stream = stream.into_std()?;
    stream.set_nonblocking(false)?;
    tokio::task::spawn_blocking(move || work(&mut stream)).await?
}
