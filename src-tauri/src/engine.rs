//! The window's link to the engine: hosts one or attaches to one, for as long as the window is open.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use coppice_api::{Client, Home, Result, wire};
use coppice_engine::Hosted;
use serde_json::Value;
use serde_json::value::RawValue;
use tauri::State;
use tokio::sync::{Mutex, watch::Sender};

use crate::hosts::Hosts;
use crate::page::{News, Page};

/// Long enough for whoever stopped the engine to see it gone.
const RETRY: Duration = Duration::from_secs(1);

pub struct Link {
    pub home: Home,
    pub page: Arc<Page>,
    pub hosts: Arc<Hosts>,
    /// Locked while an engine is being hosted, so that `release` cannot miss one.
    hosted: Mutex<Option<Arc<Hosted>>>,
    released: Sender<bool>,
}

impl Link {
    pub fn new(home: Home) -> Self {
        let page = Arc::<Page>::default();
        let hosts = Hosts::new(home.clone(), page.clone());
        Self { home, page, hosts, hosted: Mutex::default(), released: Sender::new(false) }
    }

    pub fn client(&self, repo: Option<String>) -> Client {
        let mut client = Client::from_env(self.home.clone(), repo);
        client.on_demand = false;
        client.origin.is_window = true;
        client
    }

    /// With no `host`, for this machine's engine.
    pub fn client_on(&self, host: Option<String>, repo: Option<String>) -> Result<Client> {
        match host {
            Some(host) => self.hosts.client(&host, repo),
            None => Ok(self.client(repo)),
        }
    }

    pub async fn maintain(&self) {
        self.hosts.reload();
        loop {
            let Err(error) = self.follow().await;
            if !*self.released.borrow() {
                self.page.tell(News::Away { error });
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
        self.page.tell(News::Connected);
        loop {
            let changed = events.next().await?;
            // A change of settings names no project.
            if changed.project.is_none() {
                self.hosts.reload();
            }
            self.page.tell(News::Changed { host: None, changed });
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

    pub fn is_released(&self) -> bool {
        *self.released.borrow()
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
    host: Option<String>,
    repo: Option<String>,
) -> Result<Box<RawValue>> {
    link.client_on(host, repo)?.call_method(&method, &params).await
}
