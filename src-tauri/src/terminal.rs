//! Carries a terminal's frames between the engine and the page.
//!
//! A Tauri channel has no back-pressure, so one batch is in flight at a time: whatever arrives
//! before the page acknowledges it makes up the next. A page that falls far behind stops this
//! side reading, and the holder then sends it a snapshot in place of the backlog.
//! A batch is encoded frames end to end; an empty one means that the connection has closed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use coppice_api::Result;
use coppice_terminal::protocol::{Frame, Size};
use tauri::State;
use tauri::ipc::{Channel, InvokeResponseBody};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{Notify, mpsc};
use tokio::task::JoinSet;

use crate::engine::Link;

/// Small enough that parsing one batch does not hold up a key press.
const BATCH_BYTES: usize = 128 * 1024;
const WAITING_FRAMES: usize = 256;

struct Viewer {
    input: mpsc::UnboundedSender<Frame>,
    drawn: Arc<Notify>,
    /// Dropping the set ends the tasks, which closes the connection.
    _tasks: JoinSet<()>,
}

#[derive(Default)]
pub struct Terminals(Mutex<HashMap<u32, Viewer>>);

impl Terminals {
    fn viewers(&self) -> MutexGuard<'_, HashMap<u32, Viewer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn send(&self, id: u32, frame: Frame) {
        if let Some(viewer) = self.viewers().get(&id) {
            let _ = viewer.input.send(frame);
        }
    }

    pub fn close_all(&self) {
        self.viewers().clear();
    }
}

/// The channel's id names the terminal in the other commands.
#[tauri::command]
pub async fn terminal_open(
    link: State<'_, Arc<Link>>,
    terminals: State<'_, Terminals>,
    task: String,
    host: Option<String>,
    repo: String,
    shell: bool,
    channel: Channel,
) -> Result<()> {
    let client = link.client_on(host, Some(repo))?;
    let connection = if shell { client.shell(task).await? } else { client.attach(task).await? };
    let (from, to) = tokio::io::split(connection);
    let (input, typed) = mpsc::unbounded_channel();
    let (output, printed) = mpsc::channel(WAITING_FRAMES);
    let drawn = Arc::new(Notify::new());
    let id = channel.id();
    // Held until the viewer is listed, since the page may acknowledge at once.
    let mut viewers = terminals.viewers();
    let mut tasks = JoinSet::new();
    tasks.spawn(write(to, typed));
    tasks.spawn(read(from, output));
    tasks.spawn(show(printed, drawn.clone(), move |batch| {
        channel.send(InvokeResponseBody::Raw(batch)).is_ok()
    }));
    viewers.insert(id, Viewer { input, drawn, _tasks: tasks });
    Ok(())
}

async fn write(mut to: impl AsyncWrite + Unpin, mut typed: mpsc::UnboundedReceiver<Frame>) {
    while let Some(frame) = typed.recv().await
        && to.write_all(&frame.encode()).await.is_ok()
    {}
}

async fn read(from: impl AsyncRead + Unpin, output: mpsc::Sender<Frame>) {
    let mut from = BufReader::new(from);
    while let Ok(frame) = Frame::receive(&mut from).await
        && output.send(frame).await.is_ok()
    {}
}

async fn show(mut printed: mpsc::Receiver<Frame>, drawn: Arc<Notify>, send: impl Fn(Vec<u8>) -> bool) {
    while let Some(first) = printed.recv().await {
        if !send(batch(first, &mut printed)) {
            return;
        }
        drawn.notified().await;
    }
    send(Vec::new());
}

/// Output is joined into one frame, since xterm may redraw between any two writes.
fn batch(mut last: Frame, printed: &mut mpsc::Receiver<Frame>) -> Vec<u8> {
    let mut batch = Vec::new();
    while let Ok(next) = printed.try_recv() {
        let unencoded = match (&mut last, next) {
            (Frame::Bytes(bytes) | Frame::Snapshot(_, bytes), Frame::Bytes(more)) => {
                bytes.extend_from_slice(&more);
                bytes.len()
            }
            (_, next) => {
                batch.extend(std::mem::replace(&mut last, next).encode());
                0
            }
        };
        if batch.len() + unencoded >= BATCH_BYTES {
            break;
        }
    }
    [batch, last.encode()].concat()
}

#[tauri::command]
pub fn terminal_keys(terminals: State<'_, Terminals>, id: u32, keys: Vec<u8>) {
    terminals.send(id, Frame::Bytes(keys));
}

#[tauri::command]
pub fn terminal_resize(terminals: State<'_, Terminals>, id: u32, size: Size) {
    terminals.send(id, Frame::Resize(size));
}

#[tauri::command]
pub fn terminal_ack(terminals: State<'_, Terminals>, id: u32) {
    if let Some(viewer) = terminals.viewers().get(&id) {
        viewer.drawn.notify_one();
    }
}

#[tauri::command]
pub fn terminal_close(terminals: State<'_, Terminals>, id: u32) {
    terminals.viewers().remove(&id);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn output_waits_for_the_acknowledgement_and_then_goes_as_one_batch() {
        let (output, printed) = mpsc::channel(8);
        let (sent, mut batches) = mpsc::unbounded_channel();
        let drawn = Arc::new(Notify::new());
        tokio::spawn(show(printed, drawn.clone(), move |batch| sent.send(batch).is_ok()));
        let frame = |text: &str| Frame::Bytes(text.into());

        output.send(frame("a")).await.unwrap();
        assert_eq!(batches.recv().await.unwrap(), frame("a").encode());
        for text in ["b", "c"] {
            output.send(frame(text)).await.unwrap();
            tokio::task::yield_now().await;
        }
        output.send(Frame::End).await.unwrap();
        assert!(batches.is_empty());

        drawn.notify_one();
        assert_eq!(batches.recv().await.unwrap(), [frame("bc").encode(), Frame::End.encode()].concat());
        drop(output);
        drawn.notify_one();
        assert!(batches.recv().await.unwrap().is_empty());
    }
}
