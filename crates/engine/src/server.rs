//! Serves the API on the engine's two sockets: the user's, and the one that sandboxes are given.

use std::sync::Arc;

use coppice_api::Changed;
use coppice_api::calls::{self, *};
use coppice_api::wire::{self, Origin, Request, Response};
use coppice_core::{Error, ErrorCode, Result};
use coppice_terminal::protocol::Frame;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};

use crate::context::{Context, forbidden};
use crate::engine::Engine;
use crate::handlers;
use crate::store::{Process, now};

type Connection = BufReader<UnixStream>;

/// What the MCP tools, and the verbs that do the same, ask for. Each is further scoped by the token.
const FOR_GUESTS: &str = "subscribe overview task events read catalog share report ask await_answer spawn new_task \
    send converse await_reply answer stop resume set_limits adopt judge define run_pipeline resume_pipeline pipeline";

pub async fn serve(engine: Arc<Engine>, listener: UnixListener, is_guest: bool) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors: let some connections end.
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
            continue;
        };
        let shared = engine.clone();
        engine.spawn(async move {
            let mut connection = BufReader::new(stream);
            if let Err(error) = converse(shared, &mut connection, is_guest).await {
                let _ = wire::write(&mut connection, &Response::<()>::Error(error)).await;
            }
        });
    }
}

async fn converse(engine: Arc<Engine>, connection: &mut Connection, is_guest: bool) -> Result<()> {
    let Request { version, mut origin, method, params, once } = Request::read(connection).await?;
    if is_guest {
        if origin.token.is_none() || !FOR_GUESTS.split(' ').any(|open| open == method) {
            return Err(forbidden(
                "From a sandbox, only a task's own tools can be used",
                "Only the human can do that.",
            ));
        }
        origin = Origin { token: origin.token, ..Origin::default() };
    }
    if version > wire::VERSION {
        return Err(too_old(&format!("API version {version}")));
    }
    let peer = connection.get_ref().peer_cred().ok().and_then(|peer| peer.pid()).map(|pid| pid as u32);
    let cx = Context::new(engine, origin, peer).await?;
    let reply = match method.as_str() {
        calls::SUBSCRIBE => return subscribe(&cx, connection).await,
        calls::ATTACH | calls::SHELL => {
            let request = serde_json::from_value(params).map_err(wire::malformed)?;
            return attach(&cx, connection, request, method == calls::SHELL).await;
        }
        // These wait, and an answer must not be taken when nobody is left to receive it.
        _ if calls::waits(&method) => tokio::select! {
            reply = dispatch(&cx, &method, params) => reply?,
            _ = connection.read_u8() => return Ok(()),
        },
        _ => match once.filter(|_| !is_guest) {
            Some(once) => {
                cx.replies.once(once, now() - cx.started_at, dispatch(&cx, &method, params)).await?
            }
            None => dispatch(&cx, &method, params).await?,
        },
    };
    wire::write(connection, &Response::Ok(reply)).await?;
    if method == StopEngine::METHOD {
        cx.engine.stop();
    }
    Ok(())
}

async fn dispatch(cx: &Context, method: &str, params: Value) -> Result<Box<RawValue>> {
    macro_rules! route {
        ($($method:ident: $request:ident => $reply:ty,)+) => {
            match method {
                $($request::METHOD => {
                    let request: $request = serde_json::from_value(params).map_err(wire::malformed)?;
                    let reply: <$request as Call>::Reply = Box::pin(handlers::$method(cx, request)).await?;
                    to_raw_value(&reply).map_err(wire::malformed)
                })+
                _ => Err(too_old(&format!("the request `{method}`"))),
            }
        };
    }
    coppice_api::each_call!(route)
}

fn too_old(what: &str) -> Error {
    let hint = "Run `coppice engine stop`. Agents carry on, and the next command starts the new engine.";
    Error::new(ErrorCode::Unsupported, format!("The running engine does not know {what}"), hint)
}

async fn subscribe(cx: &Context, connection: &mut Connection) -> Result<()> {
    let mut commits = cx.store.commits();
    wire::write(connection, &Response::Ok(())).await?;
    loop {
        let touched = tokio::select! {
            touched = commits.next() => touched,
            _ = connection.read_u8() => return Ok(()),
        };
        wire::write(connection, &Changed { project: touched.project.clone() }).await?;
    }
}

/// Typing in a terminal can answer a permission dialog, so only the human may attach.
async fn attach(cx: &Context, connection: &mut Connection, request: GetTask, shell: bool) -> Result<()> {
    cx.require_human("attach to a terminal")?;
    let task = cx.find(&request.task).await?;
    if shell {
        let lease = cx.renew_environment(&task).await?;
        let mut holder = crate::shell::open(cx, &task).await?.attach().await.map_err(wire::disconnected)?;
        drop(lease);
        wire::write(connection, &Response::Ok(())).await?;
        let _ = tokio::io::copy_bidirectional(connection, &mut holder).await;
        return Ok(());
    }
    let task = cx.store.until(&task.id, |task| task.process != Process::Starting).await?;
    if task.run == 0 {
        let message = format!("{} has not started, so it has no terminal", task.name);
        return Err(Error::new(ErrorCode::WrongState, message, "`coppice show` says what it waits for."));
    }
    wire::write(connection, &Response::Ok(())).await?;
    if let Ok(mut holder) = cx.holder(&task).attach().await {
        let _ = tokio::io::copy_bidirectional(connection, &mut holder).await;
    } else {
        let record = cx.record(&task);
        let screen = cx.blocking(move || record.last_snapshot()).await?;
        let _ = connection.write_all(&[screen.encode(), Frame::End.encode()].concat()).await;
    }
    Ok(())
}
