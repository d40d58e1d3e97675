//! Answers on this machine for a holder that is in a pod, so that the engine treats it as any other.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use coppice_terminal::Record;
use coppice_terminal::protocol::{Frame, Hello, Refusal, Reply, Request};
use tokio::io::{AsyncWriteExt, copy_bidirectional};
use tokio::net::{UnixListener, UnixStream};

use super::Role;
use super::relay::{Reach, Relay};
use crate::link::Link;
use crate::{frames, wire};

/// Shorter than the time for which the engine waits on a holder.
const PATIENCE: Duration = Duration::from_secs(8);

pub async fn serve(relay: Arc<Relay>, listener: UnixListener) {
    let mut is_over = relay.is_over.subscribe();
    loop {
        tokio::select! {
            Ok((stream, _)) = listener.accept() => drop(tokio::spawn(answer(relay.clone(), stream))),
            _ = is_over.wait_for(|is_over| *is_over) => return,
        }
    }
}

async fn answer(relay: Arc<Relay>, mut stream: UnixStream) -> io::Result<()> {
    let opening = Frame::receive(&mut stream).await?;
    let link = match opening.clone().parse::<Hello>()?.request {
        Request::Watch => return watch(&relay, &mut stream).await,
        // The engine then reads the screen from its copy of the output.
        Request::Screen => Some(relay.link().ok_or(io::ErrorKind::NotConnected)?),
        Request::Attach => {
            if relay.link().is_none() {
                stream.write_all(&last_screen(&relay).await?).await?;
            }
            let Some(link) = next_link(&relay).await else {
                return stream.write_all(&Frame::End.encode()).await;
            };
            Some(link)
        }
        Request::Stop if may_give_up(&relay) => {
            relay.abandon().await;
            return reply(&mut stream, &Reply::Stopped(Default::default())).await;
        }
        // A message may speak of a file that was written here a moment ago.
        Request::Paste { .. } => {
            let ready = async {
                let link = next_link(&relay).await?;
                relay.exchange().await.ok().map(|()| link)
            };
            tokio::time::timeout(PATIENCE, ready).await.ok().flatten()
        }
        _ => tokio::time::timeout(PATIENCE, next_link(&relay)).await.ok().flatten(),
    };
    let Some(link) = link else { return reply(&mut stream, &Reply::Refused(Refusal::Busy)).await };
    let mut holder = link.open().await?;
    frames::send(&mut holder, &wire::Request::Holder).await?;
    holder.write_all(&opening.encode()).await?;
    copy_bidirectional(&mut stream, &mut holder).await.map(drop)
}

/// An agent that is only out of reach has work that can still be fetched, so its stop waits for the link.
fn may_give_up(relay: &Relay) -> bool {
    let is_unreachable = matches!(*relay.reach.borrow(), Reach::Unreachable);
    is_unreachable || (relay.program.role != Role::Agent && relay.link().is_none())
}

/// `None` if the program is over first.
async fn next_link(relay: &Relay) -> Option<Link> {
    let mut reach = relay.reach.subscribe();
    let mut is_over = relay.is_over.subscribe();
    loop {
        if let Some(link) = relay.link() {
            return Some(link);
        }
        tokio::select! {
            _ = reach.changed() => {}
            _ = is_over.wait_for(|is_over| *is_over) => return None,
        }
    }
}

async fn last_screen(relay: &Relay) -> io::Result<Vec<u8>> {
    let record = Record::at(relay.program.record.clone());
    Ok(tokio::task::spawn_blocking(move || record.last_snapshot().encode()).await?)
}

async fn reply(stream: &mut UnixStream, reply: &Reply) -> io::Result<()> {
    stream.write_all(&Frame::json(reply)?.encode()).await
}

/// The engine reads this machine's copy of the record, so it is told when that has grown.
async fn watch(relay: &Relay, stream: &mut UnixStream) -> io::Result<()> {
    let mut is_over = relay.is_over.subscribe();
    while !*is_over.borrow_and_update() {
        stream.write_all(&Frame::Bytes(Vec::new()).encode()).await?;
        is_over.changed().await.map_err(io::Error::other)?;
    }
    stream.write_all(&Frame::End.encode()).await
}
