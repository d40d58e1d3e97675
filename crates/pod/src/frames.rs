//! Divides a stream into messages. A frame is a big-endian `u32` length and that many bytes.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// Has room for the names of a million files.
const LONGEST_FRAME: u32 = 128 * 1024 * 1024;

pub type Reply<T> = Result<T, String>;

fn header(bytes: &[u8]) -> io::Result<[u8; 4]> {
    let length = u32::try_from(bytes.len()).ok().filter(|length| *length <= LONGEST_FRAME);
    length.map(u32::to_be_bytes).ok_or_else(too_long)
}

fn too_long() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "a message is over the limit of 128 MiB")
}

fn room_for(header: [u8; 4]) -> io::Result<Vec<u8>> {
    let length = u32::from_be_bytes(header);
    if length > LONGEST_FRAME { Err(too_long()) } else { Ok(vec![0; length as usize]) }
}

/// Frames on a stream that blocks.
pub trait Frames: Read + Write {
    fn send_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write_all(&[&header(bytes)?[..], bytes].concat())
    }

    fn send(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.send_bytes(&serde_json::to_vec(value)?)
    }

    fn receive_bytes(&mut self) -> io::Result<Vec<u8>> {
        let mut header = [0; 4];
        self.read_exact(&mut header)?;
        let mut bytes = room_for(header)?;
        self.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        Ok(serde_json::from_slice(&self.receive_bytes()?)?)
    }

    fn reply<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        self.receive::<Reply<T>>()?.map_err(io::Error::other)
    }
}

impl<S: Read + Write> Frames for S {}

pub async fn send_bytes(stream: &mut (impl AsyncWrite + Unpin), bytes: &[u8]) -> io::Result<()> {
    stream.write_all(&[&header(bytes)?[..], bytes].concat()).await
}

pub async fn send(stream: &mut (impl AsyncWrite + Unpin), value: &impl Serialize) -> io::Result<()> {
    send_bytes(stream, &serde_json::to_vec(value)?).await
}

pub async fn receive_bytes(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut bytes = room_for(stream.read_u32().await?.to_be_bytes())?;
    stream.read_exact(&mut bytes).await?;
    Ok(bytes)
}

pub async fn receive<T: DeserializeOwned>(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<T> {
    Ok(serde_json::from_slice(&receive_bytes(stream).await?)?)
}
