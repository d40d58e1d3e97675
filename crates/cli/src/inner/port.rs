//! Runs in a sandbox, and passes the host's visitors on to the server that is being tried there.

use std::io;
use std::path::PathBuf;

use coppice_api::{Error, Result};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::UnixStream;

#[derive(clap::Args)]
pub struct Args {
    socket: PathBuf,
    port: u16,
}

pub async fn run(args: Args) -> Result<()> {
    let failed = |cause| Error::storage("pass a connection into the sandbox", cause);
    loop {
        let mut host = UnixStream::connect(&args.socket).await.map_err(failed)?;
        // The host hangs up at once if its visitor has left.
        if host.read_u8().await.is_ok() {
            tokio::spawn(pass_on(host, args.port));
        }
    }
}

async fn pass_on(mut host: UnixStream, port: u16) -> io::Result<()> {
    let mut server = super::network::connect_to_loopback(port).await?;
    host.write_u8(1).await?;
    copy_bidirectional(&mut host, &mut server).await.map(drop)
}
