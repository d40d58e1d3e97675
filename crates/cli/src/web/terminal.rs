//! A socket for one terminal. The page names it, and then sends keys as bytes, and sizes and acknowledgements as text.

use axum::Extension;
use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use coppice_api::{Client, Result, Viewer, wire};
use coppice_terminal::protocol::{Frame, Size};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::mpsc;

use super::guard::{self, Key};

#[derive(Deserialize)]
struct Source {
    task: String,
    repo: Option<String>,
    #[serde(default)]
    shell: bool,
}

#[derive(Deserialize)]
struct Resize {
    resize: Size,
}

pub async fn open(
    State(client): State<Client>,
    Extension(key): Extension<Key>,
    upgrade: WebSocketUpgrade,
) -> Response {
    guard::accept(upgrade).on_upgrade(async move |socket| {
        tokio::select! {
            () = key.ended(&client) => {}
            _ = converse(&client, socket) => {}
        }
    })
}

async fn attach(client: &Client, first: &str, show: mpsc::UnboundedSender<Vec<u8>>) -> Result<Viewer> {
    let Source { task, repo, shell } = serde_json::from_str(first).map_err(wire::malformed)?;
    let client = super::about(client, repo);
    let connection = if shell { client.shell(task).await? } else { client.attach(task).await? };
    Ok(Viewer::new(connection, move |batch| show.send(batch).is_ok()))
}

/// Ends when the page goes.
async fn converse(client: &Client, mut socket: WebSocket) -> Option<()> {
    let first = socket.recv().await?.ok()?;
    let (show, mut batches) = mpsc::unbounded_channel();
    let attached = attach(client, first.to_text().ok()?, show).await;
    let reply = attached.as_ref().map_or_else(|error| json!({ "error": error }), |_| json!({ "ok": null }));
    socket.send(Message::text(reply.to_string())).await.ok()?;
    let viewer = attached.ok()?;
    loop {
        tokio::select! {
            Some(batch) = batches.recv() => socket.send(Message::binary(batch)).await.ok()?,
            message = socket.recv() => match message?.ok()? {
                Message::Binary(keys) => viewer.send(Frame::Bytes(keys.into())),
                Message::Text(text) if text.trim_matches('"') == "ack" => viewer.acknowledge(),
                Message::Text(text) => viewer.send(Frame::Resize(serde_json::from_str::<Resize>(&text).ok()?.resize)),
                _ => {}
            },
        }
    }
}
