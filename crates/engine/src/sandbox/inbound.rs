//! Lets the human's browser reach one port in a sandbox that has a network of its own.
//!
//! The host only listens, on the port and on a socket that the sandbox is given. `coppice port-inside` keeps one
//! connection to that socket waiting. The host sends a byte when it has a visitor, and gets one back if the server
//! took the connection. So the host opens no path that the sandbox could have written.

use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use coppice_core::{Error, Result};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, UnixListener, UnixStream};
use tokio::task::JoinSet;

use super::{COPPICE, Mount, is_in_virtual_machine};
use crate::engine::Engine;
use crate::store::TaskRow;
use crate::support::files;

pub(super) const INSIDE: &str = "/coppice/inbound.sock";

pub struct Inbound {
    port: u16,
    path: PathBuf,
    socket: Arc<UnixListener>,
    _visitors: JoinSet<()>,
}

fn path_beside(holder_socket: &Path) -> PathBuf {
    holder_socket.with_extension("in")
}

/// For the program that has this holder, if the way in has been opened for it.
pub(super) fn mount(holder_socket: &Path) -> Option<Mount> {
    Some(path_beside(holder_socket)).filter(|path| path.exists()).map(|path| Mount::read(path, INSIDE))
}

impl Inbound {
    /// `None` if the task's programs are on the host's network already.
    pub async fn open(engine: &Engine, task: &TaskRow, line: &str, port: u16) -> Result<Option<Self>> {
        let Some(sandbox) = task.composition.confinement() else { return Ok(None) };
        // In a virtual machine, the host's network is that machine's.
        let is_shared = sandbox.network_mode.as_deref() == Some("host")
            && !is_in_virtual_machine(sandbox, task.search_path.as_deref()).await?;
        if sandbox.is_seatbelt() || (is_shared && sandbox.has_network()) {
            return Ok(None);
        }
        let failed = |cause| Error::storage(format_args!("open port {port} of the sandbox"), cause);
        let path = path_beside(&engine.home.holder_socket(&task.id, line));
        files::discard(&path);
        let socket = Arc::new(UnixListener::bind(&path).map_err(failed)?);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failed)?;
        let mut visitors = JoinSet::new();
        visitors.spawn(admit(listener, socket.clone()));
        Ok(Some(Self { port, path, socket, _visitors: visitors }))
    }

    /// A line of shell, to be run in the sandbox before the server.
    pub fn inner_command(&self) -> String {
        format!("{COPPICE} port-inside \"$COPPICE_HOME/inbound.sock\" {} &\n", self.port)
    }

    pub async fn is_listening(&self) -> bool {
        connect(&self.socket).await.is_ok()
    }
}

impl Drop for Inbound {
    fn drop(&mut self) {
        files::discard(&self.path);
    }
}

async fn connect(socket: &UnixListener) -> io::Result<UnixStream> {
    let (mut inner, _) = socket.accept().await?;
    inner.write_u8(1).await?;
    inner.read_u8().await?;
    Ok(inner)
}

async fn admit(listener: TcpListener, socket: Arc<UnixListener>) {
    let mut visits = JoinSet::new();
    while let Ok((mut visitor, _)) = listener.accept().await {
        while visits.try_join_next().is_some() {}
        let socket = socket.clone();
        visits.spawn(async move { copy_bidirectional(&mut visitor, &mut connect(&socket).await?).await });
    }
}
