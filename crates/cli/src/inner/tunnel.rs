//! The two ends of the tunnel that gives a container in a virtual machine its sockets. One runs the container, and
//! keeps an `exec` of the other running in it.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use coppice_api::{Error, ErrorCode, Result, tunnel};
use coppice_terminal::Holder;
use tokio::net::{UnixListener, UnixStream};
use tokio::process::Command;

use crate::App;

/// Made once every socket is listening.
const READY: &str = "ready";
const PATIENCE: Duration = Duration::from_secs(60);
const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Outside {
    /// One of the host's sockets, in the order of their names inside.
    #[arg(long = "socket")]
    sockets: Vec<PathBuf>,
    /// A word of the command that runs the other end.
    #[arg(long = "exec", required = true)]
    exec: Vec<String>,
    #[arg(last = true, required = true)]
    argv: Vec<String>,
}

#[derive(clap::Args)]
pub struct Inside {
    /// Of the sockets, within `COPPICE_HOME`. With none, it waits for another process to make them.
    names: Vec<PathBuf>,
}

fn failed(cause: io::Error) -> Error {
    Error::new(
        ErrorCode::Sandbox,
        format!("The container could not be connected to Coppice: {cause}"),
        "Check that your container engine's `exec` works, and run `coppice doctor`.",
    )
}

pub async fn outside(args: Outside) -> Result<()> {
    let mut container = Command::new(&args.argv[0]).args(&args.argv[1..]).spawn().map_err(failed)?;
    let status = tokio::select! {
        status = container.wait() => status.map_err(failed)?,
        cause = keep_open(&args.exec, args.sockets.into()) => return Err(failed(cause)),
    };
    std::process::exit(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1))
}

/// An `exec` fails until the container is running, and nothing announces that. It may also be ended later.
async fn keep_open(exec: &[String], sockets: Arc<[PathBuf]>) -> io::Error {
    let mut pause = SHORTEST_PAUSE;
    loop {
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(LONGEST_PAUSE);
        let mut command = Command::new(&exec[0]);
        command.args(&exec[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = match command.kill_on_drop(true).spawn() {
            Ok(child) => child,
            Err(cause) => return cause,
        };
        if let Some((output, input)) = child.stdout.take().zip(child.stdin.take()) {
            let sockets = sockets.clone();
            tunnel::serve(tokio::io::join(output, input), move |number| connect(sockets.clone(), number))
                .await;
        }
    }
}

async fn connect(sockets: Arc<[PathBuf]>, number: u8) -> io::Result<UnixStream> {
    let socket = sockets.get(usize::from(number)).ok_or(io::ErrorKind::NotFound)?;
    match (UnixStream::connect(socket).await, Holder::own()) {
        // The client inside has seen its connection succeed, so it will not ask for an engine itself.
        (Err(_), Some(holder)) if socket.ends_with("engine.sock") => {
            holder.revive().await?;
            UnixStream::connect(socket).await
        }
        (connected, _) => connected,
    }
}

pub async fn inside(app: &App, args: Inside) -> Result<()> {
    let folder = app.client.home.data();
    if args.names.is_empty() {
        return await_ready(folder).await.map_err(failed);
    }
    let listeners = listen(folder, &args.names).map_err(failed)?;
    tunnel::offer(tokio::io::join(tokio::io::stdin(), tokio::io::stdout()), listeners).await;
    Ok(())
}

fn listen(folder: &Path, names: &[PathBuf]) -> io::Result<Vec<UnixListener>> {
    let bind = |name: &PathBuf| {
        let socket = folder.join(name);
        DirBuilder::new().recursive(true).mode(0o700).create(socket.parent().unwrap_or(folder))?;
        if socket.exists() {
            fs::remove_file(&socket)?;
        }
        UnixListener::bind(socket)
    };
    let listeners = names.iter().map(bind).collect::<io::Result<_>>()?;
    // Hooks run `$COPPICE_HOME/bin/coppice`.
    if !folder.join("bin").is_symlink() {
        symlink("/coppice/bin", folder.join("bin"))?;
    }
    fs::write(folder.join(READY), "")?;
    Ok(listeners)
}

async fn await_ready(folder: &Path) -> io::Result<()> {
    let look = async {
        while !folder.join(READY).exists() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(PATIENCE, look).await.map_err(|_| io::Error::other("nothing came in 60 s"))
}
