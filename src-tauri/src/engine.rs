//! The window's link to the engine: hosts one or attaches to one, for as long as the window is open.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use coppice_api::{Changed, Client, EngineStatus, Error, Home, Result, wire};
use coppice_engine::Hosted;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tauri::State;
use tauri::ipc::Channel;
use tokio::sync::{Mutex, watch::Sender};

/// Long enough for whoever stopped the engine to see it gone.
const RETRY: Duration = Duration::from_secs(1);

/// What the page is told without asking.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum News {
    Connected,
    Away { error: Error },
    Changed(Changed),
    QuitRequested { status: EngineStatus },
}

#[derive(Default)]
struct Page {
    channel: Option<Channel<News>>,
    /// The latest `Connected` or `Away`, for a page that loads after it.
    standing: Option<News>,
}

pub struct Link {
    pub home: Home,
    page: Mutex<Page>,
    /// Locked while an engine is being hosted, so that `release` cannot miss one.
    hosted: Mutex<Option<Arc<Hosted>>>,
    released: Sender<bool>,
}

impl Link {
    pub fn new(home: Home) -> Self {
        Self { home, page: Mutex::default(), hosted: Mutex::default(), released: Sender::new(false) }
    }

    pub fn client(&self, repo: Option<String>) -> Client {
        Client { on_demand: false, ..Client::from_env(self.home.clone(), repo) }
    }

    /// False if no page is listening.
    pub async fn tell(&self, news: News) -> bool {
        let mut page = self.page.lock().await;
        if matches!(news, News::Connected | News::Away { .. }) {
            page.standing = Some(news.clone());
        }
        page.channel.as_ref().is_some_and(|channel| channel.send(news).is_ok())
    }

    pub async fn maintain(&self) {
        loop {
            let Err(error) = self.follow().await;
            if !*self.released.borrow() {
                self.tell(News::Away { error }).await;
            }
            tokio::time::sleep(RETRY).await;
            let _ = self.released.subscribe().wait_for(|released| !released).await;
        }
    }

    /// Passes changes on until the engine goes away.
    async fn follow(&self) -> Result<Infallible> {
        let hosted = {
            let mut hosted = self.hosted.lock().await;
            if hosted.is_none() && !*self.released.borrow() {
                *hosted = coppice_engine::host(self.home.clone()).await?.map(Arc::new);
            }
            hosted.clone()
        };
        let Some(hosted) = hosted else { return self.relay().await };
        let ended = tokio::select! {
            ended = self.relay() => ended,
            () = hosted.stopped() => Err(wire::disconnected("it was stopped")),
        };
        self.stop_hosting().await;
        ended
    }

    async fn relay(&self) -> Result<Infallible> {
        let mut events = self.client(None).subscribe().await?;
        self.tell(News::Connected).await;
        loop {
            self.tell(News::Changed(events.next().await?)).await;
        }
    }

    async fn stop_hosting(&self) {
        let mut hosted = self.hosted.lock().await;
        if let Some(hosted) = hosted.take() {
            hosted.stop().await;
        }
    }

    /// Frees the engine's lock if this process has it, and hosts no other until `reclaim`.
    pub async fn release(&self) {
        self.released.send_replace(true);
        self.stop_hosting().await;
    }

    pub fn reclaim(&self) {
        self.released.send_replace(false);
    }
}

/// The reply passes through as text: the overview of a large project is a megabyte.
#[tauri::command]
pub async fn call(
    link: State<'_, Arc<Link>>,
    method: String,
    params: Value,
    repo: Option<String>,
) -> Result<Box<RawValue>> {
    link.client(repo).call_method(&method, &params).await
}

#[tauri::command]
pub async fn watch(link: State<'_, Arc<Link>>, channel: Channel<News>) -> Result<()> {
    let mut page = link.page.lock().await;
    if let Some(standing) = page.standing.clone() {
        channel.send(standing).map_err(wire::disconnected)?;
    }
    page.channel = Some(channel);
    Ok(())
}
