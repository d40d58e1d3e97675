//! What is said to a holder. A holder may be older than the engine that talks to it, so this
//! format only ever grows.
//!
//! A frame is a kind byte, a big-endian `u32` length, and the payload. A connection opens with
//! one [`Hello`], and gets one [`Reply`] or, for `Watch` and `Attach`, a stream of frames.

use std::io::{self, Read};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::Phase;
use crate::tree::Ended;

pub const VERSION: u32 = 1;
const LONGEST_FRAME: usize = 16 * 1024 * 1024;

/// What a holder runs. It arrives on standard input, so that no secret is in a file or an argument.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Spec {
    pub argv: Vec<String>,
    pub cwd: PathBuf,
    /// Another program works in `cwd` too, so an orphan that is found there may not be this one's.
    #[serde(default)]
    pub shares_cwd: bool,
    /// Added to the holder's own environment, unless it `replaces_env`.
    pub env: Vec<(String, String)>,
    #[serde(default)]
    pub replaces_env: bool,
    /// Where the run's [`Record`](crate::Record) is kept.
    pub folder: PathBuf,
    pub socket: PathBuf,
    /// A second socket, for a program in a sandbox. It takes only what a hook or an MCP server needs.
    #[serde(default)]
    pub guest_socket: Option<PathBuf>,
    /// A window title that contains the text means the phase. The first match counts.
    pub titles: Vec<(String, Phase)>,
    /// Run for [`Request::Revive`], outside the program's process tree.
    pub revive: Vec<String>,
    /// Run if the program ends while nobody watches.
    pub unwatched: Vec<String>,
}

impl Spec {
    pub(crate) fn sockets(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.socket].into_iter().chain(&self.guest_socket)
    }

    pub(crate) fn remove_sockets(&self) {
        self.sockets().for_each(|socket| drop(std::fs::remove_file(socket)));
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub version: u32,
    pub request: Request,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// An empty frame comes whenever the record has grown. The last frame is `End`, which the
    /// watcher acknowledges with one byte.
    Watch,
    Attach,
    Screen,
    /// Type `text` and Enter, if that is safe. `vouched`: the human says that it is; only an
    /// open dialog then refuses.
    Paste {
        id: i64,
        text: String,
        vouched: bool,
    },
    /// Press keys in the dialog that the status numbered `serial` announced, if it is still open.
    Press {
        serial: u64,
        keys: Vec<String>,
    },
    /// What one of the program's hooks found out. `note` is recorded as it is.
    Tell {
        phase: Option<(Phase, Option<String>)>,
        note: Option<serde_json::Value>,
    },
    Stop,
    /// Stop, unless that would interrupt a turn or lose a draft.
    Park,
    Revive,
    /// One of the program's helpers waits, for a few seconds at most, until another opens the latch.
    Latch {
        open: bool,
    },
}

impl Request {
    /// Any other would let a program answer its own dialogs.
    pub(crate) fn is_open_to_guests(&self) -> bool {
        matches!(self, Self::Tell { .. } | Self::Latch { .. } | Self::Revive)
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Done,
    Refused(Refusal),
    Screen(String),
    Stopped(Ended),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    Busy,
    Dialog,
    Draft,
    /// The program does not say what it is doing.
    Unknown,
    /// The dialog to be answered is no longer the one on screen.
    Gone,
    Unsupported,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub cols: u16,
    pub rows: u16,
}

impl Size {
    pub const INITIAL: Self = Self { cols: 120, rows: 36 };

    pub(crate) fn bounded(self) -> Self {
        Self { cols: self.cols.clamp(20, 500), rows: self.rows.clamp(4, 200) }
    }

    fn bytes(self) -> Vec<u8> {
        [self.cols.to_be_bytes(), self.rows.to_be_bytes()].concat()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Frame {
    Json(Vec<u8>),
    /// Terminal output one way, keys the other.
    Bytes(Vec<u8>),
    /// To a viewer: reset, take this size, and draw these bytes.
    Snapshot(Size, Vec<u8>),
    /// From a viewer. Every viewer then gets a snapshot.
    Resize(Size),
    /// To a viewer: the program has ended, and its last screen was sent.
    End,
}

impl Frame {
    pub fn json(value: &impl Serialize) -> io::Result<Self> {
        Ok(Self::Json(serde_json::to_vec(value)?))
    }

    pub fn parse<T: DeserializeOwned>(self) -> io::Result<T> {
        match self {
            Self::Json(bytes) => Ok(serde_json::from_slice(&bytes)?),
            _ => Err(malformed()),
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        let (kind, size, bytes): (u8, _, &[u8]) = match self {
            Self::Json(bytes) => (0, Vec::new(), bytes),
            Self::Bytes(bytes) => (1, Vec::new(), bytes),
            Self::Snapshot(size, bytes) => (2, size.bytes(), bytes),
            Self::Resize(size) => (3, size.bytes(), &[]),
            Self::End => (4, Vec::new(), &[]),
        };
        let length = (size.len() + bytes.len()) as u32;
        [&[kind][..], &length.to_be_bytes(), &size, bytes].concat()
    }

    pub fn read(from: &mut impl Read) -> io::Result<Self> {
        let mut header = [0; 5];
        from.read_exact(&mut header)?;
        let mut payload = payload_for(header)?;
        from.read_exact(&mut payload)?;
        Self::decode(header[0], payload)
    }

    pub async fn receive(from: &mut (impl AsyncRead + Unpin)) -> io::Result<Self> {
        let mut header = [0; 5];
        from.read_exact(&mut header).await?;
        let mut payload = payload_for(header)?;
        from.read_exact(&mut payload).await?;
        Self::decode(header[0], payload)
    }

    fn decode(kind: u8, payload: Vec<u8>) -> io::Result<Self> {
        let sized = || match &payload[..] {
            [a, b, c, d, rest @ ..] => {
                Ok((Size { cols: u16::from_be_bytes([*a, *b]), rows: u16::from_be_bytes([*c, *d]) }, rest))
            }
            _ => Err(malformed()),
        };
        match kind {
            0 => Ok(Self::Json(payload)),
            1 => Ok(Self::Bytes(payload)),
            2 => sized().map(|(size, rest)| Self::Snapshot(size, rest.to_vec())),
            3 => sized().map(|(size, _)| Self::Resize(size)),
            4 => Ok(Self::End),
            _ => Err(malformed()),
        }
    }
}

fn payload_for([_, length @ ..]: [u8; 5]) -> io::Result<Vec<u8>> {
    let length = u32::from_be_bytes(length) as usize;
    if length > LONGEST_FRAME { Err(malformed()) } else { Ok(vec![0; length]) }
}

pub(crate) fn malformed() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "not a holder frame")
}
