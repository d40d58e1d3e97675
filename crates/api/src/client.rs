//! The client that the CLI, the MCP server and the window share.

use std::sync::Arc;
use std::time::{Duration, Instant};

use coppice_core::{Error, ErrorCode, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::UnixStream;

use crate::calls::{self, Call, GetTask};
use crate::wire::{self, Once, Origin, Request, Response};
use crate::{Changed, Home, Link, env, start};

type Connection = BufReader<UnixStream>;

/// How long a request waits for a dropped link to come back.
const OUTAGE: Duration = Duration::from_secs(120);
const LONGEST_REST: Duration = Duration::from_millis(300);
const BETWEEN_TRIES: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Client {
    pub home: Home,
    /// The engine is on this host, and not in `home`.
    pub link: Option<Arc<Link>>,
    pub origin: Origin,
    /// Start an engine when none is running.
    pub on_demand: bool,
}

impl Client {
    /// Acts as the task that this process runs in, if any, and otherwise as the human.
    pub fn from_env(home: Home, repo: Option<String>) -> Self {
        let token = std::env::var(env::TOKEN).ok().filter(|token| !token.is_empty());
        let origin = Origin {
            // An agent's children get the environment of its own task.
            environment: token.is_none().then(|| wire::Secret(env::variables())),
            automated: std::env::var_os(env::TASK).is_some(),
            is_window: false,
            token,
            repo,
        };
        Self { home, link: None, origin, on_demand: true }
    }

    /// The same caller, at the engine that `link` leads to. `repo` is a path on that machine.
    pub fn through(self, link: Arc<Link>, repo: Option<String>) -> Self {
        let repo = repo.or(link.settings.repo.clone());
        let Origin { automated, is_window, .. } = self.origin;
        Self {
            link: Some(link),
            origin: Origin { repo, automated, is_window, ..Origin::default() },
            on_demand: true,
            ..self
        }
    }

    /// Whether trying again may help, once the link is back.
    pub fn is_outage(&self, error: &Error) -> bool {
        error.code == ErrorCode::HostUnreachable && self.link.as_ref().is_some_and(|link| link.has_worked())
    }

    /// Tries `open` until it is not an outage that stops it.
    pub async fn persist<T, F: Future<Output = Result<T>>>(&self, open: impl Fn() -> F) -> Result<T> {
        loop {
            match open().await {
                Err(error) if self.is_outage(&error) => tokio::time::sleep(BETWEEN_TRIES).await,
                opened => return opened,
            }
        }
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
        if self.link.is_none() {
            return Ok(self.open(method, params).await?.0);
        }
        let mut request = self.request(method, params)?;
        let mut first_sent = None::<Instant>;
        let mut down_since = None;
        let key = (!calls::rule(method).is_some_and(|rule| rule.only_looks))
            .then(|| uuid::Uuid::new_v4().to_string());
        loop {
            let outcome = async {
                let connection = self.connect().await?;
                let age_ms = first_sent.map(|sent| sent.elapsed().as_millis() as i64);
                request.once = key.clone().map(|key| Once { key, age_ms });
                down_since = None;
                first_sent.get_or_insert_with(Instant::now);
                self.exchange(connection, &request).await
            };
            match outcome.await {
                Err(error) if !self.is_outage(&error) => return Err(error),
                Err(_)
                    if down_since.get_or_insert_with(Instant::now).elapsed() < OUTAGE
                        && key
                            .as_ref()
                            .zip(first_sent)
                            .is_none_or(|(_, sent)| sent.elapsed() < wire::REMEMBERED / 2) =>
                {
                    tokio::time::sleep(BETWEEN_TRIES).await;
                }
                Err(error) if key.is_some() && first_sent.is_some() => {
                    return Err(Error {
                        hint: format!("It may have been done, so look before you repeat it. {}", error.hint),
                        ..error
                    });
                }
                outcome => return outcome.map(|(reply, _)| reply),
            }
        }
    }

    /// Passes on a request whose sender may send it again, as a browser does after its link has dropped.
    pub async fn relay(&self, method: &str, params: &Value, once: Option<Once>) -> Result<Box<RawValue>> {
        let once = once.filter(|_| !calls::rule(method).is_some_and(|rule| rule.only_looks));
        let mut connection = self.send(&Request { once, ..self.request(method, params)? }).await?;
        wire::read::<Response<_>>(&mut connection).await?.into_result()
    }

    /// Every change committed after this returns is announced.
    pub async fn subscribe(&self) -> Result<Events> {
        let ((), connection) = self.open(calls::SUBSCRIBE, &()).await?;
        Ok(Events(connection))
    }

    /// Like [`Self::subscribe`], but outlasts engine restarts and dropped links.
    pub async fn follow(&self) -> Result<Follower<'_>> {
        let events = match self.persist(|| self.subscribe()).await {
            Err(error) if error.code == ErrorCode::EngineUnavailable => self.subscribe().await?,
            events => events?,
        };
        Ok(Follower { client: self, events, woke: Instant::now() })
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
        let request = self.request(method, params)?;
        if self.link.is_some() {
            return self.exchange(self.connect().await?, &request).await;
        }
        let mut connection = self.send(&request).await?;
        Ok((wire::read::<Response<T>>(&mut connection).await?.into_result()?, connection))
    }

    fn request(&self, method: &str, params: &impl Serialize) -> Result<Request> {
        let params = serde_json::to_value(params).map_err(wire::malformed)?;
        Ok(Request {
            version: wire::VERSION,
            origin: self.origin.clone(),
            method: method.into(),
            params,
            once: None,
        })
    }

    /// Over a link, a connection that breaks looks the same whichever end broke it.
    async fn exchange<T: DeserializeOwned>(
        &self,
        connection: UnixStream,
        request: &Request,
    ) -> Result<(T, Connection)> {
        let mut connection = BufReader::new(connection);
        let response = async {
            request.write(&mut connection).await?;
            wire::read::<Response<T>>(&mut connection).await
        };
        match (response.await, &self.link) {
            (Err(error), Some(link)) if error.code == ErrorCode::EngineUnavailable => {
                Err(link.unreachable("the link dropped"))
            }
            (response, _) => Ok((response?.into_result()?, connection)),
        }
    }

    /// A dying engine's socket takes connections for a moment, and then resets them. A reset means
    /// that the request was never read, so even one that is not safe to repeat can be sent again.
    async fn send(&self, request: &Request) -> Result<Connection> {
        let mut tries_left = 3;
        loop {
            let mut connection = BufReader::new(self.connect().await?);
            let sent = async {
                request.write(&mut connection).await?;
                connection.fill_buf().await.map(drop).map_err(wire::disconnected)
            };
            match sent.await {
                Err(error) if error.code == ErrorCode::EngineUnavailable && tries_left > 0 => tries_left -= 1,
                sent => return sent.map(|()| connection),
            }
        }
    }

    pub(crate) async fn connect(&self) -> Result<UnixStream> {
        if let Some(link) = &self.link {
            return link.open(self.on_demand).await;
        }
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
    woke: Instant,
}

impl Follower<'_> {
    /// Waits until anything may have changed. Changes that have piled up count as one.
    pub async fn next(&mut self) -> Result<()> {
        // Looking again takes longer the more tasks there are, and must not crowd out their work.
        tokio::time::sleep((self.woke.elapsed() * 9).min(LONGEST_REST)).await;
        let connection = &mut self.events.0;
        match connection.fill_buf().await.map(<[u8]>::len) {
            Ok(length @ 1..) => connection.consume(length),
            _ => *self = self.client.follow().await?,
        }
        self.woke = Instant::now();
        Ok(())
    }
}
