//! Talks to a running holder.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

use crate::protocol::{self, Frame, Hello, Reply, Request};

/// Longer than a stop's grace periods. A program that never reads its input hits this.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Debug, Clone)]
pub struct Holder {
    socket: PathBuf,
}

impl Holder {
    pub fn at(socket: PathBuf) -> Self {
        Self { socket }
    }

    /// The holder of the program that this process is part of.
    pub fn own() -> Option<Self> {
        std::env::var_os(crate::HOLDER_VARIABLE).map(|socket| Self::at(socket.into()))
    }

    pub async fn ask(&self, request: Request) -> io::Result<Reply> {
        let exchange = async { Frame::receive(&mut self.open(request).await?).await?.parse() };
        tokio::time::timeout(PATIENCE, exchange).await?
    }

    pub async fn screen(&self) -> io::Result<String> {
        match self.ask(Request::Screen).await? {
            Reply::Screen(text) => Ok(text),
            _ => Err(protocol::malformed()),
        }
    }

    pub async fn revive(&self) -> io::Result<()> {
        self.ask(Request::Revive).await.map(drop)
    }

    pub async fn attach(&self) -> io::Result<UnixStream> {
        self.open(Request::Attach).await
    }

    pub async fn watch(&self) -> io::Result<Watch> {
        self.open(Request::Watch).await.map(Watch)
    }

    async fn open(&self, request: Request) -> io::Result<UnixStream> {
        let mut stream = UnixStream::connect(&self.socket).await?;
        stream.write_all(&Frame::json(&Hello { version: protocol::VERSION, request })?.encode()).await?;
        Ok(stream)
    }
}

pub struct Watch(UnixStream);

impl Watch {
    /// Waits for the record to grow. False once the program has ended or the holder has gone. Safe to cancel.
    pub async fn grew(&mut self) -> bool {
        let mut frames = [0; 1024];
        let length = self.0.read(&mut frames).await.unwrap_or(0);
        let has_ended = frames[..length].ends_with(&Frame::End.encode());
        if has_ended {
            let _ = self.0.try_write(&[0]);
        }
        length > 0 && !has_ended
    }
}
