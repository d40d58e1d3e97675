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
    /// The caller's `PATH`, so that an agent is found where the user's shell finds it.
    pub search_path: Option<String>,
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

pub async fn write(to: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> Result<()> {
    let mut line = serde_json::to_vec(message).map_err(malformed)?;
    limits::check_message(line.len())?;
    line.push(b'\n');
    to.write_all(&line).await.map_err(disconnected)
}

pub async fn read<T: DeserializeOwned>(from: &mut (impl AsyncBufRead + Unpin)) -> Result<T> {
    let mut line = Vec::new();
    let most = limits::MESSAGE_BYTES as u64 + 1;
    from.take(most).read_until(b'\n', &mut line).await.map_err(disconnected)?;
    if line.last() != Some(&b'\n') {
        limits::check_message(line.len())?;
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
