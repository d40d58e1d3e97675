//! The client that the CLI, the MCP server and the window share.

use coppice_core::{ErrorCode, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::UnixStream;

use crate::calls::{self, Call, GetTask};
use crate::wire::{self, Origin, Request, Response};
use crate::{Changed, Home, env, start};

type Connection = BufReader<UnixStream>;

#[derive(Debug, Clone)]
pub struct Client {
    pub home: Home,
    pub origin: Origin,
    /// Start an engine when none is running.
    pub on_demand: bool,
}

impl Client {
    /// Acts as the task that this process runs in, if any, and otherwise as the human.
    pub fn from_env(home: Home, repo: Option<String>) -> Self {
        let origin = Origin {
            token: std::env::var(env::TOKEN).ok().filter(|token| !token.is_empty()),
            automated: std::env::var_os(env::TASK).is_some(),
            repo,
            search_path: std::env::var("PATH").ok(),
        };
        Self { home, origin, on_demand: true }
    }

    pub async fn call<C: Call>(&self, call: C) -> Result<C::Reply> {
        self.call_method(C::METHOD, &call).await
    }

    /// For a call that is safe to repeat: tries again if the engine goes away in the middle.
    pub async fn call_again<C: Call>(&self, call: C) -> Result<C::Reply> {
        for _ in 0..3 {
            match self.call_method(C::METHOD, &call).await {
                Err(error) if error.code == ErrorCode::EngineUnavailable => {}
                other => return other,
            }
        }
        self.call(call).await
    }

    pub async fn call_method<T: DeserializeOwned>(&self, method: &str, params: &impl Serialize) -> Result<T> {
        Ok(self.open(method, params).await?.0)
    }

    /// Every change committed after this returns is announced.
    pub async fn subscribe(&self) -> Result<Events> {
        let ((), connection) = self.open(calls::SUBSCRIBE, &()).await?;
        Ok(Events(connection))
    }

    /// Like [`Self::subscribe`], but outlasts engine restarts.
    pub async fn follow(&self) -> Result<Follower<'_>> {
        let events = match self.subscribe().await {
            Err(error) if error.code == ErrorCode::EngineUnavailable => self.subscribe().await?,
            events => events?,
        };
        Ok(Follower { client: self, events })
    }

    /// A connection that carries the frames of the task's terminal.
    pub async fn attach(&self, task: String) -> Result<Connection> {
        let ((), connection) = self.open(calls::ATTACH, &GetTask { task }).await?;
        Ok(connection)
    }

    /// A connection that carries the frames of a shell in the task's worktree.
    pub async fn shell(&self, task: String) -> Result<Connection> {
        let ((), connection) = self.open(calls::SHELL, &GetTask { task }).await?;
        Ok(connection)
    }

    async fn open<T: DeserializeOwned>(
        &self,
        method: &str,
        params: &impl Serialize,
    ) -> Result<(T, Connection)> {
        let params = serde_json::to_value(params).map_err(wire::malformed)?;
        let request =
            Request { version: wire::VERSION, origin: self.origin.clone(), method: method.into(), params };
        let mut connection = self.send(&request).await?;
        match wire::read(&mut connection).await? {
            Response::Ok(reply) => Ok((reply, connection)),
            Response::Error(error) => Err(error),
        }
    }

    /// A dying engine's socket takes connections for a moment, and then resets them. A reset means
    /// that the request was never read, so even one that is not safe to repeat can be sent again.
    async fn send(&self, request: &Request) -> Result<Connection> {
        let mut tries_left = 3;
        loop {
            let mut connection = BufReader::new(self.connect().await?);
            let sent = async {
                wire::write(&mut connection, request).await?;
                connection.fill_buf().await.map(drop).map_err(wire::disconnected)
            };
            match sent.await {
                Err(error) if error.code == ErrorCode::EngineUnavailable && tries_left > 0 => tries_left -= 1,
                sent => return sent.map(|()| connection),
            }
        }
    }

    async fn connect(&self) -> Result<UnixStream> {
        self.home.check_sockets()?;
        let socket = self.home.engine_socket();
        match UnixStream::connect(&socket).await {
            Err(_) if self.on_demand => {
                start::engine(&self.home).await?;
                UnixStream::connect(&socket).await.map_err(wire::disconnected)
            }
            connected => connected.map_err(wire::disconnected),
        }
    }
}

pub struct Events(Connection);

impl Events {
    /// An error means that the engine has gone away.
    pub async fn next(&mut self) -> Result<Changed> {
        wire::read(&mut self.0).await
    }
}

pub struct Follower<'a> {
    client: &'a Client,
    events: Events,
}

impl Follower<'_> {
    /// Waits until anything may have changed. Changes that have piled up count as one.
    pub async fn next(&mut self) -> Result<()> {
        let connection = &mut self.events.0;
        match connection.fill_buf().await.map(<[u8]>::len) {
            Ok(length @ 1..) => connection.consume(length),
            _ => *self = self.client.follow().await?,
        }
        Ok(())
    }
}
