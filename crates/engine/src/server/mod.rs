//! Serves the API on the engine's two sockets: the user's, and the one that sandboxes are given.

mod agent_list;
mod bug_report;
mod doctor;
mod handlers;
mod replies;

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

use self::replies::Replies;
use crate::engine::Engine;
use crate::store::{Process, now};
use crate::support::{catching, first_line};
use crate::tasks::caller::{Context, forbidden};
use tracing::Instrument;

type Connection = BufReader<UnixStream>;

pub async fn serve(engine: Arc<Engine>, listener: UnixListener, is_guest: bool) {
    let replies = Arc::new(Replies::default());
    loop {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            // Out of file descriptors: let some connections end.
            Err(cause) => {
                tracing::warn!("Could not take a connection: {cause}");
                tokio::time::sleep(std::time::Duration::from_millis(100)).await;
                continue;
            }
        };
        let shared = engine.clone();
        let replies = replies.clone();
        engine.spawn(async move {
            let mut connection = BufReader::new(stream);
            if let Err(error) =
                catching(boxed(|| converse(shared, &replies, &mut connection, is_guest))).await
            {
                hang_up(wire::write(&mut connection, &Response::<()>::Error(error)).await);
            }
        });
    }
}

/// A client may leave at any moment, and that is no fault.
fn hang_up<T>(outcome: std::result::Result<T, impl std::fmt::Display>) {
    if let Err(cause) = outcome {
        tracing::debug!("A client has left: {cause}");
    }
}

async fn converse(
    engine: Arc<Engine>,
    replies: &Replies,
    connection: &mut Connection,
    is_guest: bool,
) -> Result<()> {
    let Request { version, mut origin, method, params, once } = Request::read(connection).await?;
    let rule = calls::rule(&method);
    if is_guest {
        if origin.token.is_none() || !rule.is_some_and(|rule| rule.in_sandbox) {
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
    let rule = rule.ok_or_else(|| too_old(&format!("the request `{method}`")))?;
    let peer = connection.get_ref().peer_cred().ok().and_then(|peer| peer.pid()).map(|pid| pid as u32);
    let cx = Context::new(engine, origin, peer).await?;
    let span = tracing::info_span!("request", method, actor = %cx.actor);
    let respond = async {
        cx.require(rule.who, rule.does)?;
        let reply = match method.as_str() {
            calls::SUBSCRIBE => return subscribe(&cx, connection).await,
            calls::ATTACH | calls::SHELL => {
                let request = serde_json::from_value(params).map_err(wire::malformed)?;
                return attach(&cx, connection, request, method == calls::SHELL).await;
            }
            // An answer must not be taken when nobody is left to receive it.
            _ if rule.waits => tokio::select! {
                reply = dispatch(&cx, &method, params) => reply?,
                _ = connection.read_u8() => return Ok(()),
            },
            _ => match once.filter(|_| !is_guest) {
                Some(once) => {
                    replies.once(once, now() - cx.started_at, dispatch(&cx, &method, params)).await?
                }
                None => dispatch(&cx, &method, params).await?,
            },
        };
        hang_up(wire::write(connection, &Response::Ok(reply)).await);
        if method == StopEngine::METHOD {
            cx.engine.stop();
        }
        Ok(())
    };
    let outcome = respond.instrument(span.clone()).await;
    outcome.inspect_err(|error: &Error| match error.code {
        ErrorCode::Storage | ErrorCode::Git | ErrorCode::Internal => {
            tracing::warn!(parent: &span, "{}", first_line(error))
        }
        // Its message may quote what the caller typed.
        code if !rule.only_looks => tracing::info!(parent: &span, ?code, "Refused"),
        _ => {}
    })
}

async fn dispatch(cx: &Context, method: &str, params: Value) -> Result<Box<RawValue>> {
    macro_rules! route {
        ($($method:ident: $request:ident => $reply:ty, $rule:expr;)+) => {
            match method {
                $($request::METHOD => {
                    let request: $request = serde_json::from_value(params).map_err(wire::malformed)?;
                    let reply: <$request as Call>::Reply = boxed(|| handlers::$method(cx, request)).await?;
                    to_raw_value(&reply).map_err(wire::malformed)
                })+
                _ => Err(too_old(&format!("the request `{method}`"))),
            }
        };
    }
    coppice_api::each_call!(route)
}

/// Made apart, or in a debug build every handler's future would take room on the stack at once.
fn boxed<F: Future>(make: impl FnOnce() -> F) -> std::pin::Pin<Box<F>> {
    Box::pin(make())
}

fn too_old(what: &str) -> Error {
    let hint = "Run `coppice engine stop`. Agents carry on, and the next command starts the new engine.";
    Error::new(ErrorCode::Unsupported, format!("The running engine does not know {what}"), hint)
}

async fn subscribe(cx: &Context, connection: &mut Connection) -> Result<()> {
    let shows_steps = cx.origin.is_window.then(|| cx.doing.subscribe());
    if shows_steps.is_some() {
        cx.window_opened.notify_one();
    }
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

async fn attach(cx: &Context, connection: &mut Connection, request: GetTask, shell: bool) -> Result<()> {
    let task = cx.find(&request.task).await?;
    if shell {
        let lease = cx.renew_environment(&task).await?;
        let mut holder =
            crate::jobs::shell::open(cx, &task).await?.attach().await.map_err(wire::disconnected)?;
        drop(lease);
        wire::write(connection, &Response::Ok(())).await?;
        hang_up(tokio::io::copy_bidirectional(connection, &mut holder).await);
        return Ok(());
    }
    let task = cx.store.until(&task.id, |task| task.run.process != Process::Starting).await?;
    if task.run.number == 0 {
        let message = format!("{} has not started, so it has no terminal", task.name);
        return Err(Error::new(ErrorCode::WrongState, message, "`coppice show` says what it waits for."));
    }
    wire::write(connection, &Response::Ok(())).await?;
    if let Ok(mut holder) = cx.holder(&task).attach().await {
        hang_up(tokio::io::copy_bidirectional(connection, &mut holder).await);
    } else {
        let record = cx.record(&task);
        let screen = cx.blocking(move || record.last_snapshot()).await?;
        hang_up(connection.write_all(&[screen.encode(), Frame::End.encode()].concat()).await);
    }
    Ok(())
}
