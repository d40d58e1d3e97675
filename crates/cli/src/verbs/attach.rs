use std::io::{Read, Write};

use coppice_api::calls::GetTranscript;
use coppice_api::{Result, wire};
use coppice_core::text;
use coppice_terminal::protocol::{Frame, Size};
use rustix::termios::{self, OptionalActions, Termios};
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::mpsc;

use crate::App;

/// Ctrl-], which no agent uses.
const DETACH: u8 = 0x1d;
const ENDED: &str = "It has ended.";
const DETACHED: &str = "Detached; it carries on.";
/// Undoes every mode that an agent may have set, without moving the cursor.
const PLAIN: &str = "\x1b7\x1b[r\x1b8\x1b[0m\x1b(B\x1b[?25h\x1b[?7h\x1b[?1l\x1b>\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l\x1b[?1006l\x1b[?2004l";

/// Watch and type in a task's terminal. Ctrl-] leaves it running
#[derive(clap::Args)]
pub struct Args {
    id: String,
    /// Open your own shell in its worktree instead, with its ports set
    #[arg(long)]
    shell: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let open = || async {
        if args.shell {
            app.client.shell(args.id.clone()).await
        } else {
            app.client.attach(args.id.clone()).await
        }
    };
    let mut connection = open().await?;
    let mut resized = signal(SignalKind::window_change()).map_err(wire::disconnected)?;
    let terminal = Raw::enter();
    let mut keys = keys();
    let ending = loop {
        if let Some(ending) = relay(connection, &mut keys, &mut resized, terminal.0.is_some()).await {
            break ending;
        }
        // Keys that were typed at a screen that was not live are dropped.
        let detached = async {
            while keys.recv().await.is_some() {}
            if terminal.0.is_none() {
                std::future::pending::<()>().await;
            }
        };
        connection = tokio::select! {
            opened = app.client.persist(open) => opened?,
            () = detached => break DETACHED,
        };
    };
    drop(terminal);
    // A full-screen program takes its conversation off the screen as it ends.
    if ending == ENDED && !args.shell {
        let turns = app.client.call_again(GetTranscript { task: args.id }).await?;
        turns.iter().for_each(|turn| app.out.say(&format!("\n{}", text::inert(&turn.to_string()))));
    }
    app.out.say(&format!("\n{ending}"));
    Ok(())
}

/// `None` if the engine or the link went away. The agent carries on.
async fn relay(
    connection: BufReader<UnixStream>,
    keys: &mut mpsc::Receiver<Vec<u8>>,
    resized: &mut Signal,
    is_terminal: bool,
) -> Option<&'static str> {
    let (mut from, mut to) = tokio::io::split(connection);
    let typing = async {
        let mut next = size();
        loop {
            if let Some(frame) = next {
                // If the run has ended, the other side says so.
                let _ = to.write_all(&frame.encode()).await;
            }
            next = tokio::select! {
                _ = resized.recv() => size(),
                typed = keys.recv() => match typed {
                    Some(typed) => Some(Frame::Bytes(typed)),
                    None if is_terminal => return Some(DETACHED),
                    None => std::future::pending().await,
                },
            };
        }
    };
    let drawing = async {
        loop {
            let bytes = match Frame::receive(&mut from).await {
                Ok(Frame::Snapshot(_, bytes)) => {
                    [format!("\x1b[?1049l{PLAIN}\x1b[H\x1b[2J").into_bytes(), bytes].concat()
                }
                Ok(Frame::Bytes(bytes)) => bytes,
                Ok(_) => return Some(ENDED),
                Err(_) => return None,
            };
            if std::io::stdout().write_all(&bytes).and_then(|()| std::io::stdout().flush()).is_err() {
                return Some("");
            }
        }
    };
    tokio::select! { ending = typing => ending, ending = drawing => ending }
}

fn size() -> Option<Frame> {
    let size = termios::tcgetwinsize(std::io::stdout()).ok().filter(|size| size.ws_col > 0)?;
    Some(Frame::Resize(Size { cols: size.ws_col, rows: size.ws_row }))
}

/// Ends at the detach key.
fn keys() -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel(16);
    std::thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = std::io::stdin().read(&mut buffer) {
            let typed = buffer[..length].split(|key| *key == DETACH).next().unwrap_or_default();
            if sender.blocking_send(typed.to_vec()).is_err() || typed.len() < length {
                return;
            }
        }
    });
    receiver
}

/// The terminal's settings, which are put back on drop.
struct Raw(Option<Termios>);

impl Raw {
    fn enter() -> Self {
        let before = termios::tcgetattr(std::io::stdin()).ok();
        if let Some(mut raw) = before.clone() {
            raw.make_raw();
            let _ = termios::tcsetattr(std::io::stdin(), OptionalActions::Now, &raw);
        }
        Self(before)
    }
}

impl Drop for Raw {
    fn drop(&mut self) {
        if let Some(before) = &self.0 {
            let _ = write!(std::io::stdout(), "\x1b7\x1b[?1049l{PLAIN}\x1b[999;1H")
                .and_then(|()| std::io::stdout().flush());
            let _ = termios::tcsetattr(std::io::stdin(), OptionalActions::Now, before);
        }
    }
}
