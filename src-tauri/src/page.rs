//! What the page is told without asking.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use coppice_api::{Changed, EngineStatus, Error, Result, wire};
use serde::Serialize;
use tauri::State;
use tauri::ipc::Channel;

use crate::hosts::Standing;

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum News {
    Connected,
    Away { error: Error },
    Hosts { hosts: Vec<Standing>, problem: Option<Error> },
    Changed { host: Option<String>, changed: Changed },
    QuitRequested { status: EngineStatus },
}

/// The latest news of the engine and of the hosts is kept for a page that loads after it.
#[derive(Default)]
struct Told {
    channel: Option<Channel<News>>,
    engine: Option<News>,
    hosts: Option<News>,
}

#[derive(Default)]
pub struct Page(Mutex<Told>);

impl Page {
    fn told(&self) -> MutexGuard<'_, Told> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// False if no page is listening.
    pub fn tell(&self, news: News) -> bool {
        let mut told = self.told();
        match news {
            News::Connected | News::Away { .. } => told.engine = Some(news.clone()),
            News::Hosts { .. } => told.hosts = Some(news.clone()),
            News::Changed { .. } | News::QuitRequested { .. } => {}
        }
        told.channel.as_ref().is_some_and(|channel| channel.send(news).is_ok())
    }
}

#[tauri::command]
pub async fn watch(page: State<'_, Arc<Page>>, channel: Channel<News>) -> Result<()> {
    let mut told = page.told();
    for news in told.hosts.iter().chain(&told.engine) {
        channel.send(news.clone()).map_err(wire::disconnected)?;
    }
    told.channel = Some(channel);
    Ok(())
}
