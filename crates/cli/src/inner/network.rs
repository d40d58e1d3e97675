//! The two ends of a bubblewrap sandbox's network. One runs the sandbox, and the other runs inside it. They
//! meet at the sockets in one folder: `ready`, and one for each port of the host's loopback that is let in.

use std::fs::File;
use std::io::{self, Read};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use coppice_api::{Error, Result};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream, UnixListener, UnixStream};
use tokio::process::{Child, Command};

#[derive(clap::Args)]
pub struct Outside {
    slirp: PathBuf,
    folder: PathBuf,
    ports: Vec<u16>,
    #[arg(last = true, required = true)]
    argv: Vec<String>,
}

#[derive(clap::Args)]
pub struct Inside {
    folder: PathBuf,
}

fn failed(cause: io::Error) -> Error {
    Error::new(
        coppice_api::ErrorCode::Sandbox,
        format!("The sandbox could not be given a network: {cause}"),
        r#"slirp4netns needs /dev/net/tun. With `network_mode = "host"` the sandbox shares your network instead."#,
    )
}

pub async fn outside(args: Outside) -> Result<()> {
    std::process::exit(run_sandbox(args).await.map_err(failed)?)
}

async fn run_sandbox(args: Outside) -> io::Result<i32> {
    std::fs::create_dir_all(&args.folder)?;
    for port in args.ports {
        let listener = UnixListener::bind(args.folder.join(port.to_string()))?;
        tokio::spawn(async move {
            while let Ok((mut inner, _)) = listener.accept().await {
                tokio::spawn(async move {
                    copy_bidirectional(&mut inner, &mut connect_to_loopback(port).await?).await
                });
            }
        });
    }
    let ready = UnixListener::bind(args.folder.join("ready"))?;
    let mut sandbox = Command::new(&args.argv[0]).args(&args.argv[1..]).kill_on_drop(true).spawn()?;
    // It ends when its input closes, as that does when this process ends.
    let _slirp = tokio::select! {
        accepted = ready.accept() => Some(connect(&args.slirp, accepted?.0).await?),
        _ = sandbox.wait() => None,
    };
    drop(ready);
    let status = sandbox.wait().await?;
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1))
}

const LOOPBACK: [IpAddr; 2] = [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)];

pub(super) async fn connect_to_loopback(port: u16) -> io::Result<TcpStream> {
    TcpStream::connect(&LOOPBACK.map(|address| std::net::SocketAddr::from((address, port)))[..]).await
}

/// Starts slirp4netns for the process at the other end, then lets that go on.
async fn connect(slirp: &Path, mut inner: UnixStream) -> io::Result<Child> {
    let network = format!("/proc/{}/ns/net", inner.peer_cred()?.pid().unwrap_or_default());
    let owner = owner_of(&File::open(&network)?)?;
    let (mut is_up, says_so) = io::pipe()?;
    rustix::io::fcntl_setfd(&says_so, rustix::io::FdFlags::empty())?;
    let mut command = Command::new(slirp);
    command.args([
        "--configure",
        "--mtu=65520",
        "--disable-host-loopback",
        "--exit-fd=0",
        "--netns-type=path",
    ]);
    command.arg(format!("--ready-fd={}", says_so.as_raw_fd()));
    command.arg(format!("--userns-path=/proc/{}/fd/{}", std::process::id(), owner.as_raw_fd()));
    command.args([&network, "tap0"]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let child = command.process_group(0).spawn()?;
    drop(says_so);
    if is_up.read(&mut [0])? == 0 {
        let complaint = child.wait_with_output().await?.stderr;
        return Err(io::Error::other(coppice_core::text::one_line(
            &String::from_utf8_lossy(&complaint),
            300,
        )));
    }
    inner.write_u8(1).await.map(|()| child)
}

/// The user namespace that made a network namespace. For an ordinary user, bubblewrap has since left it.
#[allow(unsafe_code)]
fn owner_of(namespace: &File) -> io::Result<OwnedFd> {
    const NS_GET_USERNS: u16 = 0xb701;
    // SAFETY: This request takes no argument, and returns a new descriptor that nothing else owns.
    unsafe {
        match libc::ioctl(namespace.as_raw_fd(), NS_GET_USERNS.into()) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(std::os::fd::FromRawFd::from_raw_fd(descriptor)),
        }
    }
}

/// Prints a line once the network is up, and then serves for as long as the sandbox lasts.
pub async fn inside(args: Inside) -> Result<()> {
    for entry in args.folder.read_dir().map_err(failed)?.flatten() {
        let Ok(port) = entry.file_name().to_string_lossy().parse::<u16>() else { continue };
        for address in LOOPBACK {
            // The system may have no IPv6.
            let Ok(listener) = TcpListener::bind((address, port)).await else { continue };
            let socket = entry.path();
            tokio::spawn(async move {
                while let Ok((mut inner, _)) = listener.accept().await {
                    let socket = socket.clone();
                    tokio::spawn(async move {
                        copy_bidirectional(&mut inner, &mut UnixStream::connect(socket).await?).await
                    });
                }
            });
        }
    }
    UnixStream::connect(args.folder.join("ready")).await.map_err(failed)?.read_u8().await.map_err(failed)?;
    io::Write::write_all(&mut io::stdout(), b"up\n").map_err(failed)?;
    super::close_output();
    std::future::pending().await
}
