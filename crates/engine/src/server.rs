//! Serves the API on the engine's socket.

use std::sync::Arc;

use coppice_api::Changed;
use coppice_api::calls::{self, *};
use coppice_api::wire::{self, Request, Response};
use coppice_core::{Error, ErrorCode, Result};
use coppice_terminal::protocol::Frame;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};

use crate::context::Context;
use crate::engine::Engine;
use crate::handlers;
use crate::store::Process;

type Connection = BufReader<UnixStream>;

pub async fn serve(engine: Arc<Engine>, listener: UnixListener) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors: let some connections end.
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
            continue;
        };
        let shared = engine.clone();
        engine.spawn(async move {
            let mut connection = BufReader::new(stream);
            if let Err(error) = converse(shared, &mut connection).await {
                let _ = wire::write(&mut connection, &Response::<()>::Error(error)).await;
            }
        });
    }
}

async fn converse(engine: Arc<Engine>, connection: &mut Connection) -> Result<()> {
    let Request { version, origin, method, params } = wire::read(connection).await?;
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
        AwaitAnswer::METHOD | AwaitReply::METHOD | AwaitChanges::METHOD | Judge::METHOD => tokio::select! {
            reply = dispatch(&cx, &method, params) => reply?,
            _ = connection.read_u8() => return Ok(()),
        },
        _ => dispatch(&cx, &method, params).await?,
    };
    wire::write(connection, &Response::Ok(reply)).await?;
    if method == StopEngine::METHOD {
        cx.engine.stop();
    }
    Ok(())
}

async fn dispatch(cx: &Context, method: &str, params: Value) -> Result<Value> {
    macro_rules! route {
        ($($method:ident: $request:ident => $reply:ty,)+) => {
            match method {
                $($request::METHOD => {
                    let request: $request = serde_json::from_value(params).map_err(wire::malformed)?;
                    let reply: <$request as Call>::Reply = Box::pin(handlers::$method(cx, request)).await?;
                    serde_json::to_value(reply).map_err(wire::malformed)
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
        let mut holder = crate::shell::open(cx, &task).await?.attach().await.map_err(wire::disconnected)?;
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
