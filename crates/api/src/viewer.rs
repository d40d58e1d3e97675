//! Carries a terminal's frames between the engine and a page.
//!
//! What leads to a page has no back-pressure, so one batch is in flight at a time: whatever arrives
//! before the page acknowledges it makes up the next. A page that falls far behind stops this
//! side reading, and the holder then sends it a snapshot in place of the backlog.
//! A batch is encoded frames end to end; an empty one means that the connection has closed.

use std::sync::Arc;

use coppice_terminal::protocol::Frame;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{Notify, mpsc};
use tokio::task::JoinSet;

/// Small enough that parsing one batch does not hold up a key press.
const BATCH_BYTES: usize = 128 * 1024;
const WAITING_FRAMES: usize = 256;

pub struct Viewer {
    input: mpsc::UnboundedSender<Frame>,
    drawn: Arc<Notify>,
    /// Dropping the set ends the tasks, which closes the connection.
    _tasks: JoinSet<()>,
}

impl Viewer {
    /// `send` gives the page one batch, and returns false if the page has gone.
    pub fn new(
        connection: impl AsyncRead + AsyncWrite + Send + 'static,
        send: impl Fn(Vec<u8>) -> bool + Send + 'static,
    ) -> Self {
        let (from, to) = tokio::io::split(connection);
        let (input, typed) = mpsc::unbounded_channel();
        let (output, printed) = mpsc::channel(WAITING_FRAMES);
        let drawn = Arc::new(Notify::new());
        let mut tasks = JoinSet::new();
        tasks.spawn(write(to, typed));
        tasks.spawn(read(from, output));
        tasks.spawn(show(printed, drawn.clone(), send));
        Self { input, drawn, _tasks: tasks }
    }

    pub fn send(&self, frame: Frame) {
        // It fails only once the connection has closed, which the page is told of.
        let _ = self.input.send(frame);
    }

    /// The page has drawn its batch, and wants the next.
    pub fn acknowledge(&self) {
        self.drawn.notify_one();
    }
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
