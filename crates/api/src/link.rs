//! A link to the engine on another machine: one run of the host's command, which carries every connection.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use coppice_core::{Error, ErrorCode, Result, text};
use futures_util::StreamExt;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::{ChildStderr, ChildStdout, Command};
use tokio::sync::{Mutex, watch};
use tokio_yamux::{Control, Session};

use crate::bridge::{self, GREETING};
use crate::{HostSettings, wire};

/// Long enough to touch a security key.
const PATIENCE: Duration = Duration::from_secs(45);

pub struct Link {
    pub name: String,
    pub settings: HostSettings,
    control: Mutex<Option<Control>>,
    up: watch::Sender<bool>,
    was_up: AtomicBool,
}

impl Link {
    /// Nothing is run until it is used.
    pub fn new(name: String, settings: HostSettings) -> Arc<Self> {
        Arc::new(Self {
            name,
            settings,
            control: Mutex::default(),
            up: watch::Sender::new(false),
            was_up: AtomicBool::new(false),
        })
    }

    pub fn is_up(&self) -> watch::Receiver<bool> {
        self.up.subscribe()
    }

    /// A link that has never worked is more likely set up wrongly than down for a while.
    pub(crate) fn has_worked(&self) -> bool {
        self.was_up.load(Ordering::Relaxed)
    }

    /// A connection to the engine there. Runs the command first if the link is down.
    pub(crate) async fn open(&self, on_demand: bool) -> Result<UnixStream> {
        let mut control = self.control.lock().await;
        if !*self.up.borrow() {
            *control = Some(self.connect().await?);
        }
        let dropped =
            |cause: &dyn std::fmt::Display| self.unreachable(&format!("the link dropped ({cause})"));
        let mut control = control.clone().ok_or_else(|| dropped(&"closed"))?;
        let mut stream = control.open_stream().await.map_err(|cause| dropped(&cause))?;
        stream.write_u8(on_demand.into()).await.map_err(|cause| dropped(&cause))?;
        let (near, mut far) = UnixStream::pair().map_err(wire::disconnected)?;
        let mut up = self.is_up();
        tokio::spawn(async move {
            tokio::select! {
                biased;
                _ = tokio::io::copy_bidirectional(&mut far, &mut stream) => {}
                _ = up.wait_for(|up| !up) => {}
            }
        });
        Ok(near)
    }

    fn argv(&self) -> Vec<&str> {
        let mut argv: Vec<_> = self.settings.command.iter().map(String::as_str).collect();
        if argv.len() < 2 || !argv.last().is_some_and(|last| *last == "bridge" || last.ends_with(" bridge")) {
            argv.extend(["coppice", "bridge"]);
        }
        argv
    }

    pub(crate) fn unreachable(&self, why: &str) -> Error {
        Error::new(
            ErrorCode::HostUnreachable,
            format!("Could not reach the host {}: {why}", self.name),
            format!(
                "Work there carries on. Check that `{}` runs and asks for no password.",
                self.argv().join(" ")
            ),
        )
    }

    async fn connect(&self) -> Result<Control> {
        let argv = self.argv();
        let mut command = Command::new(argv[0]);
        command
            .args(&argv[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        let mut child =
            command.spawn().map_err(|cause| self.unreachable(&format!("`{}`: {cause}", argv[0])))?;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(self.unreachable("its command has no pipes"));
        };
        let mut output = BufReader::new(output);
        let complaint = tokio::spawn(last_words(errors));
        let greeting = tokio::time::timeout(PATIENCE, greeting(&mut output)).await;
        let Some((api, version)) = greeting.map_err(|_| self.unreachable("it did not answer in 45 s"))?
        else {
            let said =
                tokio::time::timeout(Duration::from_secs(2), complaint).await.ok().and_then(|said| said.ok());
            return Err(self.unreachable(
                &said.filter(|said| !said.is_empty()).unwrap_or_else(|| "its command ended".into()),
            ));
        };
        if api != wire::VERSION {
            let own = env!("CARGO_PKG_VERSION");
            let older = if api < wire::VERSION { &self.name } else { "this machine" };
            return Err(Error::new(
                ErrorCode::Unsupported,
                format!(
                    "The host {} runs Coppice {version} (API {api}), and this is {own} (API {})",
                    self.name,
                    wire::VERSION
                ),
                format!("Upgrade Coppice on {older}."),
            ));
        }
        let mut session = Session::new_client(tokio::io::join(output, input), bridge::config());
        let control = session.control();
        let up = self.up.clone();
        self.was_up.store(true, Ordering::Relaxed);
        up.send_replace(true);
        tokio::spawn(async move {
            while let Some(Ok(_)) = session.next().await {}
            up.send_replace(false);
            drop(child);
        });
        Ok(control)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if let (Some(mut control), Ok(runtime)) =
            (self.control.get_mut().take(), tokio::runtime::Handle::try_current())
        {
            runtime.spawn(async move { control.close().await });
        }
    }
}

/// The API's version and the program's. A shell's profile may have printed other lines first.
async fn greeting(output: &mut BufReader<ChildStdout>) -> Option<(u32, String)> {
    let mut output = output.take(1024 * 1024);
    let mut line = Vec::new();
    while output.read_until(b'\n', &mut line).await.ok()? > 0 {
        if let [GREETING, api, version, ..] =
            String::from_utf8_lossy(&line).split_whitespace().collect::<Vec<_>>()[..]
        {
            return Some((api.parse().ok()?, text::one_line(version, 40)));
        }
        line.clear();
    }
    None
}

async fn last_words(mut errors: ChildStderr) -> String {
    let mut said = String::new();
    let mut buffer = [0; 1024];
    while let Ok(length @ 1..) = errors.read(&mut buffer).await {
        said = text::tail(&(said + &String::from_utf8_lossy(&buffer[..length])), 400).to_owned();
    }
    text::one_line(&said, 400)
}
