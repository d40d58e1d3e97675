//! One page's socket, which carries its requests, their replies, and the news of changes.

use std::convert::Infallible;
use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use coppice_api::wire::{self, Once};
use coppice_api::{Client, ErrorCode, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::guard::{self, Key};

/// A page cannot see pings, and needs something by which to notice a link that has gone silent.
const BETWEEN_BEATS: Duration = Duration::from_secs(15);
/// Long enough for whoever stopped the engine to see it gone.
const RETRY: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
struct Call {
    id: u64,
    method: String,
    #[serde(default)]
    params: Value,
    repo: Option<String>,
    once: Option<Once>,
}

pub async fn open(
    State(client): State<Client>,
    Extension(key): Extension<Key>,
    upgrade: WebSocketUpgrade,
) -> Response {
    guard::accept(upgrade).on_upgrade(|socket| converse(client, key, socket))
}

async fn converse(client: Client, key: Key, mut socket: WebSocket) {
    // Dropping these ends the requests that only wait. The engine finishes any other that it has begun.
    let mut calls = JoinSet::new();
    let mut following = JoinSet::new();
    let (tell, mut news) = mpsc::channel(16);
    following.spawn(follow(client.clone(), key.clone(), tell));
    let mut beats = tokio::time::interval_at(tokio::time::Instant::now() + BETWEEN_BEATS, BETWEEN_BEATS);
    beats.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        let outgoing = tokio::select! {
            message = socket.recv() => {
                match message {
                    Some(Ok(Message::Text(text))) => {
                        let Ok(call) = serde_json::from_str(&text) else { return };
                        calls.spawn(answer(client.clone(), key.clone(), call));
                    }
                    Some(Ok(_)) => {}
                    Some(Err(_)) | None => return,
                }
                continue;
            }
            Some(Ok(reply)) = calls.join_next() => reply,
            news = news.recv() => match news {
                Some(news) => news.to_string(),
                None => return,
            },
            _ = beats.tick() => json!({ "kind": "beat" }).to_string(),
        };
        if socket.send(Message::text(outgoing)).await.is_err() {
            return;
        }
    }
}

/// The reply passes through as text: the overview of a large project is a megabyte.
async fn answer(client: Client, key: Key, Call { id, method, params, repo, once }: Call) -> String {
    let reply = async {
        key.check(&client).await?;
        super::about(&client, repo).relay(&method, &params, once).await
    };
    match reply.await {
        Ok(reply) => format!(r#"{{"id":{id},"ok":{}}}"#, reply.get()),
        Err(error) => json!({ "id": id, "error": error }).to_string(),
    }
}

/// Ends when the key is revoked, which closes the socket.
async fn follow(client: Client, key: Key, tell: mpsc::Sender<Value>) {
    loop {
        let Err(error) = pass_changes_on(&client, &key, &tell).await;
        if error.code == ErrorCode::Forbidden
            || tell.send(json!({ "kind": "away", "error": error })).await.is_err()
        {
            return;
        }
        tokio::time::sleep(RETRY).await;
    }
}

async fn pass_changes_on(client: &Client, key: &Key, tell: &mpsc::Sender<Value>) -> Result<Infallible> {
    let mut events = client.subscribe().await?;
    key.check(client).await?;
    let mut news = json!({ "kind": "connected" });
    loop {
        tell.send(news).await.map_err(wire::disconnected)?;
        let changed = events.next().await?;
        if changed.project.is_none() {
            key.check(client).await?;
        }
        news = json!({ "kind": "changed", "host": null, "changed": changed });
    }
}
