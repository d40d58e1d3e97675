//! The wire format: one connection per request, one JSON line each way.

use coppice_core::{Error, ErrorCode, Result, limits};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

pub const VERSION: u32 = 1;
/// How long the engine keeps the reply to a request that has [`Once`].
pub const REMEMBERED: std::time::Duration = std::time::Duration::from_secs(30 * 60);

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub version: u32,
    #[serde(flatten)]
    pub origin: Origin,
    pub method: String,
    pub params: serde_json::Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub once: Option<Once>,
}

/// Lets a request be sent again after a link has dropped, and still be carried out only once.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Once {
    pub key: String,
    /// How long ago it was first sent. Two machines' clocks need not agree.
    pub age_ms: Option<i64>,
}

/// Who asks, and from where.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Origin {
    /// An agent's token.
    pub token: Option<String>,
    /// A program is asking, not the human. Implied by a token.
    #[serde(default)]
    pub automated: bool,
    /// Any folder inside the repository to act on.
    pub repo: Option<String>,
    /// The caller's variables, which the tasks that it creates get. They are never sent to another machine.
    pub environment: Option<Secret>,
    /// The caller is the window, whose own variables suit no project.
    #[serde(default)]
    pub is_window: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Secret(pub std::collections::BTreeMap<String, String>);

impl std::fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Secret")
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response<T> {
    Ok(T),
    Error(Error),
}

impl<T> Response<T> {
    pub fn into_result(self) -> Result<T> {
        match self {
            Self::Ok(reply) => Ok(reply),
            Self::Error(error) => Err(error),
        }
    }
}

/// A reply may list every task that a project has ever had.
const LONGEST_REPLY: usize = 1 << 30;

fn line(message: &impl Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message).map_err(malformed)?;
    line.push(b'\n');
    Ok(line)
}

pub async fn write(to: &mut (impl AsyncWrite + Unpin), reply: &impl Serialize) -> Result<()> {
    to.write_all(&line(reply)?).await.map_err(disconnected)
}

pub async fn read<T: DeserializeOwned>(from: &mut (impl AsyncBufRead + Unpin)) -> Result<T> {
    read_within(from, LONGEST_REPLY).await
}

impl Request {
    pub async fn write(&self, to: &mut (impl AsyncWrite + Unpin)) -> Result<()> {
        let line = line(self)?;
        limits::check_message(line.len())?;
        to.write_all(&line).await.map_err(disconnected)
    }

    pub async fn read(from: &mut (impl AsyncBufRead + Unpin)) -> Result<Self> {
        read_within(from, limits::MESSAGE_BYTES).await
    }
}

async fn read_within<T: DeserializeOwned>(from: &mut (impl AsyncBufRead + Unpin), most: usize) -> Result<T> {
    let mut line = Vec::new();
    from.take(most as u64 + 1).read_until(b'\n', &mut line).await.map_err(disconnected)?;
    if line.len() > most {
        limits::check_message(line.len())?;
    } else if line.last() != Some(&b'\n') {
        return Err(disconnected("it closed the connection"));
    }
    serde_json::from_slice(&line).map_err(malformed)
}

pub fn malformed(cause: serde_json::Error) -> Error {
    Error::invalid(
        format!("The message is malformed: {cause}"),
        "If Coppice was just upgraded, run `coppice engine stop`; agents carry on.",
    )
}

pub fn disconnected(cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::EngineUnavailable,
        format!("Could not talk to the engine: {cause}"),
        "Try again; the engine starts on demand and agents carry on without it.",
    )
}
